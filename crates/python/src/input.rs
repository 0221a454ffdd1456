//! Reads the positions that an argument stands for.

use std::io::Cursor;
use std::path::PathBuf;

use dotzero::unstable::{InputRow, PositionSource, Row};
use dotzero_core::notation::Hints;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{Result, warn, wrong_type};
use crate::json::{self, JsonLines};
use crate::position::Position;

const A_POSITION: &str = "a Position, a str, a path or a row";

pub struct Inputs {
    pub rows: Vec<InputRow>,
    /// Whether the argument is of a kind that holds just one. A list or a file of rows is not.
    pub is_single: bool,
}

/// The rows of a file or a built-in suite, as dicts. It may be in any format that `Position` takes.
#[pyfunction]
pub fn read<'py>(source: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
    let mut rows = JsonLines::default();
    for input in many(source)?.rows {
        rows.push(&input.into_fields()?)?;
    }
    rows.to_list(source.py())
}

/// The position in this row, or else the only one.
pub fn one(argument: &Bound<PyAny>, row: Option<usize>, hints: Hints) -> Result<InputRow> {
    let source = open(argument, hints)?.ok_or_else(|| wrong_type(A_POSITION, argument))?;
    Ok(source.pick(row)?)
}

/// All positions of anything that [`one`] takes, or one of each item of an iterable.
pub fn many(argument: &Bound<PyAny>) -> Result<Inputs> {
    let py = argument.py();
    let mut rows = Vec::new();

    let Some(source) = open(argument, Hints::default())? else {
        for item in argument.try_iter().map_err(|_| wrong_type(A_POSITION, argument))? {
            rows.push(one(&item?, None, Hints::default()).map_err(|error| error.at_index(rows.len()))?);
            py.check_signals()?;
        }
        return Ok(Inputs { rows, is_single: false });
    };

    let is_single = matches!(source, PositionSource::One(_));
    for input in source.into_rows() {
        rows.push(input?);
        py.check_signals()?;
    }
    Ok(Inputs { rows, is_single })
}

/// `None` for a type that is no position.
fn open(argument: &Bound<PyAny>, hints: Hints) -> Result<Option<PositionSource>> {
    let source = if let Ok(position) = argument.cast::<Position>() {
        PositionSource::of(InputRow::new(Row::new(position.get().0.clone())))
    } else if let Ok(row) = argument.cast::<PyDict>() {
        PositionSource::of(from_text(json::from_python(row)?, hints)?.pick(None)?)
    } else if let Ok(text) = argument.cast::<PyString>() {
        let text = text.to_str()?;
        if is_content(text) { from_text(text.into(), hints)? } else { PositionSource::open(text, hints)? }
    } else if argument.hasattr("__fspath__")? {
        PositionSource::open_file(&argument.extract::<PathBuf>()?, hints)?
    } else {
        return Ok(None);
    };

    if let Some(remark) = source.remark() {
        warn(argument.py(), remark)?;
    }
    Ok(Some(source))
}

/// Whether it is what a file would hold, and not what a command would take as its argument.
fn is_content(text: &str) -> bool {
    text.contains(['\n', '\r']) || text.trim_start().starts_with('{') || text.trim_start().starts_with("[{")
}

fn from_text(text: String, hints: Hints) -> anyhow::Result<PositionSource> {
    PositionSource::read(Box::new(Cursor::new(text)), "the position".into(), hints)
}
