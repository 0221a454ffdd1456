//! Keeps the solver's checkpoint in a file, as often as that is worth its time.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use dotzero_core::solver::{Checkpoint, Checkpoints};

use crate::base::files::NewFile;

const BYTES_WRITTEN_A_SECOND: f64 = 5e8;
/// Between two checkpoints, the solver works so many times as long as it takes to write one.
const WORK_FOR_A_WRITE: u32 = 30;
const LEAST_WORK: Duration = Duration::from_secs(1);

pub struct CheckpointFile {
    path: PathBuf,
    state: Mutex<State>,
}

struct State {
    /// `None` after a failure, when nothing more is saved.
    unsaved_since: Option<Instant>,
    failure: Result<()>,
}

impl CheckpointFile {
    pub fn new(path: PathBuf) -> CheckpointFile {
        CheckpointFile {
            path,
            state: Mutex::new(State { unsaved_since: Some(Instant::now()), failure: Ok(()) }),
        }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Reports a failure to save, once.
    pub fn check(&self) -> Result<()> {
        std::mem::replace(&mut self.state().failure, Ok(()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        let mut file = NewFile::create(&self.path)?;
        (checkpoint.write)(&mut file)?;
        file.finish(&[])
    }
}

impl Checkpoints for CheckpointFile {
    fn load(&self) -> Option<Box<dyn Read>> {
        if let Some(since) = &mut self.state().unsaved_since {
            *since = Instant::now();
        }
        Some(Box::new(BufReader::new(File::open(&self.path).ok()?)))
    }

    fn offer(&self, checkpoint: Checkpoint) {
        let writing = Duration::from_secs_f64(checkpoint.bytes as f64 / BYTES_WRITTEN_A_SECOND);
        let worthwhile =
            if checkpoint.is_last { writing } else { LEAST_WORK.max(WORK_FOR_A_WRITE * writing) };

        if self.state().unsaved_since.is_some_and(|since| since.elapsed() > worthwhile) {
            let saving = self.save(&checkpoint);
            *self.state() = State { unsaved_since: saving.is_ok().then(Instant::now), failure: saving };
        }
    }
}
