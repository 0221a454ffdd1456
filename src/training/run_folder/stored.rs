//! Reads what a run has stored. This takes no lock, so a trainer may be at work in the folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::CHANGES;
use crate::training::Change;

use super::state::StateFile;
use super::{CONFIG, METRICS, MODELS, RunFolder, STATE, as_damage, has_checkpoint, is_missing_or_cut_short};
use crate::base::files;
use crate::dataset::open_objects;
use crate::training::{Metrics, Settings, migrations};

impl RunFolder {
    /// The settings of the run at `path`, if one has begun there.
    pub fn stored_settings(path: &Path) -> Result<Option<Settings>> {
        let last_used = match StateFile::read(path)? {
            StateFile::NoRun => return Ok(None),
            StateFile::Whole(state) => state.last_settings(),
            StateFile::Lost => None,
        };

        let config = path.join(CONFIG);
        if let Some(settings) = &last_used
            && is_missing_or_cut_short(&config, settings)?
        {
            return Ok(last_used);
        }

        let start_anew = format!("start a new run with `dotzero train --from {}`", path.display());
        if !files::exists(&config)? {
            ensure!(!has_checkpoint(path)?, "{} is missing; restore it, or {start_anew}", config.display());
            return Ok(None);
        }

        let damage = match migrations::settings_in_file(&config) {
            Ok(settings) => return Ok(Some(settings)),
            Err(error) => as_damage(error)?,
        };
        let way_out =
            if last_used.is_some() { "delete it to go on with the settings last used" } else { &start_anew };
        bail!("{damage:#}; mend the file, or {way_out}")
    }

    pub fn stored_metrics(path: &Path) -> Result<Vec<Metrics>> {
        let damage = match read_log(&path.join(METRICS)) {
            Ok(rows) => return Ok(rows),
            Err(error) => as_damage(error)?,
        };
        bail!("{damage:#}; resuming the run with `dotzero train --run {}` rebuilds it", path.display())
    }

    /// Each setting that was changed on the way, after the first generation that had it.
    pub fn stored_changes(path: &Path) -> Result<Vec<(u32, Change)>> {
        #[derive(Deserialize)]
        struct Logged {
            generation: u32,
            setting: String,
            from: toml::Value,
            to: toml::Value,
        }

        let change =
            |Logged { generation, setting, from, to }| (generation, Change { key: setting, from, to });
        Ok(read_log(&path.join(CHANGES))?.into_iter().map(change).collect())
    }

    /// What a report reads of the run at `path`. The folder itself stands for its newest model.
    pub fn reported_files(path: &Path) -> [PathBuf; 4] {
        [path.into(), path.join(STATE), path.join(CONFIG), path.join(METRICS)]
    }

    /// Whether the run at `path` already has its first weights.
    pub fn has_model(path: &Path) -> Result<bool> {
        let is_run = !matches!(StateFile::read(path)?, StateFile::NoRun);
        Ok(is_run && !files::numbered(&path.join(MODELS))?.is_empty())
    }
}

/// The rows of one of a run's JSON Lines files, which need not be there yet.
pub(super) fn read_log<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let mut log = Vec::new();
    if files::exists(path)? {
        let mut rows = open_objects(path)?;
        while rows.advance()? {
            log.push(rows.get()?);
        }
    }
    Ok(log)
}
