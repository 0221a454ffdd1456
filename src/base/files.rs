//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// How the name of an unfinished file begins.
pub const UNFINISHED: &str = ".unfinished-";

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
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let writer = BufWriter::new(File::options().write(true).open(path)?);
            return Ok(NewFile { path: path.into(), writer, draft: None });
        }
        // Write through a link rather than over it.
        let path = if path.is_symlink() { fs::canonicalize(path)? } else { path.into() };
        fs::create_dir_all(folder_of(&path))?;
        let create = |name: &Path| File::create_new(name);
        let draft = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder_of(&path), create)?;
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

/// The number in the name of each `NUMBER.safetensors` in a folder, lowest first.
pub fn numbered(folder: &Path) -> Vec<u32> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let number = |name: &str| name.strip_suffix(".safetensors")?.parse().ok();
    let mut numbers: Vec<u32> = entries.filter_map(|entry| number(entry.file_name().to_str()?)).collect();
    numbers.sort_unstable();
    numbers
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
