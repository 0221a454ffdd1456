//! What comes before the training loop: the model to start from, and the settings.
//!
//! Nothing is written here, so whatever can be refused is refused before a folder is made.

use std::path::Path;

use anyhow::{Context, Result};
use dotzero_core::message::Message;
use dotzero_core::rng::Rng;
use dotzero_engine::host::Progress;
use dotzero_network::Model;
use dotzero_network::encoding::FeatureVersion;

use super::{Overrides, RunFolder, Settings, migrations};
use crate::network::{load_model, locate_model};

/// Loads a model with the settings that it was last trained with.
pub fn load_model_to_train(path: &Path) -> Result<Model> {
    let mut model = load_model(path)?;
    migrations::complete_record(&mut model, || settings_of_enclosing_run(path))?;
    Ok(model)
}

fn settings_of_enclosing_run(model: &Path) -> Option<Settings> {
    let file = locate_model(model).ok()?.canonicalize().ok()?;
    RunFolder::stored_settings(file.parent()?.parent()?).ok()?
}

/// What the files on disk give a run to start from.
pub struct StoredRun {
    stored: Option<Settings>,
    has_begun: bool,
    model: Option<Model>,
}

impl StoredRun {
    /// `run` need not exist yet. If it has weights of its own, the model in `from` is not read.
    pub fn read(run: Option<&Path>, from: Option<&Path>) -> Result<StoredRun> {
        let mut start = StoredRun { stored: None, has_begun: false, model: None };

        if let Some(run) = run {
            start.stored = RunFolder::stored_settings(run)?;
            start.has_begun = RunFolder::has_model(run)?;
        }
        if let Some(from) = from
            && !start.has_begun
        {
            start.model = Some(load_model_to_train(from)?);
        }
        Ok(start)
    }

    pub fn is_new_run_of_our_network(&self, overrides: &Overrides) -> Result<bool> {
        let shape = self.model.as_ref().map_or(Settings::default().network, |model| model.shape);
        Ok(self.stored.is_none() && overrides.shape_over(shape)?.is_graph())
    }

    /// Makes the model as wide and deep as `overrides` say, keeping what it has learned.
    pub fn grow(&mut self, overrides: &Overrides, progress: &dyn Progress) -> Result<()> {
        let Some(model) = &mut self.model else { return Ok(()) };

        let graph = model.graph().context("a network cannot be grown")?;
        let shape = overrides.shape_over(model.shape)?;
        if shape == model.shape && graph.feature_version == FeatureVersion::NEWEST {
            progress.remark(
                Message::about("grow")
                    .then(" has no effect without a larger network.width or network.layers."),
            );
        }

        let mut rng = Rng::seeded(model.checksum().into());
        *model = graph.grown(shape, &mut rng)?.into();
        Ok(())
    }

    /// `drawn_seed` is used only if neither the run nor `overrides` has one.
    pub fn plan(self, mut overrides: Overrides, drawn_seed: u64) -> Result<RunPlan> {
        let is_seed_drawn = self.stored.is_none() && !overrides.has("seed");
        if is_seed_drawn {
            overrides.set("seed", drawn_seed as i64)?;
        }

        let settings = overrides.resolve(self.stored.as_ref(), self.model.as_ref())?;
        Ok(RunPlan { settings, overrides, from: self.model, has_begun: self.has_begun, is_seed_drawn })
    }
}

/// A run that can be begun or resumed, with [`Trainer::open`](super::Trainer::open).
pub struct RunPlan {
    pub settings: Settings,
    /// Those given, and the seed if it was drawn.
    pub overrides: Overrides,
    /// The model that a new run starts from.
    pub from: Option<Model>,
    /// Whether the run already has weights.
    pub has_begun: bool,
    is_seed_drawn: bool,
}

impl RunPlan {
    /// Every setting as commented TOML, but for a seed that was only drawn.
    pub fn config(&self) -> String {
        self.settings.to_toml(!self.is_seed_drawn)
    }
}
