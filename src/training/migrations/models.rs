//! The settings of a model whose file does not record them, so that it can be trained on.

use anyhow::Result;
use dotzero_network::{FitSettings, Model};

use crate::training::settings::{Overrides, Settings, boards_of, defaults_for};

/// The default while each run drew its own. It was no choice, so it does not carry over.
const OLD_VALIDATION_POSITIONS: usize = 400;
/// What the built-in model of 0.1.0 was last trained with.
const FINISHED_MODELS_RECIPE: &str = include_str!("finished_model.toml");
/// A model that has been fitted to this many rows is about as far on as that one.
const ROWS_OF_A_FINISHED_MODEL: u64 = 30_000_000;
/// Up to this many, the default learning rate does no harm.
const ROWS_OF_A_YOUNG_MODEL: f64 = 1e6;

/// Gives `model` the settings of the run that it lies in, if it is that run's, or else those that its header suggests.
pub fn complete_record(model: &mut Model, enclosing_run: impl FnOnce() -> Option<Settings>) -> Result<()> {
    if model.training.settings.is_none() {
        let is_its_run = |run: &Settings| run.seed == model.training.seed && run.network == model.shape;
        let mut settings = enclosing_run().filter(is_its_run).map_or_else(|| inferred(model), Ok)?;
        if settings.evaluate.positions == OLD_VALIDATION_POSITIONS {
            settings.evaluate.positions = Settings::default().evaluate.positions;
        }
        model.training.settings = Some(settings.record());
    }

    if model.training.window_rows == 0 {
        // What a run with the default settings would have had.
        let FitSettings { window, reuse, .. } = Settings::default().fit;
        model.training.window_rows = window.min((model.training.rows_fitted as f64 / reuse / 2.0) as usize);
    }
    Ok(())
}

fn inferred(model: &Model) -> Result<Settings> {
    let training = &model.training;
    let asked =
        Settings { pure: training.method == "pure", boards: boards_of(model)?, ..Settings::default() };
    let mut settings = Settings { pure: asked.pure, ..defaults_for(&asked) };
    settings.selfplay.reduce = model.shape.features || !settings.pure;
    settings.selfplay.growth = 0.0;
    settings.fit.rate = gentle_rate(settings.fit.rate, training.rows_fitted);

    if training.rows_fitted >= ROWS_OF_A_FINISHED_MODEL {
        let mut recipe = Overrides::default();
        recipe.add_toml(FINISHED_MODELS_RECIPE)?;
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
    use dotzero_network::Architectures;

    use super::*;

    #[test]
    fn the_longer_an_older_model_was_trained_the_more_gently_it_goes_on() {
        let mut model =
            Architectures::default().untrained(Settings::default().network, &mut Rng::seeded(1)).unwrap();

        for (rows_fitted, rate) in [(0, 0.006), (900_000, 0.006), (7_000_000, 0.00086), (30_000_000, 0.00015)]
        {
            model.training.rows_fitted = rows_fitted;
            assert_eq!(inferred(&model).unwrap().fit.rate, rate);
        }
    }
}
