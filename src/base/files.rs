//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// How the name of an unfinished file begins.
pub const UNFINISHED: &str = ".unfinished-";
/// By then, an unfinished file is abandoned even if its lock cannot be seen from this machine.
const ABANDONED_AFTER: Duration = Duration::from_hours(24);

/// A file that takes its name only when it is complete and on disk. Dropping it leaves nothing.
pub struct NewFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// Absent for a device or a pipe, which must be written to and never replaced.
    draft: Option<NamedTempFile>,
}

impl NewFile {
    /// Fails at once if `path` cannot be written, so call it before the work that fills it.
    pub fn create(path: &Path) -> Result<NewFile> {
        ensure!(!path.is_dir(), "cannot write {}: it is a folder; name a file", path.display());
        Self::open(path).with_context(|| cannot_write(path))
    }

    fn open(path: &Path) -> io::Result<NewFile> {
        let Some(path) = destination(path)? else {
            let writer = BufWriter::new(File::options().write(true).open(path)?);
            return Ok(NewFile { path: path.into(), writer, draft: None });
        };
        fs::create_dir_all(folder_of(&path))?;
        let create = |name: &Path| File::create_new(name);
        let draft =
            tempfile::Builder::new().prefix(&draft_prefix(&path)).make_in(folder_of(&path), create)?;
        // The system lifts the lock when the process ends, which marks the draft as abandoned.
        _ = draft.as_file().try_lock();
        Ok(NewFile { writer: BufWriter::new(draft.as_file().try_clone()?), path, draft: Some(draft) })
    }

    /// Appends `bytes` and gives the file its name.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        let publish = || {
            self.writer.write_all(bytes)?;
            self.writer.flush()?;
            let Some(draft) = self.draft else { return Ok(()) };
            draft.as_file().sync_all()?;
            draft.persist(&self.path)?;
            File::open(folder_of(&self.path))?.sync_all()
        };
        publish().with_context(|| cannot_write(&self.path))
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let named = |e: io::Error| io::Error::new(e.kind(), format!("{}: {e}", cannot_write(&self.path)));
        self.writer.write(bytes).map_err(named)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Writes a whole file.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    NewFile::create(path)?.finish(bytes.as_ref())
}

/// The file that writing to `path` replaces, through any link. `None` for a device or a pipe.
pub fn destination(path: &Path) -> io::Result<Option<PathBuf>> {
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok(None);
    }
    Ok(Some(if path.is_symlink() { fs::canonicalize(path)? } else { path.into() }))
}

fn draft_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    format!("{UNFINISHED}{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

/// Deletes the drafts of `path` that killed processes left, and old drafts of other files in its folder.
pub fn remove_abandoned_drafts(path: &Path) {
    let Ok(Some(path)) = destination(path) else { return };
    let prefix = draft_prefix(&path);
    for draft in beside(&path, UNFINISHED) {
        let is_ours = draft.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
        let age =
            fs::metadata(&draft).and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if (is_ours || age > Some(ABANDONED_AFTER)) && is_unlocked(&draft) {
            _ = fs::remove_file(draft);
        }
    }
}

/// The files in the folder of `path` whose names begin with `prefix`.
pub fn beside(path: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder_of(path)).into_iter().flatten().flatten();
    let found = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    found.map(|entry| path.with_file_name(entry.file_name())).filter(|path| path.is_file()).collect()
}

pub fn is_unlocked(path: &Path) -> bool {
    File::options().append(true).open(path).is_ok_and(|file| file.try_lock().is_ok())
}

/// Whether writing to `out` would replace `input`, by whatever path or link.
pub fn would_replace(out: &Path, input: &Path) -> bool {
    // Writing makes the folders on the way, so `new/../file` will be `file`.
    let mut resolved = PathBuf::new();
    for part in out.components() {
        if part == Component::ParentDir && resolved.file_name().is_some() && !resolved.exists() {
            resolved.pop();
        } else {
            resolved.push(part);
        }
    }
    let identity = |path: &Path| {
        fs::metadata(path).ok().filter(|found| found.is_file()).map(|found| (found.dev(), found.ino()))
    };
    identity(input).is_some_and(|input| identity(&resolved) == Some(input))
}

/// Whether a failure to read a file lay with the system and not with the content: no permission, no memory,
/// too many open files. Such a file may be perfectly good.
pub fn is_systems_fault(error: &anyhow::Error) -> bool {
    error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>()).any(|cause| {
        // zstd says it in words only.
        cause.raw_os_error().is_some()
            || cause.kind() == ErrorKind::OutOfMemory
            || cause.to_string().contains("not enough memory")
    })
}

/// Unlike [`Path::exists`], this does not take a file that is out of reach for one that is missing.
pub fn exists(path: &Path) -> Result<bool> {
    match fs::exists(path) {
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
        found => found.with_context(|| format!("cannot read {}", path.display())),
    }
}

/// The number in the name of each `NUMBER.safetensors` in a folder, lowest first.
pub fn numbered(folder: &Path) -> Result<Vec<u32>> {
    if !exists(folder)? {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    let number = |name: &str| name.strip_suffix(".safetensors")?.parse().ok();
    let mut numbers: Vec<u32> =
        entries.iter().filter_map(|entry| number(entry.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    Ok(numbers)
}

/// The file that [`numbered`] lists as `number`.
pub fn numbered_path(folder: &Path, number: u32) -> PathBuf {
    folder.join(format!("{number:06}.safetensors"))
}

/// Expands a leading `~`, which the shell leaves alone inside a spec.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_file_leaves_the_old_one_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        write(&path, "old").unwrap();
        let mut file = NewFile::create(&path).unwrap();
        file.write_all(&[b'x'; 100_000]).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        drop(file);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn only_abandoned_drafts_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("rows");
        let draft = |name: String| File::create(folder.path().join(name)).unwrap();
        let in_use = NewFile::create(&path).unwrap();
        draft(draft_prefix(&path) + "killed");
        draft(format!("{UNFINISHED}old")).set_modified(std::time::UNIX_EPOCH).unwrap();
        draft(format!("{UNFINISHED}from-another-machine"));

        remove_abandoned_drafts(&path);
        in_use.finish(b"whole").unwrap();
        assert_eq!(beside(&path, UNFINISHED), [folder.path().join(".unfinished-from-another-machine")]);
    }

    #[test]
    fn a_want_of_memory_or_of_files_says_nothing_about_the_content() {
        use zstd::zstd_safe::{get_error_name, zstd_sys::ZSTD_ErrorCode};
        let of_zstd = |code: ZSTD_ErrorCode| io::Error::other(get_error_name((code as usize).wrapping_neg()));
        let is_systems = |cause: io::Error| is_systems_fault(&anyhow::Error::new(cause).context("row 1"));
        assert!(
            [libc::EACCES, libc::EMFILE, libc::EIO]
                .map(io::Error::from_raw_os_error)
                .into_iter()
                .all(is_systems)
        );
        assert!(
            is_systems(ErrorKind::OutOfMemory.into())
                && is_systems(of_zstd(ZSTD_ErrorCode::ZSTD_error_memory_allocation))
        );
        assert!(
            !is_systems(ErrorKind::UnexpectedEof.into())
                && !is_systems(of_zstd(ZSTD_ErrorCode::ZSTD_error_checksum_wrong))
        );
    }

    #[test]
    fn a_link_is_written_through() {
        let folder = tempfile::tempdir().unwrap();
        let (target, link) = (folder.path().join("target"), folder.path().join("link"));
        write(&target, "old").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        write(&link, "new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
    }
}
