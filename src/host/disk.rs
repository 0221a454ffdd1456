//! The engine's storage, in this machine's files.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use dotzero_engine::host::{InputRows, Journal, Progress, RowFile, SolveJournal, Storage};
use dotzero_network::Model;
use etcetera::BaseStrategy;

use super::out_file::{self, ROWS};
use super::sweep_files::SweepFiles;
use crate::base::journal::JournalFile;
use crate::dataset::{PositionSource, RowWriter, Suite};
use crate::network::{built_in_model, load_model, models_of_run};

/// Saved work that no solve has touched for so long is deleted.
const ABANDONED_AFTER: Duration = Duration::from_hours(30 * 24);

pub struct Disk;

impl Storage for Disk {
    fn built_in_model(&self) -> Result<Model> {
        built_in_model()
    }

    fn model(&self, path: &Path) -> Result<Model> {
        load_model(path)
    }

    fn models_of_run(&self, run: &Path) -> Result<Vec<(u32, PathBuf)>> {
        models_of_run(run)
    }

    fn suite(&self, name: &str) -> Result<(String, InputRows)> {
        let rows = PositionSource::open_set(name)?.into_rows();
        Ok((Suite::named(name).map_or(name, |suite| suite.name).into(), Box::new(rows)))
    }

    fn create(&self, out: &Path, inputs: &[PathBuf], progress: &dyn Progress) -> Result<Box<dyn RowFile>> {
        out_file::prepare(out, inputs, ROWS, progress)?;
        Ok(Box::new(RowWriter::create(out)?))
    }

    fn journal(
        &self,
        out: &Path,
        work: &str,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Option<Box<dyn Journal>>> {
        Ok(JournalFile::open_and_tell_of_others(out, work, seed, progress)?
            .map(|journal| Box::new(journal) as _))
    }

    fn solve_journal(&self, work: &str, memory: ByteSize) -> Result<Option<SolveJournal>> {
        let folder = etcetera::choose_base_strategy()?.cache_dir().join("dotzero/solves");
        std::fs::create_dir_all(&folder).with_context(|| {
            format!("cannot make {}; XDG_CACHE_HOME names another place", folder.display())
        })?;

        let name = folder.join("solve");
        let Some(journal) = JournalFile::open(&name, work, 0)? else { return Ok(None) };
        journal.remove_abandoned(&name, ABANDONED_AFTER);

        let sweeps = Arc::new(SweepFiles::new(journal.attachments(), memory));
        Ok(Some(SolveJournal { journal: Box::new(journal), sweeps }))
    }
}

impl RowFile for RowWriter {
    fn write_text(&mut self, rows: &[u8]) -> Result<()> {
        RowWriter::write_text(self, rows)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        RowWriter::finish(*self)
    }
}
