//! Joins a model to the back end that runs it, and finds models' files. Only this module names a back end.

mod files;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluator, EvaluatorFactory};
use dotzero_network::{ForwardPass, Model, NetworkEvaluator};
pub use dotzero_torch::{
    Backend, Device, Learner, MeanLosses, Precision, describe_libtorch, libtorch_version,
};

pub use self::files::{built_in_model, load_checkpoint, load_model, locate_model};

/// A model, and where it runs.
#[derive(Clone)]
pub struct Network {
    pub model: Arc<Model>,
    pub backend: Backend,
}

impl Network {
    pub fn new(model: impl Into<Arc<Model>>, backend: Backend) -> Network {
        Network { model: model.into(), backend }
    }

    /// The bare network, for one thread.
    pub fn forward_pass(&self) -> Result<Box<dyn ForwardPass>> {
        self.backend.forward_pass(&self.model)
    }

    /// For one thread.
    pub fn evaluator(&self) -> Result<NetworkEvaluator> {
        Ok(NetworkEvaluator(self.forward_pass()?))
    }
}

impl EvaluatorFactory for Network {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.evaluator()?))
    }

    fn wants_large_batches(&self) -> bool {
        !self.backend.is_cpu()
    }
}
