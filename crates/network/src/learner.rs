//! The seam for fitting. The training loop holds a learner, and names no tensor.

use anyhow::Result;
use dotzero_core::stop::ShouldStop;

use crate::{Checkpoint, Examples, FitSettings, Model, TrainingRecord};

pub const DIVERGED: &str =
    "fitting diverged: the loss or the weights are no longer finite (NaN); lower fit.rate";

/// The two losses that are reported, as means over rows. Cross-entropies are in nats.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeanLosses {
    pub policy: f64,
    /// For a network that has a value head in place of a margin head, the squared error of that.
    pub margin: f64,
}

/// A network that is being fitted.
pub trait Learner: Send {
    fn training(&self) -> &TrainingRecord;

    fn training_mut(&mut self) -> &mut TrainingRecord;

    /// The model to publish: the average of recent weights.
    fn model(&self) -> Result<Model>;

    fn checkpoint(&self) -> Result<Checkpoint>;

    /// Takes a step for each batch, which is a list of indices into `examples`, and returns the mean losses.
    ///
    /// It ends early, without an error, once `stop` says so.
    fn fit(
        &mut self,
        examples: &dyn Examples,
        batches: &mut dyn Iterator<Item = Vec<usize>>,
        settings: &FitSettings,
        threads: usize,
        stop: &dyn ShouldStop,
    ) -> Result<MeanLosses>;

    /// The mean losses of the published model on all of `examples`.
    fn losses(&self, examples: &dyn Examples, stop: &dyn ShouldStop) -> Result<MeanLosses>;
}
