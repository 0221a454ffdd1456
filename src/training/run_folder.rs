//! A run's files: where they are, and who may write them.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail, ensure};
use dotzero_core::stop::Stopped;
use dotzero_core::version::OtherVersion;
use dotzero_network::Model;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Metrics, Overrides, Settings};
use crate::base::files::{self, UNFINISHED};
use crate::dataset::JsonRows;
use crate::network::load_model;

const VERSION: u32 = 1;
const STATE: &str = "run.json";
pub(super) const CONFIG: &str = "config.toml";
pub(super) const METRICS: &str = "metrics.jsonl";
const LOCK: &str = "lock";

/// When a run is finished. Both are totals, and nothing but stopping depends on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Limits {
    pub seconds: Option<f64>,
    pub generations: Option<u32>,
}

/// `run.json`, which also marks the folder as a run.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct State {
    dotzero_run_version: u32,
    pub limits: Limits,
    /// The time spent when the run last stopped, with what went into an unfinished generation.
    pub seconds: f64,
    /// Those last used, which tell an edit of `config.toml` from damage to it. The first release kept none.
    #[serde(default)]
    pub settings: Value,
}

impl State {
    fn new() -> State {
        State { dotzero_run_version: VERSION, limits: Limits::default(), seconds: 0.0, settings: Value::Null }
    }

    pub fn last_settings(&self) -> Option<Settings> {
        Overrides::from_json(&self.settings).ok()
    }
}

/// What a folder's `run.json` turns out to be.
enum Found {
    NoRun,
    Whole(State),
    /// It is missing or damaged, and the folder is a run by its other files.
    Lost,
}

/// A run folder that this process has to itself.
pub struct RunFolder {
    path: PathBuf,
    pub(super) state: State,
    /// Whether `run.json` had to be made anew.
    pub(super) had_lost_state: bool,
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
        let last = match Self::read_state(path)? {
            Found::NoRun => return Ok(None),
            Found::Whole(state) => state.last_settings(),
            Found::Lost => None,
        };
        let config = path.join(CONFIG);
        if let Some(last) = &last
            && is_remnant(&config, last)?
        {
            return Ok(Some(last.clone()));
        }
        let start_anew = format!("start a new run with `dotzero train --from {}`", path.display());
        if !files::exists(&config)? {
            let has_begun = !files::numbered(&path.join("checkpoints"))?.is_empty();
            ensure!(!has_begun, "{} is missing; restore it, or {start_anew}", config.display());
            return Ok(None);
        }

        let mut stored = Overrides::default();
        let read = stored
            .add_file(&config)
            .and_then(|()| stored.into_stored().with_context(|| config.display().to_string()));
        let way_out =
            if last.is_some() { "delete it to go on with the settings last used" } else { &start_anew };
        read.map(Some).or_else(|error| bail!("{:#}; mend the file, or {way_out}", damage(error)?))
    }

    pub fn stored_metrics(path: &Path) -> Result<Vec<Metrics>> {
        read_log(&path.join(METRICS)).or_else(|error| {
            bail!(
                "{:#}; resuming the run with `dotzero train --run {}` rebuilds it",
                damage(error)?,
                path.display()
            )
        })
    }

    /// What a report reads of the run at `path`. The folder itself stands for its newest model.
    pub fn reported_files(path: &Path) -> [PathBuf; 4] {
        [path.into(), path.join(STATE), path.join(CONFIG), path.join(METRICS)]
    }

    /// Whether the run at `path` already has its first weights.
    pub fn has_model(path: &Path) -> Result<bool> {
        Ok(!matches!(Self::read_state(path)?, Found::NoRun)
            && !files::numbered(&path.join("models"))?.is_empty())
    }

    fn read_state(path: &Path) -> Result<Found> {
        let file = path.join(STATE);
        let is_there = files::exists(&file)?;
        if is_there {
            let bytes = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let fields: Value = serde_json::from_slice(&bytes).unwrap_or_default();
            if let Some(version) =
                fields["dotzero_run_version"].as_u64().filter(|&version| version > VERSION.into())
            {
                return Err(OtherVersion::Newer(format!("its format is version {version}")))
                    .context(format!("cannot open the run {}", path.display()));
            }
            if let Ok(state) = State::deserialize(fields) {
                return Ok(Found::Whole(state));
            }
        }
        if files::exists(&path.join(CONFIG))? && !files::numbered(&path.join("checkpoints"))?.is_empty() {
            return Ok(Found::Lost);
        }
        ensure!(
            !is_there,
            "{} is damaged, or not a dotzero run's; restore it, or name a new folder with --run",
            file.display()
        );
        Ok(Found::NoRun)
    }

    /// Opens a run, or begins one in a folder that is empty or not there yet.
    pub fn open(path: &Path) -> Result<RunFolder> {
        let cannot = || format!("cannot use {} as a run folder", path.display());
        if matches!(Self::read_state(path)?, Found::NoRun) && path.exists() {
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
        let mut folder =
            RunFolder { path: path.into(), state: State::new(), had_lost_state: false, _lock: lock };
        match Self::read_state(path)? {
            Found::NoRun => {}
            Found::Whole(state) => folder.state = state,
            Found::Lost => {
                folder.had_lost_state = true;
                folder.set_aside(&folder.file(STATE))?;
            }
        }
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

    /// The inner error is for a model that is missing or damaged, which the run can do without.
    pub(super) fn read_model(&self, generation: u32) -> Result<Result<Model>> {
        match load_model(&self.model(generation)) {
            Ok(model) => Ok(Ok(model)),
            Err(error) => damage(error).map(Err),
        }
    }

    pub(super) fn checkpoints(&self) -> Result<Vec<u32>> {
        files::numbered(&self.file("checkpoints"))
    }

    pub(super) fn shard(&self, (generation, number): (u32, usize)) -> PathBuf {
        self.file("datasets").join(format!("{generation:06}-{number:03}.jsonl.zst"))
    }

    /// Renames a damaged file, so that nothing is lost and nothing reads it again.
    pub(super) fn set_aside(&self, path: &Path) -> Result<()> {
        if !files::exists(path)? {
            return Ok(());
        }
        let name = |number| {
            self.file("damaged").join(format!("{number}-{}", path.file_name().unwrap_or_default().display()))
        };
        let free = (1..).map(name).find(|aside| !aside.exists()).unwrap_or_default();
        let moved = fs::create_dir_all(self.file("damaged")).and_then(|()| fs::rename(path, free));
        moved.with_context(|| format!("cannot set {} aside", path.display()))
    }
}

/// Returns an error in reading a file if it proves the content bad, and fails with any other.
pub(super) fn damage(error: Error) -> Result<Error> {
    if files::is_systems_fault(&error) || error.is::<Stopped>() || error.is::<OtherVersion>() {
        Err(error)
    } else {
        Ok(error)
    }
}

/// Whether `config` is missing, or is what is left of these settings' file after it was cut short.
pub(super) fn is_remnant(config: &Path, settings: &Settings) -> Result<bool> {
    if !files::exists(config)? {
        return Ok(true);
    }
    let bytes = fs::read(config).with_context(|| format!("cannot read {}", config.display()))?;
    let whole = settings.to_toml(true);
    // A power cut may leave zeros where the rest should be.
    let left = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    Ok(left.len() < whole.trim_end().len() && whole.as_bytes().starts_with(left))
}

/// The rows of one of a run's JSON Lines files, which need not be there yet.
pub(super) fn read_log<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut log = Vec::new();
    if files::exists(path)? {
        let mut rows = JsonRows::open(path)?;
        while rows.advance()? {
            log.push(rows.get()?);
        }
    }
    Ok(log)
}
