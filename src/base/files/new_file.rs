//! Atomic writing: a file appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use super::drafts;
use super::paths::{destination, folder_of};

/// Writes a whole file.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    NewFile::create(path)?.finish(bytes.as_ref())
}

/// Waits until the file is on disk, where its file system offers that.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => Ok(()),
        synced => synced,
    }
}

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
            let device = File::options().write(true).open(path)?;
            return Ok(NewFile { path: path.into(), writer: BufWriter::new(device), draft: None });
        };

        fs::create_dir_all(folder_of(&path))?;
        let draft = drafts::create(&path)?;
        let writer = BufWriter::new(draft.as_file().try_clone()?);
        Ok(NewFile { path, writer, draft: Some(draft) })
    }

    /// Appends `bytes` and gives the file its name.
    pub fn finish(mut self, bytes: &[u8]) -> Result<()> {
        self.publish(bytes).with_context(|| cannot_write(&self.path))
    }

    fn publish(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)?;
        self.writer.flush()?;

        if let Some(draft) = self.draft.take() {
            sync(draft.as_file())?;
            draft.persist(&self.path)?;

            // The new name is on disk only when its folder is. Mounts refuse that in many ways, and the file is
            // whole either way.
            _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

impl Write for NewFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer
            .write(bytes)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", cannot_write(&self.path))))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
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
        let target = folder.path().join("target");
        let link = folder.path().join("link");
        write(&target, "old").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();

        write(&link, "new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
    }
}
