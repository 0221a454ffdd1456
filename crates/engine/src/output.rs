//! The file that games are written to, and the journal by which they survive a kill.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use anyhow::Result;
use dotzero_core::game::StartingBoard;

use crate::host::{Host, Journal, Progress, RowFile};
use crate::player::Player;

/// The default is for a request that names no file.
#[derive(Default)]
pub struct Output {
    pub file: Option<Box<dyn RowFile>>,
    pub journal: Option<Box<dyn Journal>>,
    /// What the journal goes by.
    description: String,
}

/// All that the games depend on. Work is carried on only where this is the same.
pub struct Work<'a> {
    pub request: &'a dyn Debug,
    pub players: &'a [Player],
    pub board: StartingBoard,
    pub seed: Option<u64>,
}

impl Output {
    pub fn open(path: Option<&Path>, inputs: &[PathBuf], work: Work, host: Host) -> Result<Output> {
        let Some(path) = path else { return Ok(Output::default()) };
        let file = host.storage.create(path, inputs, host.progress)?;

        let models: Vec<_> =
            work.players.iter().map(|player| player.model_checksum(work.board)).collect::<Result<_>>()?;
        let description = format!("{:?} {models:?}", work.request);
        let journal = host.storage.journal(path, &description, host.job(work.seed).seed, host.progress)?;

        Ok(Output { file: Some(file), journal, description })
    }

    /// Deletes the work that was saved toward `path`, and begins a new journal.
    pub fn start_again(&mut self, path: &Path, host: Host) -> Result<()> {
        let Some(journal) = self.journal.take() else { return Ok(()) };
        let seed = journal.seed();
        journal.remove();

        self.journal = host.storage.journal(path, &self.description, seed, host.progress)?;
        Ok(())
    }

    /// That of the work that is carried on, or else `given`.
    pub fn seed(&self, given: Option<u64>) -> Option<u64> {
        self.journal.as_ref().map(|journal| journal.seed()).or(given)
    }

    /// Writes the file. The journal is kept only if the work was cut short.
    pub fn finish(self, is_complete: bool, progress: &dyn Progress) -> Result<()> {
        if let Some(file) = self.file {
            file.finish()?;
        }
        if let Some(journal) = self.journal {
            journal.close(is_complete, progress);
        }
        Ok(())
    }
}
