//! Errors as exceptions, and remarks as warnings.

use std::ffi::CString;
use std::io;

use dotzero_core::message::{Field, Message};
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
        let message = Message::of_error(&error).spelled(as_keyword);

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

pub fn warn(py: Python, remark: impl Into<Message>) -> PyResult<()> {
    let text = printable(&remark.into().spelled(as_keyword));

    // It is to point at the user's own line.
    let frames = py.import("sys")?.getattr("_getframe")?;
    let is_ours = |depth: i32| {
        frames.call1((depth,))?.getattr("f_globals")?.get_item("__name__")?.eq("dotzero._commands")
    };
    let level = 1 + (0..).take_while(|&depth| is_ours(depth).unwrap_or(false)).count() as i32;
    PyErr::warn(py, &py.get_type::<PyUserWarning>(), &CString::new(text)?, level)
}

fn as_keyword(Field { name, value }: Field) -> String {
    let is_of_position = ["row", "move", "size", "mover", "numbering", "dbl"].contains(&name);
    let value = value.map_or("…".into(), |value| format!("{value:?}"));

    if is_of_position {
        format!("Position(…, {name}={value})")
    } else {
        format!("`{}`", name.replace("from", "from_"))
    }
}
