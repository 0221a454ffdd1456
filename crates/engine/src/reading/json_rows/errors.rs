//! Says what is wrong with a JSON object, in words for whoever wrote it.

use anyhow::{Error, anyhow};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Deserializer;

use crate::reading::text::LONGEST;

pub const CUT_OFF: &str = "it is cut off";
pub const NOT_UTF_8: &str =
    "the file is not UTF-8 text, or is damaged; save it as UTF-8, or unpack it if it is a .zip or .gz";
pub const TOO_LONG: &str = "it is longer than the limit of 1 MiB a row";
const TOO_DEEP: &str = "it is nested deeper than the limit of 127";

/// Why the end of the object that begins `bytes` could not be found.
pub fn explain_syntax(bytes: &[u8], error: &serde_json::Error) -> Error {
    if is_too_deep(bytes) {
        return anyhow!(TOO_DEEP);
    }

    let row = bytes.split(|&byte| byte == b'\n').nth(error.line() - 1).unwrap_or_default();

    if error.is_eof() && bytes.len() > LONGEST {
        anyhow!(TOO_LONG)
    } else if error.is_eof() || ends_before_next_row(bytes, row, error) {
        anyhow!(CUT_OFF)
    } else if str::from_utf8(row).is_err() || row.contains(&0) {
        // In GBK, a letter's second byte may be a backslash.
        anyhow!(NOT_UTF_8)
    } else {
        not_valid(error)
    }
}

/// Whether the object breaks off in the middle of the file.
fn ends_before_next_row(bytes: &[u8], row: &[u8], error: &serde_json::Error) -> bool {
    let rows_before: usize =
        bytes.split_inclusive(|&byte| byte == b'\n').take(error.line() - 1).map(<[u8]>::len).sum();
    let up_to_line_break = &bytes[..rows_before + row.trim_ascii_end().len()];

    let ends_in_string =
        serde_json::from_slice::<IgnoredAny>(up_to_line_break).is_err_and(|error| error.is_eof());
    let runs_into_next_object = error.line() > 1 && error.column() == 1 && row.starts_with(b"{");
    ends_in_string || runs_into_next_object
}

/// Why a whole object is not what was expected. Names the field, if one is to blame.
pub fn explain_field<T: DeserializeOwned>(object: &str, error: serde_json::Error) -> Error {
    // Keeping track of the field would slow down every good row.
    let tracked = serde_path_to_error::deserialize::<_, T>(&mut Deserializer::from_str(object));
    let field = tracked.err().map_or(".".into(), |tracked| tracked.path().to_string());

    if is_too_deep(object.as_bytes()) {
        anyhow!(TOO_DEEP)
    } else if !error.is_data() {
        not_valid(&error)
    } else if field == "." {
        anyhow!("{}", cause(&error))
    } else {
        anyhow!("`{field}`: {}", cause(&error))
    }
}

fn not_valid(error: &serde_json::Error) -> Error {
    anyhow!("this is not valid JSON: {}", cause(error))
}

/// Brackets in strings count too, which can only misname the fault of an object that has one.
fn is_too_deep(bytes: &[u8]) -> bool {
    let mut depth = 0;
    bytes.iter().any(|byte| {
        depth += i32::from(b"[{".contains(byte)) - i32::from(b"]}".contains(byte));
        depth > 127
    })
}

/// Without the line numbers, which count from the object and not from the file.
fn cause(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().into()
}
