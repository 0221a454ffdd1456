//! The `[fit]` section of a run's settings.

use anyhow::Result;
use dotzero_core::words::within;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct FitSettings {
    pub optimiser: Optimiser,
    /// Rows a step.
    pub batch: usize,
    /// The learning rate.
    pub rate: f64,
    /// Weight decay.
    pub decay: f64,
    /// A model is the average of the weights over about this many steps.
    pub average: u32,
    /// The most rows in the replay buffer.
    pub window: usize,
    /// The share of all rows so far that batches are drawn from.
    pub newest: f64,
    /// Whether each row is mirrored or turned at random.
    pub augment: bool,
    /// How often a row is fitted, on average.
    pub reuse: f64,
    /// The rows that batches must be drawn from before the learning rate is in full.
    pub warm_up: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimiser {
    /// For the hidden matrices, with AdamW for the rest.
    Muon,
    Adamw,
    /// With momentum.
    Sgd,
}

impl FitSettings {
    pub fn check(&self) -> Result<()> {
        within("fit.batch", self.batch, 1..=65_536)?;
        within("fit.rate", self.rate, 1e-9..=1e9)?;
        within("fit.decay", self.decay, 0.0..=10.0)?;
        within("fit.average", self.average, 1..=1_000_000)?;
        within("fit.window", self.window, 1..=1_000_000_000)?;
        within("fit.newest", self.newest, 0.0..=1.0)?;
        within("fit.reuse", self.reuse, 0.001..=1000.0)?;
        within("fit.warm_up", self.warm_up, 0..=1_000_000_000)?;
        Ok(())
    }

    /// For batches that are drawn from so many rows. At its full rate, a trained model would learn a few rows by
    /// heart, and forget what it had learned from many.
    pub fn warming_up(self, rows: usize) -> FitSettings {
        let needed = self.warm_up.min(self.window);
        let share = if rows < needed { rows as f64 / needed as f64 } else { 1.0 };
        FitSettings { rate: self.rate * share, ..self }
    }
}
