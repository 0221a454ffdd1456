//! Keeps each sweep's checkpoint in a file of its own, as often as that is worth its time.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use bytesize::ByteSize;
use dotzero_engine::host::SweepStore;
use dotzero_solver::{Checkpoints, SweepCheckpoint};

use crate::base::files::{self, NewFile};
use crate::base::journal::Attachments;

const BYTES_WRITTEN_A_SECOND: f64 = 5e8;
/// Between two checkpoints, the solver works so many times as long as it takes to write one.
const WORK_FOR_A_WRITE: u32 = 30;
const LEAST_WORK: Duration = Duration::from_secs(1);
/// No further sweep is saved while the others take so many times the solver's memory. The first rows of a long file
/// then still get on, and make room as they finish.
const MOST_MEMORIES_ON_DISK: u64 = 4;

pub struct SweepFiles {
    attachments: Attachments,
    room: ByteSize,
    state: Mutex<State>,
}

struct State {
    /// `None` after a failure, when no more is saved of the sweep under way.
    unsaved_since: Option<Instant>,
    failure: Option<Error>,
    /// The files of the row under way.
    in_use: BTreeSet<PathBuf>,
}

impl SweepFiles {
    pub fn new(attachments: Attachments, memory: ByteSize) -> SweepFiles {
        let state = State { unsaved_since: Some(Instant::now()), failure: None, in_use: BTreeSet::new() };
        let room = ByteSize(memory.as_u64().saturating_mul(MOST_MEMORIES_ON_DISK));
        SweepFiles { attachments, room, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, sweep: u64) -> PathBuf {
        self.attachments.path(&format!("{sweep:016x}"))
    }

    fn save(&self, path: &Path, checkpoint: &SweepCheckpoint) -> Result<()> {
        let taken: u64 = self.attachments.all().iter().flat_map(fs::metadata).map(|file| file.len()).sum();
        ensure!(
            path.exists() || taken < self.room.as_u64(),
            "other rows' sweeps take {} on disk already, so this one is saved only once they are solved",
            ByteSize(taken)
        );

        files::remove_abandoned_drafts(path);
        let mut file = NewFile::create(path)?;
        (checkpoint.write)(&mut file)?;
        file.finish(&[])
    }
}

impl Checkpoints for SweepFiles {
    fn load(&self, sweep: u64) -> Option<Box<dyn Read>> {
        self.state().unsaved_since = Some(Instant::now());

        let file = File::open(self.path(sweep)).ok()?;
        self.state().in_use.insert(self.path(sweep));
        Some(Box::new(BufReader::new(file)))
    }

    fn offer(&self, checkpoint: SweepCheckpoint) {
        let writing = Duration::from_secs_f64(checkpoint.bytes as f64 / BYTES_WRITTEN_A_SECOND);
        let worthwhile =
            if checkpoint.is_last { writing } else { LEAST_WORK.max(WORK_FOR_A_WRITE * writing) };

        if self.state().unsaved_since.is_some_and(|since| since.elapsed() > worthwhile) {
            let path = self.path(checkpoint.sweep);
            let saving = self.save(&path, &checkpoint);

            let mut state = self.state();
            state.in_use.insert(path);
            state.unsaved_since = saving.is_ok().then(Instant::now);
            state.failure = saving.err();
        }
    }
}

impl SweepStore for SweepFiles {
    fn is_empty(&self) -> bool {
        self.attachments.all().is_empty()
    }

    fn check(&self) -> Result<()> {
        self.state().failure.take().map_or(Ok(()), Err)
    }

    fn is_in_use(&self) -> bool {
        !self.state().in_use.is_empty()
    }

    fn end_position(&self, is_solved: bool) {
        let in_use = std::mem::take(&mut self.state().in_use);

        for path in in_use.into_iter().filter(|_| is_solved) {
            _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use dotzero_core::stop::NEVER;
    use dotzero_core::testing::position;
    use dotzero_solver::{Goal, Solver, TranspositionTable};

    use super::*;
    use crate::base::journal::JournalFile;

    #[test]
    fn a_sweep_that_was_saved_is_not_worked_out_again() {
        let folder = tempfile::tempdir().unwrap();
        let journal = JournalFile::open(&folder.path().join("solve"), "", 0).unwrap().unwrap();
        let memory = ByteSize::mb(50);
        let files = Arc::new(SweepFiles::new(journal.attachments(), memory));

        // Each has a new table, so only the checkpoint can help.
        let [first, second] = [(); 2].map(|()| {
            let table = TranspositionTable::new(ByteSize::mib(8)).unwrap();
            let mut solver = Solver::with_memory(table.clone(), memory, 1);
            solver.save_to(files.clone());

            assert_eq!(
                solver.solve(&position("5x5-swedish"), Goal::EveryLine, NEVER).margin.exact(),
                Some(-3)
            );
            table.searched()
        });
        assert!(second < first / 2, "{first} and then {second}");

        files.end_position(true);
        assert!(files.is_empty());
    }
}
