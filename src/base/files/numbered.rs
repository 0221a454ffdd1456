//! Folders of `NUMBER.safetensors`, such as a run's models and checkpoints.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::faults::exists;

const EXTENSION: &str = ".safetensors";

/// The number of each such file in a folder, lowest first.
pub fn numbered(folder: &Path) -> Result<Vec<u32>> {
    if !exists(folder)? {
        return Ok(Vec::new());
    }
    let cannot_read = || format!("cannot read {}", folder.display());

    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder).with_context(cannot_read)? {
        let name = entry.with_context(cannot_read)?.file_name();
        if let Some(number) = name.to_str().and_then(number_in) {
            numbers.push(number);
        }
    }

    numbers.sort_unstable();
    Ok(numbers)
}

/// The file that [`numbered`] lists as `number`.
pub fn numbered_path(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("{number:06}{EXTENSION}"))
}

fn number_in(name: &str) -> Option<u32> {
    name.strip_suffix(EXTENSION)?.parse().ok()
}
