//! Reads the positions that an argument stands for.

use std::io::Cursor;

use dotzero::dataset::{open_file, open_positions};
use dotzero::host::expand_home;
use dotzero_core::notation::Hints;
use dotzero_engine::reading::{PositionSource, Suite};
use dotzero_engine::rows::{InputRow, Row};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

use crate::error::{Result, warn, wrong_type};
use crate::json::{self, JsonLines};
use crate::keywords::UserPath;
use crate::position::Position;

const A_POSITION: &str = "a Position, a str, a path or a row";

pub struct Inputs {
    pub rows: Vec<InputRow>,
    pub kind: InputKind,
}

/// What the argument was. The shape of a result goes by this, and not by the number of positions.
#[derive(Clone, Copy, PartialEq)]
pub enum InputKind {
    One,
    FileOfRows,
    List,
}

/// The rows of a file or a built-in suite, as dicts. A file may be in any format that `Position` takes.
#[pyfunction]
pub fn read<'py>(source: &Bound<'py, PyAny>) -> Result<Vec<Bound<'py, PyAny>>> {
    // Here `3x3` is the suite, and not the board.
    let inputs = match source.extract().ok().and_then(Suite::named) {
        Some(suite) => all_of(source.py(), PositionSource::of_suite(suite)?)?,
        None => many(source)?,
    };

    let mut rows = JsonLines::default();
    for input in inputs.rows {
        rows.push(&input.row.written_over(input.fields)?)?;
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
    let is_data_frame = argument.hasattr("columns")? && argument.hasattr("to_dict")?;
    if is_data_frame {
        return many(&argument.call_method1("to_dict", ("records",))?);
    }
    if let Some(source) = open(argument, Hints::default())? {
        return all_of(py, source);
    }

    let mut rows = Vec::new();
    for item in argument.try_iter().map_err(|_| wrong_type(A_POSITION, argument))? {
        rows.push(one(&item?, None, Hints::default()).map_err(|error| error.at_index(rows.len()))?);
        py.check_signals()?;
    }
    Ok(Inputs { rows, kind: InputKind::List })
}

fn all_of(py: Python, source: PositionSource) -> Result<Inputs> {
    let kind = if source.is_single() { InputKind::One } else { InputKind::FileOfRows };
    let mut rows = Vec::new();

    for input in source.into_rows() {
        rows.push(input?);
        py.check_signals()?;
    }
    Ok(Inputs { rows, kind })
}

/// `None` for a type that is no position.
fn open(argument: &Bound<PyAny>, hints: Hints) -> Result<Option<PositionSource>> {
    let source = if let Ok(position) = argument.cast::<Position>() {
        PositionSource::of(InputRow::new(Row::new(position.get().0.clone())))
    } else if let Some(row) = as_row(argument)? {
        PositionSource::of(from_text(json::from_python(&row)?, hints)?.pick(None)?)
    } else if let Ok(text) = argument.cast::<PyString>() {
        match text.to_str()? {
            content if is_content(content) => from_text(content.into(), hints)?,
            path if path.starts_with("~/") => open_file(&expand_home(path.as_ref()), hints)?,
            argument => open_positions(argument, hints)?,
        }
    } else if argument.hasattr("__fspath__")? {
        open_file(&argument.extract::<UserPath>()?.0, hints)?
    } else {
        return Ok(None);
    };

    if let Some(remark) = source.remark() {
        warn(argument.py(), remark.clone())?;
    }
    Ok(Some(source))
}

/// A dict, or whatever else has a `width` by name, such as a row of a data frame.
fn as_row<'py>(argument: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyDict>>> {
    if let Ok(row) = argument.cast::<PyDict>() {
        return Ok(Some(row.clone()));
    }
    if !argument.hasattr("keys")? || !argument.contains("width")? {
        return Ok(None);
    }
    Ok(Some(argument.py().get_type::<PyDict>().call1((argument,))?.cast_into()?))
}

/// Whether it is what a file would hold, and not what a command would take as its argument.
fn is_content(text: &str) -> bool {
    text.contains(['\n', '\r']) || text.trim_start().starts_with('{') || text.trim_start().starts_with("[{")
}

fn from_text(text: String, hints: Hints) -> anyhow::Result<PositionSource> {
    PositionSource::read(Box::new(Cursor::new(text)), "the position".into(), hints)
}
