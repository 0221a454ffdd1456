//! Which file a path stands for, through links, `..` and `~`.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

/// The file that writing to `path` replaces, through any link. `None` for a device or a pipe.
pub fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        Ok(None)
    } else if path.is_symlink() {
        Ok(Some(fs::canonicalize(path)?))
    } else {
        Ok(Some(path.into()))
    }
}

/// Whether writing to `out` would replace `input`, by whatever path or link.
pub fn would_replace(out: &Path, input: &Path) -> bool {
    let Some(input) = identity(input) else { return false };
    identity(&once_folders_are_made(out)) == Some(input)
}

/// The device and the inode of a plain file.
fn identity(path: &Path) -> Option<(u64, u64)> {
    let found = fs::metadata(path).ok().filter(|found| found.is_file())?;
    Some((found.dev(), found.ino()))
}

/// Writing makes the folders on the way, so `new/../file` will be `file`.
fn once_folders_are_made(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir && resolved.file_name().is_some() && !resolved.exists() {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    resolved
}

/// The files in the folder of `path` whose names begin with `prefix`.
pub fn beside(path: &Path, prefix: &str) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder_of(path)) else { return Vec::new() };
    entries
        .flatten()
        .map(|entry| entry.file_name())
        .filter(|name| name.to_string_lossy().starts_with(prefix))
        .map(|name| path.with_file_name(name))
        .filter(|neighbour| neighbour.is_file())
        .collect()
}

/// Expands a leading `~`, which the shell leaves alone inside a spec.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

pub(super) fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}
