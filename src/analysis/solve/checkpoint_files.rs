//! Keeps each sweep's checkpoint in a file of its own, as often as that is worth its time.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use bytesize::ByteSize;
use dotzero_solver::{Checkpoint, Checkpoints};

use crate::base::files::{self, NewFile};
use crate::base::journal::Attachments;

const BYTES_WRITTEN_A_SECOND: f64 = 5e8;
/// Between two checkpoints, the solver works so many times as long as it takes to write one.
const WORK_FOR_A_WRITE: u32 = 30;
const LEAST_WORK: Duration = Duration::from_secs(1);
/// No further sweep is saved while the others take so many times the solver's memory. The first rows of a long file
/// then still get on, and make room as they finish.
const MOST_MEMORIES_ON_DISK: u64 = 4;

pub struct CheckpointFiles {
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

impl CheckpointFiles {
    pub fn new(attachments: Attachments, memory: ByteSize) -> CheckpointFiles {
        let state = State { unsaved_since: Some(Instant::now()), failure: None, in_use: BTreeSet::new() };
        let room = ByteSize(memory.as_u64().saturating_mul(MOST_MEMORIES_ON_DISK));
        CheckpointFiles { attachments, room, state: Mutex::new(state) }
    }

    pub fn exist(&self) -> bool {
        !self.attachments.all().is_empty()
    }

    /// Reports a failure to save, once.
    pub fn check(&self) -> Result<()> {
        self.state().failure.take().map_or(Ok(()), Err)
    }

    /// The files that have been read or written since the last call.
    pub fn take_in_use(&self) -> BTreeSet<PathBuf> {
        std::mem::take(&mut self.state().in_use)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, sweep: u64) -> PathBuf {
        self.attachments.path(&format!("{sweep:016x}"))
    }

    fn save(&self, path: &Path, checkpoint: &Checkpoint) -> Result<()> {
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

impl Checkpoints for CheckpointFiles {
    fn load(&self, sweep: u64) -> Option<Box<dyn Read>> {
        self.state().unsaved_since = Some(Instant::now());

        let file = File::open(self.path(sweep)).ok()?;
        self.state().in_use.insert(self.path(sweep));
        Some(Box::new(BufReader::new(file)))
    }

    fn offer(&self, checkpoint: Checkpoint) {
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
