//! A run's files: where they are, and who may write them.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Metrics, Overrides, Settings};
use crate::base::files::{self, UNFINISHED};
use crate::dataset::JsonRows;
use crate::network::OtherVersion;

const VERSION: u32 = 1;
const STATE: &str = "run.json";
pub(super) const METRICS: &str = "metrics.jsonl";
const LOCK: &str = "lock";

/// When a run is finished. Both are totals, and nothing but stopping depends on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Limits {
    pub seconds: Option<f64>,
    pub generations: Option<u32>,
}

/// `run.json`, which also marks the folder as a run.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct State {
    dotzero_run_version: u32,
    pub limits: Limits,
    /// The time spent when the run last stopped, with what went into an unfinished generation.
    pub seconds: f64,
}

/// A run folder that this process has to itself.
pub struct RunFolder {
    path: PathBuf,
    pub(super) state: State,
    /// The system releases it when the process ends, however that happens.
    _lock: File,
}

impl RunFolder {
    /// Makes an empty folder under `parent`, named for the time.
    pub fn fresh_path(parent: &Path) -> Result<PathBuf> {
        let cannot = || format!("cannot make a run folder in {}; name one with --run", parent.display());
        fs::create_dir_all(parent).with_context(cannot)?;
        let now = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string();
        let name = now.replace('T', "-").replace([':', 'Z'], "");
        for number in 1.. {
            let path = parent.join(if number == 1 { name.clone() } else { format!("{name}-{number}") });
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                made => return made.map(|()| path).with_context(cannot),
            }
        }
        bail!(cannot())
    }

    /// The settings of the run at `path`, if one has begun there.
    pub fn stored_settings(path: &Path) -> Result<Option<Settings>> {
        if Self::read_state(path)?.is_none() {
            return Ok(None);
        }
        let config = path.join("config.toml");
        if !config.exists() {
            let has_begun = !files::numbered(&path.join("checkpoints")).is_empty();
            ensure!(
                !has_begun,
                "{} is missing; restore it, or start a new run with --from",
                config.display()
            );
            return Ok(None);
        }
        let mut stored = Overrides::default();
        stored.add_file(&config)?;
        ensure!(
            stored.has("seed"),
            "{} has lost its settings; restore it, or start a new run with --from",
            config.display()
        );
        stored.over(&Settings::default()).map(Some)
    }

    pub fn stored_metrics(path: &Path) -> Result<Vec<Metrics>> {
        read_log(&path.join(METRICS))
    }

    /// Whether the run at `path` already has its first weights.
    pub fn has_model(path: &Path) -> bool {
        path.join(STATE).exists() && !files::numbered(&path.join("models")).is_empty()
    }

    fn read_state(path: &Path) -> Result<Option<State>> {
        let file = path.join(STATE);
        let Ok(bytes) = fs::read(&file) else { return Ok(None) };
        let foreign = || format!("{} is damaged, or not a dotzero run's", file.display());
        let fields: serde_json::Value = serde_json::from_slice(&bytes).with_context(foreign)?;
        let version = fields["dotzero_run_version"].as_u64().with_context(foreign)?;
        if version > VERSION.into() {
            return Err(OtherVersion::Newer(format!("its format is version {version}")))
                .context(format!("cannot open the run {}", path.display()));
        }
        State::deserialize(fields).map(Some).with_context(foreign)
    }

    /// Opens a run, or begins one in a folder that is empty or not there yet.
    pub fn open(path: &Path) -> Result<RunFolder> {
        let cannot = || format!("cannot use {} as a run folder", path.display());
        if Self::read_state(path)?.is_none() && path.exists() {
            let is_ours = |name: &str| name == LOCK || name == STATE || name.starts_with(UNFINISHED);
            let mut entries = fs::read_dir(path).with_context(cannot)?.flatten();
            let is_empty = entries.all(|entry| is_ours(&entry.file_name().to_string_lossy()));
            ensure!(is_empty, "{} is not a run and not empty; name a new folder with --run", path.display());
        }
        fs::create_dir_all(path).with_context(cannot)?;
        let lock = File::options().create(true).append(true).open(path.join(LOCK)).with_context(cannot)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another trainer is using {}; stop it, or name another run", path.display())
            }
            // Some network file systems have no locks, and that is no reason not to train.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
        let new = State { dotzero_run_version: VERSION, limits: Limits::default(), seconds: 0.0 };
        let folder =
            RunFolder { path: path.into(), state: Self::read_state(path)?.unwrap_or(new), _lock: lock };
        folder.save_state()?;
        folder.remove_unfinished_files();
        Ok(folder)
    }

    fn remove_unfinished_files(&self) {
        let folders =
            ["", "models", "datasets", "checkpoints"].map(|name| fs::read_dir(self.path.join(name)));
        for entry in folders.into_iter().flatten().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    /// New limits replace the old. A run that never had any gets three minutes.
    pub fn set_limits(&mut self, limits: Limits) -> Limits {
        let default = Limits { seconds: Some(Duration::from_mins(3).as_secs_f64()), generations: None };
        self.state.limits =
            [limits, self.state.limits].into_iter().find(|&l| l != Limits::default()).unwrap_or(default);
        self.state.limits
    }

    pub(super) fn save_state(&self) -> Result<()> {
        files::write(&self.path.join(STATE), serde_json::to_string(&self.state)? + "\n")
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn model(&self, generation: u32) -> PathBuf {
        files::numbered_path(&self.file("models"), generation)
    }

    pub(super) fn checkpoint(&self, generation: u32) -> PathBuf {
        files::numbered_path(&self.file("checkpoints"), generation)
    }

    pub(super) fn checkpoints(&self) -> Vec<u32> {
        files::numbered(&self.file("checkpoints"))
    }

    pub(super) fn shard(&self, (generation, number): (u32, usize)) -> PathBuf {
        self.file("datasets").join(format!("{generation:06}-{number:03}.jsonl.zst"))
    }

    /// Renames a damaged file, so that nothing is lost and nothing reads it again.
    pub(super) fn set_aside(&self, path: &Path) -> Result<()> {
        let name = |number| {
            self.file("damaged").join(format!("{number}-{}", path.file_name().unwrap_or_default().display()))
        };
        let free = (1..).map(name).find(|aside| !aside.exists()).unwrap_or_default();
        let moved = fs::create_dir_all(self.file("damaged")).and_then(|()| fs::rename(path, free));
        moved.with_context(|| format!("cannot set {} aside", path.display()))
    }
}

/// The rows of one of a run's JSON Lines files, which need not be there yet.
pub(super) fn read_log<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut log = Vec::new();
    if path.exists() {
        let mut rows = JsonRows::open(path)?;
        while rows.advance()? {
            log.push(rows.get()?);
        }
    }
    Ok(log)
}
