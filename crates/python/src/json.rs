//! Results go through JSON, so that they are the command line's to the last digit.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyFloat};
use serde::Serialize;
use serde_json::Value;

use crate::error::Result;

/// Results as a command prints them, one a row.
#[derive(Default)]
pub struct JsonLines(pub String);

impl JsonLines {
    pub fn push(&mut self, row: &impl Serialize) -> anyhow::Result<()> {
        self.0 += &serde_json::to_string(row)?;
        self.0.push('\n');
        Ok(())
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

/// A row as it may come from pandas, where a missing field is NaN and a list may be an array.
pub fn from_python(row: &Bound<PyDict>) -> PyResult<String> {
    let py = row.py();
    let is_missing =
        |value: &Bound<PyAny>| value.cast::<PyFloat>().is_ok_and(|number| number.value().is_nan());
    let fields = row.iter().filter(|(_, value)| !is_missing(value)).into_py_dict(py)?;

    dumps(&fields)
}

/// A keyword's value. NaN and infinity, which JSON lacks, go as text, and are refused by name.
pub fn value_of(value: &Bound<PyAny>) -> PyResult<Value> {
    let text = dumps(value)?;
    Ok(serde_json::from_str(&text).unwrap_or(text.into()))
}

fn dumps(value: &Bound<PyAny>) -> PyResult<String> {
    let py = value.py();
    let options = [("default", wrap_pyfunction!(to_list_or_text, py)?)].into_py_dict(py)?;
    py.import("json")?.call_method("dumps", (value,), Some(&options))?.extract()
}

/// Text does no harm in a field of the user's own, and in one of ours it is refused by name.
#[pyfunction]
fn to_list_or_text<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    if value.hasattr("tolist")? { value.call_method0("tolist") } else { Ok(value.str()?.into_any()) }
}
