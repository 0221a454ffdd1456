//! A run's folder: where its files are, and the lock that gives it to one trainer.

mod damage;
mod state;
mod stored;

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};

pub use self::damage::{as_damage, is_missing_or_cut_short};
pub use self::state::RunLimits;
use self::state::{RunState, StateFile};
use super::shard::ShardId;
use crate::base::files::{self, UNFINISHED};

pub const CONFIG: &str = "config.toml";
pub const METRICS: &str = "metrics.jsonl";
pub const CHANGES: &str = "changes.jsonl";
pub const VALIDATION: &str = "validation.jsonl.zst";
pub const SHARDS: &str = "datasets";
pub const TENSORBOARD: &str = "tensorboard";
const MODELS: &str = "models";
const CHECKPOINTS: &str = "checkpoints";
const STATE: &str = "run.json";
const LOCK: &str = "lock";

/// A run folder that this process has to itself.
#[derive(Clone)]
pub struct RunFolder {
    path: PathBuf,
    pub(super) state: RunState,
    /// Whether `run.json` had to be made anew.
    pub(super) had_lost_state: bool,
    /// The system releases it when the process ends, however that happens.
    _lock: Arc<File>,
}

impl RunFolder {
    /// Makes an empty folder under `parent`, named for the time.
    pub fn fresh_path(parent: &Path) -> Result<PathBuf> {
        let cannot =
            || format!("cannot make a run folder in {}; name another folder for the run", parent.display());
        fs::create_dir_all(parent).with_context(cannot)?;

        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let name = now.replace('T', "-").replace([':', 'Z'], "");
        let mut path = parent.join(&name);
        let mut number = 1;

        while let Err(error) = fs::create_dir(&path) {
            if error.kind() != ErrorKind::AlreadyExists {
                return Err(error).with_context(cannot);
            }
            number += 1;
            path = parent.join(format!("{name}-{number}"));
        }
        Ok(path)
    }

    /// Opens a run, or begins one in a folder that is empty or not there yet.
    pub fn open(path: &Path) -> Result<RunFolder> {
        if matches!(StateFile::read(path)?, StateFile::NoRun) && path.exists() {
            ensure_empty(path)?;
        }
        let mut folder = RunFolder {
            path: path.into(),
            state: RunState::new(),
            had_lost_state: false,
            _lock: Arc::new(lock(path)?),
        };

        // Another trainer may have written it before the lock was ours.
        match StateFile::read(path)? {
            StateFile::NoRun => {}
            StateFile::Whole(state) => folder.state = state,
            StateFile::Lost => {
                folder.had_lost_state = true;
                folder.set_aside(&folder.file(STATE))?;
            }
        }

        folder.save_state()?;
        folder.remove_unfinished_files();
        Ok(folder)
    }

    fn remove_unfinished_files(&self) {
        for name in ["", MODELS, SHARDS, CHECKPOINTS, TENSORBOARD] {
            let Ok(entries) = fs::read_dir(self.file(name)) else { continue };
            for entry in entries.flatten() {
                if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
                    _ = fs::remove_file(entry.path());
                }
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn model(&self, generation: u32) -> PathBuf {
        files::numbered_path(&self.file(MODELS), generation)
    }

    pub(super) fn checkpoint(&self, generation: u32) -> PathBuf {
        files::numbered_path(&self.file(CHECKPOINTS), generation)
    }

    /// The generations that have a checkpoint, oldest first.
    pub(super) fn checkpoints(&self) -> Result<Vec<u32>> {
        files::numbered(&self.file(CHECKPOINTS))
    }

    pub(super) fn shard(&self, ShardId { generation, index }: ShardId) -> PathBuf {
        self.file(SHARDS).join(format!("{generation:06}-{index:03}.jsonl.zst"))
    }
}

/// What a start that was killed leaves behind does not count.
fn ensure_empty(path: &Path) -> Result<()> {
    let is_ours = |name: &str| name == LOCK || name == STATE || name.starts_with(UNFINISHED);

    for entry in fs::read_dir(path).with_context(|| cannot_use(path))?.flatten() {
        ensure!(
            is_ours(&entry.file_name().to_string_lossy()),
            "{} is not a run and not empty; name a new folder for the run",
            path.display()
        );
    }
    Ok(())
}

/// Makes the folder if it is not there, and locks it.
fn lock(path: &Path) -> Result<File> {
    fs::create_dir_all(path).with_context(|| cannot_use(path))?;
    let file = File::options().create(true).append(true).open(path.join(LOCK));
    let file = file.with_context(|| cannot_use(path))?;

    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            bail!("another trainer is using {}; stop it, or name another run", path.display())
        }
        // Some network file systems have no locks, and that is no reason not to train.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use {} as a run folder", path.display())
}

fn has_checkpoint(run: &Path) -> Result<bool> {
    Ok(!files::numbered(&run.join(CHECKPOINTS))?.is_empty())
}
