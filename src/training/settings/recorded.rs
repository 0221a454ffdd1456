//! The settings that a model was last trained with, so that it can go on as it left off.

use anyhow::{Context, Result};
use dotzero_core::game::StartingBoard;
use dotzero_network::Model;

use super::{Overrides, Settings, defaults_for};

/// These belong to one run or one machine, and say nothing about how a model learns.
const NOT_RECORDED: [&str; 3] = ["seed", "precision", "keep"];

impl Settings {
    /// For a model's file.
    pub fn record(&self) -> serde_json::Value {
        let mut record = serde_json::json!(self);
        if let Some(settings) = record.as_object_mut() {
            settings.retain(|key, _| !NOT_RECORDED.contains(&key.as_str()));
        }
        record
    }

    /// Those that `model` records.
    pub(super) fn of_model(model: &Model) -> Result<Settings> {
        let mut settings = match &model.training.settings {
            Some(record) => Overrides::from_json(record)
                .and_then(|recorded| recorded.over(&Settings::default()))
                .context("the model's settings")?,
            None => defaults_for(&Settings::default()),
        };
        settings.network = model.shape;
        settings.fit.warm_up = model.training.window_rows;
        Ok(settings)
    }
}

/// `fit` adds to these, whatever the settings say.
pub fn boards_of(model: &Model) -> Result<Vec<StartingBoard>> {
    if model.training.boards.is_empty() {
        return Ok(Settings::default().boards);
    }
    model
        .training
        .boards
        .iter()
        .map(|board| board.parse())
        .collect::<Result<_>>()
        .context("the model's boards")
}
