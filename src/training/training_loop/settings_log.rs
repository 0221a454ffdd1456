//! Stores a run's settings, and logs how they differ from those last used, by a flag or by an edit of the file.

use std::fs;

use anyhow::{Context, Result};
use dotzero_core::message::Message;
use serde_json::{Value, json};

use super::Trainer;
use crate::base::files;
use crate::dataset::RowWriter;
use crate::training::Settings;
use crate::training::run_folder::{CHANGES, CONFIG, VALIDATION, is_missing_or_cut_short};
use crate::training::settings::{Change, defaults_for};

impl Trainer<'_> {
    /// `stored` are the settings that the folder had when it was opened.
    pub(super) fn record_settings(&mut self, stored: Option<Settings>) -> Result<()> {
        let config = self.folder.file(CONFIG);
        let last_used = self.folder.state.last_settings();

        let is_damaged = match &last_used {
            Some(settings) => is_missing_or_cut_short(&config, settings)?,
            None => false,
        };
        if is_damaged {
            self.folder.set_aside(&config)?;
            self.progress.remark(format!(
                "{} was missing or cut short, and is written again from the settings last used.",
                config.display()
            ));
        }
        if self.folder.had_lost_state {
            self.progress.remark(
                Message::from(
                    "run.json was missing or damaged, and is made anew. It held the run's limits: give ",
                )
                .field("time")
                .then(" or ")
                .field("generations")
                .then(" again."),
            );
        }

        let log = self.folder.salvage_log(CHANGES, self.progress)?;
        if let Some(before) = last_used.as_ref().or(stored.as_ref())
            && *before != self.settings
        {
            self.log_changes(before, log)?;
        }

        if is_damaged || stored.as_ref() != Some(&self.settings) {
            files::write(&config, self.settings.to_toml(true))?;
        }
        self.folder.state.settings = serde_json::to_value(&self.settings)?;
        self.folder.save_state()
    }

    fn log_changes(&self, before: &Settings, mut log: Vec<Value>) -> Result<()> {
        let generation = self.generation() + 1;
        for Change { key, from, to } in before.changes_to(&self.settings) {
            self.progress.remark(format!("{key} changes from {from} to {to}."));
            log.push(json!({"generation": generation, "setting": key, "from": from, "to": to}));
        }

        self.remove_outdated_test_positions(before)?;
        self.remark_if_games_stay(before);
        RowWriter::save(&self.folder.file(CHANGES), &log)
    }

    fn remove_outdated_test_positions(&self, before: &Settings) -> Result<()> {
        let path = self.folder.file(VALIDATION);
        let are_outdated = before.boards != self.settings.boards
            || before.evaluate.positions != self.settings.evaluate.positions;

        if are_outdated && files::exists(&path)? {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
            self.progress.remark(
                "The test positions are drawn again, so the accuracy from here on is not comparable with that \
                 before.",
            );
        }
        Ok(())
    }

    /// A number of games that the user chose does not follow the boards, as the default does.
    fn remark_if_games_stay(&self, before: &Settings) {
        let games = self.settings.selfplay.games;
        let old_default = defaults_for(before).selfplay.games;
        let new_default = defaults_for(&self.settings).selfplay.games;

        if old_default != new_default && games == before.selfplay.games && games != new_default {
            self.progress.remark(format!(
                "selfplay.games stays at {games}, where a new run like this would have {new_default}."
            ));
        }
    }
}
