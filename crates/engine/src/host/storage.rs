//! Where models and puzzles come from, and where results and unfinished work go.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Error, Result, bail};
use bytesize::ByteSize;
use dotzero_network::Model;
use dotzero_solver::{KeptTables, Shelf};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{KeptAnalysis, Progress};
use crate::rows::InputRow;

const NO_FILES: &str = "there are no files here";

/// They are read as they are needed. Stop at the first error.
pub type InputRows = Box<dyn Iterator<Item = Result<InputRow>>>;

/// A host without files needs none of it.
pub trait Storage: Sync {
    fn built_in_model(&self) -> Result<Model> {
        bail!(NO_FILES)
    }

    fn built_in_book(&self) -> Result<InputRows> {
        bail!(NO_FILES)
    }

    /// A model file, or the newest model of a run.
    fn model(&self, _path: &Path) -> Result<Model> {
        bail!(NO_FILES)
    }

    /// Oldest first, each with its generation.
    fn models_of_run(&self, _run: &Path) -> Result<Vec<(u32, PathBuf)>> {
        bail!(NO_FILES)
    }

    /// The rows of a built-in suite or of a file, and what to call them.
    fn suite(&self, _name: &str) -> Result<(String, InputRows)> {
        bail!(NO_FILES)
    }

    /// Fails if `out` is one of `inputs`, or cannot be written.
    fn create(&self, _out: &Path, _inputs: &[PathBuf], _: &dyn Progress) -> Result<Box<dyn RowFile>> {
        bail!(NO_FILES)
    }

    /// The journal of the work toward `out`, if one can be kept. `work` must tell apart all work whose results differ.
    /// A new one takes `seed`.
    fn journal(
        &self,
        _out: &Path,
        _work: &str,
        _seed: u64,
        _: &dyn Progress,
    ) -> Result<Option<Box<dyn Journal>>> {
        Ok(None)
    }

    /// The same for a solve, which writes no file.
    fn solve_journal(&self, _work: &str) -> Result<Option<Box<dyn Journal>>> {
        Ok(None)
    }

    /// For a solve's tables, in `folder` or in the usual place.
    fn shelf(&self, _folder: Option<&Path>, _room: ByteSize) -> Result<Option<Arc<dyn SolveShelf>>> {
        Ok(None)
    }

    /// Those in the usual place.
    fn kept_tables(&self) -> Option<Arc<KeptTables>> {
        None
    }

    fn kept_analysis(&self) -> Option<KeptAnalysis> {
        None
    }
}

/// A file of JSON Lines. It appears when it is finished, and dropping it leaves nothing.
pub trait RowFile: Send {
    fn write_text(&mut self, rows: &[u8]) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}

impl dyn RowFile + '_ {
    pub fn write(&mut self, row: &impl Serialize) -> Result<()> {
        self.write_text((serde_json::to_string(row)? + "\n").as_bytes())
    }
}

/// Records of finished work, which survive a kill. Read all of them before adding one.
pub trait Journal: Send {
    /// That of the work in it.
    fn seed(&self) -> u64;

    fn read_record(&mut self) -> Result<Option<Vec<u8>>>;

    fn add_record(&mut self, record: &[u8]) -> Result<()>;

    /// Deletes it, once the work is done.
    fn remove(self: Box<Self>);
}

impl dyn Journal + '_ {
    pub fn replay<T: DeserializeOwned>(&mut self, mut each: impl FnMut(T) -> Result<()>) -> Result<()> {
        while let Some(record) = self.read_record()? {
            each(serde_json::from_slice(&record)?)?;
        }
        Ok(())
    }

    /// Once the work's file is written: keeps the journal only if the work was cut short.
    pub fn close(self: Box<Self>, is_complete: bool, progress: &dyn Progress) {
        if is_complete {
            self.remove();
        } else {
            progress.remark("Interrupted. The same command carries on from here.");
        }
    }

    pub fn append(&mut self, record: &impl Serialize) -> Result<()> {
        self.add_record(&serde_json::to_vec(record)?)
    }
}

/// A solver's shelf, as the solve that lends it sees it.
pub trait SolveShelf: Shelf {
    /// Whether a file could not be read or written. The solver must then be stopped.
    fn has_failed(&self) -> bool;

    /// What the user should know, since the last call.
    fn take_news(&self) -> Vec<String>;

    /// Returns the failure, if there was one. The tables of a position that is solved are deleted, unless they are kept.
    fn end_position(&self, is_solved: bool) -> Option<Error>;
}
