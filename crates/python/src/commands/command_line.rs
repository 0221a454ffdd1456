//! The whole command line, for the wheel's `dotzero` command.

use std::ffi::OsString;

use dotzero::unstable::{explain_no_libtorch, run_command};
use pyo3::prelude::*;

/// Runs a command, and returns its exit status.
///
/// If it may need libtorch, `hand_over` is called first. That replaces this process, or returns why it cannot.
#[pyfunction]
pub fn command_line(arguments: Vec<OsString>, hand_over: &Bound<PyAny>) -> u8 {
    run_command(arguments, || {
        explain_no_libtorch(hand_over.call0()?.extract::<String>()?);
        Ok(())
    })
}
