//! Results go through JSON, so that they are the command line's to the last digit.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use serde::Serialize;

use crate::error::{Result, wrong_type};

/// Results as a command prints them, one a row.
#[derive(Default)]
pub struct JsonLines(pub String);

impl JsonLines {
    pub fn push(&mut self, row: &impl Serialize) -> anyhow::Result<()> {
        self.0 += &serde_json::to_string(row)?;
        self.0.push('\n');
        Ok(())
    }

    pub fn extend(&mut self, rows: &[impl Serialize]) -> anyhow::Result<()> {
        rows.iter().try_for_each(|row| self.push(row))
    }

    pub fn to_list<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyAny>>> {
        self.0.lines().map(|row| parse(py, row)).collect()
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> Result<Bound<'py, PyAny>> {
    parse(py, &serde_json::to_string(value)?)
}

fn parse<'py>(py: Python<'py>, text: &str) -> Result<Bound<'py, PyAny>> {
    py.check_signals()?;
    Ok(py.import("json")?.call_method1("loads", (text,))?)
}

/// NumPy's arrays and numbers count as Python's.
pub fn from_python(row: &Bound<PyDict>) -> PyResult<String> {
    let py = row.py();
    let to_list = wrap_pyfunction!(to_list, py)?;

    py.import("json")?
        .call_method("dumps", (row,), Some(&[("default", to_list)].into_py_dict(py)?))?
        .extract()
}

#[pyfunction]
fn to_list<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    value.call_method0("tolist").map_err(|_| wrong_type("a row to hold numbers, text and lists", value))
}
