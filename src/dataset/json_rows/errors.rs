//! Says what is wrong with a JSON object, in words for whoever wrote it.

use anyhow::{Error, anyhow};
use serde_json::Value;

use crate::base::text::LONGEST;

pub const CUT_OFF: &str = "it is cut off";
pub const TOO_LONG: &str = "it is longer than the limit of 1 MiB a row";

/// Why the end of the object that begins `bytes` could not be found.
pub fn explain_syntax(bytes: &[u8], error: &serde_json::Error) -> Error {
    // Passing over an object has no limit on its depth, but reading it has.
    if let Err(in_reading) = serde_json::from_slice::<Value>(bytes)
        && is_too_deep(&in_reading)
    {
        return not_valid(&in_reading);
    }

    if error.is_eof() && bytes.len() > LONGEST {
        anyhow!(TOO_LONG)
    } else if error.is_eof() || ends_before_next_row(bytes, error) {
        anyhow!(CUT_OFF)
    } else {
        not_valid(error)
    }
}

/// Whether the object breaks off in the middle of the file.
fn ends_before_next_row(bytes: &[u8], error: &serde_json::Error) -> bool {
    let row = bytes.split(|&byte| byte == b'\n').nth(error.line() - 1).unwrap_or_default();

    let is_at_end_of_row = error.column() >= row.trim_ascii_end().len();
    let ends_in_string = is_at_end_of_row && cause(error).starts_with("control character");
    let runs_into_next_object = error.line() > 1 && error.column() == 1 && row.starts_with(b"{");
    ends_in_string || runs_into_next_object
}

/// Why a whole object is not what was expected. Names the field, if one is to blame.
pub fn explain_field(error: serde_path_to_error::Error<serde_json::Error>) -> Error {
    let field = error.path().to_string();
    let error = error.into_inner();

    if !error.is_data() {
        not_valid(&error)
    } else if field == "." {
        anyhow!("{}", cause(&error))
    } else {
        anyhow!("`{field}`: {}", cause(&error))
    }
}

fn not_valid(error: &serde_json::Error) -> Error {
    if is_too_deep(error) {
        anyhow!("it is nested deeper than the limit of 127")
    } else {
        anyhow!("this is not valid JSON: {}", cause(error))
    }
}

fn is_too_deep(error: &serde_json::Error) -> bool {
    cause(error) == "recursion limit exceeded"
}

/// Without the line numbers, which count from the object and not from the file.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}
