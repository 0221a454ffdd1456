//! Drafts: the hidden files that are written beside a file until it is complete.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::paths::{beside, destination, folder_of};

/// How the name of a draft begins.
pub const UNFINISHED: &str = ".unfinished-";
/// By then, a draft is abandoned even if its lock cannot be seen from this machine.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// A new draft of `path`, locked where the file system allows it.
pub(super) fn create(path: &Path) -> io::Result<NamedTempFile> {
    let create_file = |name: &Path| File::create_new(name);
    let draft = tempfile::Builder::new().prefix(&draft_prefix(path)).make_in(folder_of(path), create_file)?;

    // The system lifts the lock when the process ends, which marks the draft as abandoned.
    _ = draft.as_file().try_lock();
    Ok(draft)
}

/// Deletes the drafts of `path` that killed processes left, and old drafts of other files in its folder.
pub fn remove_abandoned_drafts(path: &Path) {
    let Ok(Some(path)) = destination(path) else { return };
    let prefix = draft_prefix(&path);

    for draft in beside(&path, UNFINISHED) {
        let is_ours = draft.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        let is_old = age(&draft).is_some_and(|age| age > ABANDONED_AFTER);

        if (is_ours || is_old) && is_unlocked(&draft) {
            _ = fs::remove_file(draft);
        }
    }
}

/// Whether no living process is known to be writing the file.
pub fn is_unlocked(path: &Path) -> bool {
    File::options().append(true).open(path).is_ok_and(|file| file.try_lock().is_ok())
}

fn draft_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    format!("{UNFINISHED}{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

/// The time since the file was last written.
pub fn age(path: &Path) -> Option<Duration> {
    let modified = fs::metadata(path).ok()?.modified().ok()?;
    modified.elapsed().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::NewFile;

    #[test]
    fn only_abandoned_drafts_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        let in_use = NewFile::create(&path).unwrap();

        let leave_draft = |name: String| File::create(folder.path().join(name)).unwrap();
        leave_draft(draft_prefix(&path) + "killed");
        leave_draft(format!("{UNFINISHED}old")).set_modified(std::time::UNIX_EPOCH).unwrap();
        leave_draft(format!("{UNFINISHED}from-another-machine"));

        remove_abandoned_drafts(&path);

        in_use.finish(b"whole").unwrap();
        assert_eq!(beside(&path, UNFINISHED), [folder.path().join(".unfinished-from-another-machine")]);
    }
}
