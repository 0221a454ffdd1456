//! Keywords whose values the command line's parsers read.

use std::path::PathBuf;

use dotzero::unstable::expand_home;
use dotzero_core::words::{joined, within};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::error::wrong_type;

/// The text of a flag's value, or the numbers in it: `"4x3"` or `(4, 3)`.
pub enum Flag {
    Text(String),
    Numbers(Vec<f64>),
}

impl Flag {
    pub fn of(text: &str) -> Flag {
        Flag::Text(text.into())
    }

    /// With its numbers in whole `parts` of one, since a computed number has more digits than a parser takes.
    pub fn rounded(mut self, parts: f64) -> Flag {
        if let Flag::Numbers(numbers) = &mut self {
            for number in numbers {
                *number = (*number * parts).ceil() / parts;
            }
        }
        self
    }

    /// As it would be typed, with `separator` between its numbers and `unit` after them.
    pub fn typed(&self, separator: &str, unit: &str) -> String {
        match self {
            Flag::Text(text) => text.clone(),
            Flag::Numbers(numbers) => joined(numbers, separator) + unit,
        }
    }
}

impl FromPyObject<'_, '_> for Flag {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Flag> {
        if let Ok(text) = value.cast::<PyString>() {
            return Ok(Flag::of(text.to_str()?));
        }

        let numbers =
            if is_list(&value) { value.extract() } else { value.extract().map(|number| vec![number]) };
        numbers.map(Flag::Numbers).map_err(|_| wrong_type("a str or numbers", &value))
    }
}

pub fn is_list(value: &Bound<PyAny>) -> bool {
    value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>()
}

/// No shell has looked at it, so `~` is expanded here.
pub struct UserPath(pub PathBuf);

impl FromPyObject<'_, '_> for UserPath {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<UserPath> {
        Ok(UserPath(expand_home(&value.extract::<PathBuf>()?)))
    }
}

pub fn count(keyword: &str, given: i64, least: i64) -> anyhow::Result<usize> {
    Ok(within(keyword, given, least..=1_000_000_000)? as usize)
}
