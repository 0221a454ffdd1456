//! Errors as exceptions, and remarks as warnings.

use std::ffi::CString;
use std::io;

use dotzero_core::words::printable;
use pyo3::exceptions::{PyTypeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;

pub type Result<T> = std::result::Result<T, Error>;

/// Python's own exception stays itself. Trouble with a file becomes an `OSError`, and all else a `ValueError`.
pub struct Error(anyhow::Error);

impl Error {
    /// Says which item of a list it is about, unless it is Python's own.
    pub fn at_index(self, index: usize) -> Error {
        Error(self.0.context(format!("at index {index}")))
    }
}

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(error: E) -> Error {
        Error(error.into())
    }
}

impl From<Error> for PyErr {
    fn from(Error(error): Error) -> PyErr {
        let message = format!("{error:#}");

        if let Some(cause) = error.downcast_ref::<io::Error>() {
            return io::Error::new(cause.kind(), message).into();
        }
        error.downcast().unwrap_or_else(|_| PyValueError::new_err(message))
    }
}

pub fn wrong_type(expected: &str, found: &Bound<PyAny>) -> PyErr {
    match found.get_type().name() {
        Ok(name) => PyTypeError::new_err(format!("expected {expected}, and got {name}")),
        Err(error) => error,
    }
}

pub fn warn(py: Python, remark: &str) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(printable(remark))?, 1)
}
