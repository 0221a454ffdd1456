//! The settings that a model was last trained with, so that it can go on as it left off.

use anyhow::{Context, Result};
use dotzero_core::game::StartingBoard;
use dotzero_network::{FitSettings, Model, TrainingRecord};

use super::{Overrides, Settings, defaults_for};

/// These belong to one run or one machine, and say nothing about how a model learns.
const NOT_RECORDED: [&str; 3] = ["seed", "precision", "keep"];

/// What the built-in model was last trained with.
const BUILT_IN_RECIPE: &str = include_str!("../../../models/default.toml");
/// A model that has been fitted to this many rows is about as far on as the built-in one.
const ROWS_OF_A_FINISHED_MODEL: u64 = 30_000_000;
/// Up to this many, the default learning rate does no harm.
const ROWS_OF_A_YOUNG_MODEL: f64 = 1e6;

impl Settings {
    /// For a model's file.
    pub fn record(&self) -> serde_json::Value {
        let mut record = serde_json::json!(self);
        if let Some(settings) = record.as_object_mut() {
            settings.retain(|key, _| !NOT_RECORDED.contains(&key.as_str()));
        }
        record
    }

    /// Those that `model` records, or for an older file those that its header suggests.
    pub(super) fn of_model(model: &Model) -> Result<Settings> {
        let mut settings = match &model.training.settings {
            Some(record) => Settings::from_record(record).context("the model's settings")?,
            None => inferred(model)?,
        };
        settings.network = model.shape;
        settings.fit.warm_up = window_rows(&model.training);
        Ok(settings)
    }
}

/// For an older file, what a run with the default settings would have had.
fn window_rows(training: &TrainingRecord) -> usize {
    let FitSettings { window, reuse, .. } = Settings::default().fit;
    let newer_half = (training.rows_fitted as f64 / reuse / 2.0) as usize;
    if training.window_rows > 0 { training.window_rows } else { newer_half.min(window) }
}

/// `fit` adds to these, whatever the settings say.
pub(super) fn boards_of(model: &Model) -> Result<Vec<StartingBoard>> {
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

fn inferred(model: &Model) -> Result<Settings> {
    let training = &model.training;
    let asked =
        Settings { pure: training.method == "pure", boards: boards_of(model)?, ..Settings::default() };
    let mut settings = Settings { pure: asked.pure, ..defaults_for(&asked) };
    settings.selfplay.reduce = model.shape.features || !settings.pure;
    settings.fit.rate = gentle_rate(settings.fit.rate, training.rows_fitted);

    if training.rows_fitted >= ROWS_OF_A_FINISHED_MODEL {
        let mut recipe = Overrides::default();
        recipe.add_toml(BUILT_IN_RECIPE)?;
        let recipe = recipe.over(&Settings::default())?;

        settings.fit = recipe.fit;
        if !settings.pure && settings.boards[0] == recipe.boards[0] {
            settings = Settings { boards: settings.boards, ..recipe };
        }
    }
    Ok(settings)
}

/// The more a model has learned, the less a new row should move it. It has two significant digits.
fn gentle_rate(rate: f64, rows_fitted: u64) -> f64 {
    let gentle = rate * (ROWS_OF_A_YOUNG_MODEL / rows_fitted as f64).min(1.0);
    format!("{gentle:.1e}").parse().unwrap_or(gentle)
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;

    use super::*;

    #[test]
    fn the_longer_an_older_model_was_trained_the_more_gently_it_goes_on() {
        let mut model = Model::untrained(Settings::default().network, &mut Rng::seeded(1));

        for (rows_fitted, rate) in [(0, 0.006), (900_000, 0.006), (7_000_000, 0.00086), (30_000_000, 0.00015)]
        {
            model.training.rows_fitted = rows_fitted;
            assert_eq!(Settings::of_model(&model).unwrap().fit.rate, rate);
        }
    }
}
