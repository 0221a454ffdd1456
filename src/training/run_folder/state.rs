//! `run.json`, which marks a folder as a run, and holds its limits and the time spent.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dotzero_core::version::OtherVersion;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CONFIG, RunFolder, STATE, has_checkpoint};
use crate::base::files;
use crate::training::{Settings, migrations};

const VERSION: u32 = 1;
const DEFAULT_LIMITS: RunLimits = RunLimits { seconds: Some(180.0), generations: None };

/// When a run is finished. Both are totals, and nothing but stopping depends on them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct RunLimits {
    pub seconds: Option<f64>,
    pub generations: Option<u32>,
}

impl RunLimits {
    fn is_given(self) -> bool {
        self.seconds.is_some() || self.generations.is_some()
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct RunState {
    dotzero_run_version: u32,
    pub limits: RunLimits,
    /// The time spent when the run last stopped, with what went into an unfinished generation.
    pub seconds: f64,
    /// Those last used, which tell an edit of `config.toml` from damage to it. The first release kept none.
    #[serde(default)]
    pub settings: Value,
}

impl RunState {
    pub(super) fn new() -> RunState {
        RunState {
            dotzero_run_version: VERSION,
            limits: RunLimits::default(),
            seconds: 0.0,
            settings: Value::Null,
        }
    }

    pub fn last_settings(&self) -> Option<Settings> {
        migrations::settings_in_json(&self.settings).ok()
    }
}

/// What a folder's `run.json` turns out to be.
pub(super) enum StateFile {
    NoRun,
    Whole(RunState),
    /// It is missing or damaged, and the folder is a run by its other files.
    Lost,
}

impl StateFile {
    pub fn read(run: &Path) -> Result<StateFile> {
        let path = run.join(STATE);
        let is_there = files::exists(&path)?;

        if is_there {
            let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            let fields: Value = serde_json::from_slice(&bytes).unwrap_or_default();

            if let Some(version) = fields["dotzero_run_version"].as_u64()
                && version > u64::from(VERSION)
            {
                let newer = OtherVersion::Newer(format!("its format is version {version}"));
                return Err(newer).context(format!("cannot open the run {}", run.display()));
            }
            if let Ok(state) = RunState::deserialize(fields) {
                return Ok(StateFile::Whole(state));
            }
        }

        if files::exists(&run.join(CONFIG))? && has_checkpoint(run)? {
            return Ok(StateFile::Lost);
        }
        ensure!(
            !is_there,
            "{} is damaged, or not a dotzero run's; restore it, or name a new folder for the run",
            path.display()
        );
        Ok(StateFile::NoRun)
    }
}

impl RunFolder {
    /// New limits replace the old. A run that never had any gets three minutes.
    pub fn set_limits(&mut self, limits: RunLimits) {
        if limits.is_given() {
            self.state.limits = limits;
        } else if !self.state.limits.is_given() {
            self.state.limits = DEFAULT_LIMITS;
        }
    }

    pub fn save_state(&self) -> Result<()> {
        files::write(&self.file(STATE), serde_json::to_string(&self.state)? + "\n")
    }
}
