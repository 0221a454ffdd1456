//! The settings that a run or a job has stored. They must be whole, since this release's defaults need not be theirs.

use std::path::Path;

use anyhow::{Context, Result, bail};
use dotzero_core::words::counted;
use serde_json::json;

use crate::training::settings::{Overrides, Settings};

/// Each setting that version 1 of runs and jobs lacks, as TOML, with the value that does what that version did.
/// A stored run or job must have all the others.
const ADDED_SINCE_VERSION_1: &str = r#"
lag = 0
selfplay.spread = 0
selfplay.variations = 1
selfplay.solve_leaves = true
fit.warm_up = 0
network.architecture = "graph"
network.gated = false
network.option_states = false
selfplay.policy_target = "improved"
selfplay.value_target = "td"
selfplay.lambda = 0.8
selfplay.own_openings = 0.5
selfplay.growth = 0.0
selfplay.random_lines = 0
selfplay.thinning = 0.35
search.temperature_until = 1.0
search.fpu = 0.2
search.fpu_base = "parent"
search.margin_share = 0.15
search.halfway_lead = 4.0
search.value_weight = 10.0
search.target_weight = 10.0
search.sims_a_leaf = 12
search.gumbel = 0
search.gumbel_noise = 1.0
search.gumbel_visits = 50.0
search.gumbel_scale = 0.1
fit.optimiser = "muon"
fit.newest = 0.5
fit.augment = false
"#;

/// Those that a run's `config.toml` holds.
pub fn settings_in_file(path: &Path) -> Result<Settings> {
    let mut stored = Overrides::default();
    stored.add_file(path)?;
    complete(&stored, ADDED_SINCE_VERSION_1).with_context(|| path.display().to_string())
}

/// Those that a job or `run.json` holds.
pub fn settings_in_json(settings: &serde_json::Value) -> Result<Settings> {
    complete(&Overrides::from_json(settings)?, ADDED_SINCE_VERSION_1)
}

/// The self-play settings that a shard's checksum covers. Stored shards were stamped before some of them existed.
pub fn selfplay_as_stamped(settings: &Settings) -> serde_json::Value {
    let mut stamped = serde_json::Map::new();

    for (section, values) in [("selfplay", json!(settings.selfplay)), ("search", json!(settings.search))] {
        for (key, value) in values.as_object().into_iter().flatten() {
            if !ADDED_SINCE_VERSION_1.lines().any(|row| row == format!("{section}.{key} = {value}")) {
                stamped.insert(key.clone(), value.clone());
            }
        }
    }
    stamped.into()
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

        let error = settings_in_file(&path).unwrap_err();
        assert_eq!(error.root_cause().to_string(), "it lacks `selfplay.pace`");
    }
}
