//! Runs and fits any network that is written as one forward pass over planes. `resnet` is the example.

mod learner;
mod loaded;
mod optimiser;

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Evaluation, Evaluator, EvaluatorFactory};
use dotzero_network::{
    AutogradCheckpoint, AutogradNetwork, Backend, Learner, Model, NamedTensors, NetworkShape, planes,
};

use self::learner::AutogradLearner;
use self::loaded::{Build, Loaded, caught};
pub use self::loaded::{PlanesNetwork, Prediction};
use crate::libtorch::prepare_thread;
use crate::tensors::to_array;

pub struct Autograd(pub Build);

impl AutogradNetwork for Autograd {
    fn first_weights(&self, shape: NetworkShape, seed: u64) -> Result<NamedTensors> {
        tch::manual_seed(seed as i64);
        Loaded::random(self.0, shape, Backend::CPU_IN_F32)?.tensors()
    }

    fn evaluators(&self, model: &Model, backend: Backend) -> Result<Arc<dyn EvaluatorFactory>> {
        // A file that does not fit is refused now, and not in the middle of a game.
        Loaded::of(self.0, model, backend)?;
        Ok(Arc::new(Evaluators { build: self.0, model: model.clone(), backend }))
    }

    fn learner(&self, checkpoint: AutogradCheckpoint, backend: Backend) -> Result<Box<dyn Learner>> {
        Ok(Box::new(AutogradLearner::new(self.0, checkpoint, backend)?))
    }
}

/// Each thread gets a copy of the network.
struct Evaluators {
    build: Build,
    model: Model,
    backend: Backend,
}

impl EvaluatorFactory for Evaluators {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(Loaded::of(self.build, &self.model, self.backend)?))
    }

    fn batch_size(&self) -> BatchSize {
        if self.backend.is_cpu() { BatchSize::Dozens } else { BatchSize::Hundreds }
    }
}

impl Evaluator for Loaded {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        prepare_thread();

        planes::evaluate(positions, |planes| {
            let (logits, value) = caught(|| tch::no_grad(|| self.predict(&planes, false)))?;
            Ok((to_array(&logits)?.values, to_array(&value)?.values))
        })
    }
}
