//! The settings that a run or a job has stored. They must be whole, since this release's defaults need not be theirs.

use std::path::Path;

use anyhow::{Context, Result, bail};
use dotzero_core::words::counted;
use serde::Deserialize;
use toml::Table;

use super::{Overrides, Settings};

/// Each setting that version 1 of runs and jobs lacks, as TOML, with the value that does what that version did.
/// A stored run or job must have all the others.
const ADDED_SINCE_VERSION_1: &str = "
lag = 0
selfplay.spread = 0
selfplay.variations = 1
selfplay.solve_leaves = true
fit.warm_up = 0
";

impl Settings {
    /// Those that a run's `config.toml` holds.
    pub fn from_stored_file(path: &Path) -> Result<Settings> {
        let mut stored = Overrides::default();
        stored.add_file(path)?;
        complete(&stored, ADDED_SINCE_VERSION_1).with_context(|| path.display().to_string())
    }

    /// Those that a job or `run.json` holds.
    pub fn from_stored_json(settings: &serde_json::Value) -> Result<Settings> {
        complete(&overrides_in(settings)?, ADDED_SINCE_VERSION_1)
    }

    /// Those that a model holds, with the defaults for those that no model has.
    pub(super) fn from_record(record: &serde_json::Value) -> Result<Settings> {
        let mut added = Overrides::default();
        added.add_toml(ADDED_SINCE_VERSION_1)?;
        overrides_in(record)?.over(&added.over(&Settings::default())?)
    }
}

fn overrides_in(settings: &serde_json::Value) -> Result<Overrides> {
    let table = Table::deserialize(settings).context("its settings are missing or damaged")?;
    let mut stored = Overrides::default();
    stored.add_table(table)?;
    Ok(stored)
}

/// Whether version 1 lacks a setting, and did what this value does.
pub(super) fn is_as_in_version_1(key: &str, value: &serde_json::Value) -> bool {
    ADDED_SINCE_VERSION_1.lines().any(|row| row == format!("{key} = {value}"))
}

/// Lays `stored` over the TOML of `added_later`. Together they must give every setting.
fn complete(stored: &Overrides, added_later: &str) -> Result<Settings> {
    let mut added = Overrides::default();
    added.add_toml(added_later)?;

    let defaults = Settings::default();
    let all = defaults.flat();
    let missing: Vec<&String> = all.keys().filter(|key| !stored.has(key) && !added.has(key)).collect();

    match &missing[..] {
        [] => stored.over(&added.over(&defaults)?),
        [only] => bail!("it lacks `{only}`"),
        [first, others @ ..] => bail!("it lacks `{first}` and {}", counted(others.len(), "other setting")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_run_gets_the_released_behaviour_for_a_setting_that_was_added_later() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        std::fs::write(&path, Settings::default().to_toml(true).replace("pace = 0.02", "")).unwrap();
        let mut stored = Overrides::default();
        stored.add_file(&path).unwrap();

        let completed = complete(&stored, "selfplay.pace = 0.5\nselfplay.sims = 7").unwrap();
        assert_eq!(completed.selfplay.pace, 0.5);
        assert_eq!(completed.selfplay.sims, 32);

        let error = Settings::from_stored_file(&path).unwrap_err();
        assert_eq!(error.root_cause().to_string(), "it lacks `selfplay.pace`");
    }
}
