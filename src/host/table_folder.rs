//! The files of one of the solver's tables. Each is a frame of zstd with its checksum.
//!
//! A file is written under a draft's name, whose lock tells other processes that it is being made. Files are not synced,
//! since most are deleted again before the system would write them.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Error, anyhow};
use dotzero_core::stop::Stopped;
use dotzero_solver::{Claim, Folder, Label, Shelf};
use zstd::zstd_safe::{CParameter, ParamSwitch};

use super::table_shelf::TableShelf;
use crate::base::files;

/// Only a table that is whole has it.
pub const LABEL: &str = "kept.json";
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Margins seldom repeat for long, so this leaves only the Huffman code. That is twice as fast, and 2 % larger.
const NO_REPEATS: [CParameter; 5] = [
    CParameter::MinMatch(7),
    CParameter::HashLog(6),
    CParameter::WindowLog(17),
    CParameter::TargetLength(1 << 17),
    CParameter::LiteralCompressionMode(ParamSwitch::Enable),
];

pub struct TableFolder {
    pub(super) path: PathBuf,
    pub(super) shelf: TableShelf,
    pub(super) _lock: File,
}

struct Draft {
    file: File,
    /// Once it is finished.
    path: PathBuf,
    shelf: TableShelf,
}

impl TableShelf {
    fn fail(&self, verb: &str, path: &Path, error: impl std::fmt::Display) {
        let error = anyhow!(
            "cannot {verb} {}: {error}. Once that is mended, the same command carries on",
            path.display()
        );
        self.state().failure.get_or_insert(error);
    }
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_extension("draft")
}

impl TableFolder {
    fn try_to_claim(&self, path: &Path) -> io::Result<Option<File>> {
        let file = File::options().write(true).create(true).truncate(false).open(draft_of(path))?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Ok(None);
        }

        // Its last owner may have finished it since it was opened.
        if fs::metadata(draft_of(path)).ok().map(|draft| draft.ino()) != Some(file.metadata()?.ino()) {
            return Ok(None);
        }
        if path.exists() {
            return fs::remove_file(draft_of(path)).map(|()| None);
        }
        file.set_len(0).map(|()| Some(file))
    }
}

impl Folder for TableFolder {
    fn files(&self) -> Vec<String> {
        let names = fs::read_dir(&self.path).and_then(|entries| {
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        });
        names.inspect_err(|error| self.shelf.fail("read", &self.path, error)).unwrap_or_default()
    }

    fn read(&self, file: &str, read: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> bool {
        let path = self.path.join(file);
        let reading = File::open(&path).and_then(zstd::Decoder::new).and_then(|mut source| {
            read(&mut source)?;
            // The checksum is at the end.
            if source.read(&mut [0])? == 0 { Ok(()) } else { Err(ErrorKind::InvalidData.into()) }
        });
        let Err(error) = reading else { return true };

        let is_missing = error.kind() == ErrorKind::NotFound;
        let error = Error::new(error);
        if !is_missing && files::is_systems_fault(&error) {
            self.shelf.fail("read", &path, error);
            return false;
        }

        if !is_missing {
            self.shelf
                .state()
                .news
                .push(format!("{} is damaged, and must be worked out again.", path.display()));

            if let Err(error) = fs::remove_file(&path)
                && error.kind() != ErrorKind::NotFound
            {
                self.shelf.fail("remove", &path, error);
            }
        }
        self.remove(LABEL);
        false
    }

    fn claim(&self, file: &str) -> Option<Box<dyn Claim>> {
        let path = self.path.join(file);
        let file =
            self.try_to_claim(&path).inspect_err(|error| self.shelf.fail("write", &path, error)).ok()??;
        Some(Box::new(Draft { file, path, shelf: self.shelf.clone() }))
    }

    fn remove(&self, file: &str) {
        _ = fs::remove_file(self.path.join(file));
    }

    fn wait(&self) {
        std::thread::sleep(BETWEEN_LOOKS);
    }

    fn keep(&self, label: &Label) {
        let text = serde_json::to_vec(label).expect("a label is plain values");
        if let Err(error) = files::write(&self.path.join(LABEL), text) {
            self.shelf.state().news.push(format!("The table cannot be kept: {error:#}."));
        }
        self.shelf.trim_to(self.shelf.room_to_keep());
    }
}

impl Claim for Draft {
    fn write(self: Box<Self>, write: &dyn Fn(&mut dyn Write) -> io::Result<()>) -> Result<(), Stopped> {
        let writing = zstd::Encoder::new(&self.file, 1).and_then(|mut out| {
            out.include_checksum(true)?;
            NO_REPEATS.into_iter().try_for_each(|parameter| out.set_parameter(parameter))?;
            write(&mut out)?;
            out.finish()?;
            fs::rename(draft_of(&self.path), &self.path)
        });

        writing.map_err(|error| {
            _ = fs::remove_file(draft_of(&self.path));
            self.shelf.fail("write", &self.path, error);
            Stopped
        })
    }
}
