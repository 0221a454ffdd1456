//! The engine's storage, in this machine's files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use dotzero_engine::host::{InputRows, Journal, KeptAnalysis, Progress, RowFile, SolveShelf, Storage};
use dotzero_engine::reading::{JsonRows, PositionSource, Suite};
use dotzero_network::Model;
use dotzero_solver::KeptTables;
use etcetera::BaseStrategy;

use super::out_file::{self, ROWS};
use super::record_folder::RecordFolder;
use super::table_shelf::TableShelf;
use crate::base::journal::JournalFile;
use crate::dataset::{RowWriter, open_set};
use crate::network::{built_in_model, load_model, models_of_run};

/// Saved work that no solve has touched for so long is deleted.
const ABANDONED_AFTER: Duration = Duration::from_hours(30 * 24);
const TABLES: &str = "tables";
/// Of the kept analysis. They take at most 64 and 256 MiB.
const FILES_OF_PROOFS: u32 = 1024;
const FILES_OF_SEARCHES: u32 = 4096;

pub struct Disk;

impl Storage for Disk {
    fn built_in_model(&self) -> Result<Model> {
        built_in_model()
    }

    fn built_in_book(&self) -> Result<InputRows> {
        let rows = Box::new(&include_bytes!("../../models/book.jsonl")[..]);
        Ok(PositionSource::Rows(JsonRows::new(rows, "the built-in book".into())).into_rows())
    }

    fn model(&self, path: &Path) -> Result<Model> {
        load_model(path)
    }

    fn models_of_run(&self, run: &Path) -> Result<Vec<(u32, PathBuf)>> {
        models_of_run(run)
    }

    fn suite(&self, name: &str) -> Result<(String, InputRows)> {
        let rows = open_set(name)?.into_rows();
        Ok((Suite::named(name).map_or(name, |suite| suite.name).into(), rows))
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

    fn solve_journal(&self, work: &str) -> Result<Option<Box<dyn Journal>>> {
        let folder = in_cache("solves")?;
        std::fs::create_dir_all(&folder).with_context(|| {
            format!("cannot make {}; XDG_CACHE_HOME names another place", folder.display())
        })?;

        let name = folder.join("solve");
        let Some(journal) = JournalFile::open(&name, work, 0)? else { return Ok(None) };
        journal.remove_abandoned(&name, ABANDONED_AFTER);
        Ok(Some(Box::new(journal)))
    }

    fn shelf(&self, folder: Option<&Path>, room: ByteSize) -> Result<Option<Arc<dyn SolveShelf>>> {
        if let Some(folder) = folder {
            std::fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
        }
        let Some(root) = folder.map(Path::to_owned).or_else(|| in_cache(TABLES).ok()) else {
            return Ok(None);
        };

        let shelf = TableShelf::new(root, room);
        shelf.remove_abandoned(ABANDONED_AFTER);
        Ok(Some(Arc::new(shelf)))
    }

    fn kept_tables(&self) -> Option<Arc<KeptTables>> {
        // Opening a table takes a moment, so all players of this process share it.
        static TABLES_KEPT: LazyLock<Option<Arc<KeptTables>>> = LazyLock::new(|| {
            Some(KeptTables::new(Arc::new(TableShelf::new(in_cache(TABLES).ok()?, ByteSize(0)))))
        });
        TABLES_KEPT.clone()
    }

    fn kept_analysis(&self) -> Option<KeptAnalysis> {
        let folder = etcetera::choose_base_strategy().ok()?.data_dir().join("dotzero/analysis-1");
        Some(KeptAnalysis::new(
            Arc::new(RecordFolder { path: folder.join("proofs"), files: FILES_OF_PROOFS }),
            Arc::new(RecordFolder { path: folder.join("searches"), files: FILES_OF_SEARCHES }),
        ))
    }
}

fn in_cache(name: &str) -> Result<PathBuf> {
    Ok(etcetera::choose_base_strategy()?.cache_dir().join("dotzero").join(name))
}

impl RowFile for RowWriter {
    fn write_text(&mut self, rows: &[u8]) -> Result<()> {
        RowWriter::write_text(self, rows)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        RowWriter::finish(*self)
    }
}
