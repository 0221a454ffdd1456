//! Opens a file of text that the user has named.

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dotzero_engine::reading::text::{Reader, unpack};

/// What to call `path` in a message.
pub fn name_of(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Opens a file, or standard input for `-`.
pub fn open_text(path: &Path) -> Result<Reader> {
    ensure!(!path.is_dir(), "{} is a folder; name a file", path.display());

    let reader =
        if is_standard_input(path) { unpack(io::stdin()) } else { File::open(path).and_then(unpack) };
    reader.with_context(|| format!("cannot read {}", name_of(path)))
}
