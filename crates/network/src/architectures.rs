//! Finds the code that runs and fits a model, by its architecture.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use dotzero_core::rng::Rng;
use dotzero_core::search::EvaluatorFactory;

use crate::cpu::{CpuLearner, Kernel};
use crate::tensor_library::libtorch_for;
use crate::{
    Architecture, AutogradCheckpoint, Backend, Checkpoint, GraphModel, Learner, Model, ModelWeights,
    NamedTensors, NetworkShape, TrainingRecord,
};

/// A network that is only a forward pass, and is fitted by autograd.
pub trait AutogradNetwork: Send + Sync {
    /// Tells apart networks that the settings do not.
    fn identity(&self) -> Result<String> {
        Ok(String::new())
    }

    fn first_weights(&self, shape: NetworkShape, seed: u64) -> Result<NamedTensors>;

    fn evaluators(&self, model: &Model, backend: Backend) -> Result<Arc<dyn EvaluatorFactory>>;

    fn learner(&self, checkpoint: AutogradCheckpoint, backend: Backend) -> Result<Box<dyn Learner>>;
}

/// The default has dotzero's own.
#[derive(Clone, Default)]
pub struct Architectures {
    /// The user's, whose code no file holds.
    pub module: Option<Arc<dyn AutogradNetwork>>,
}

impl Architectures {
    pub fn untrained(&self, shape: NetworkShape, rng: &mut Rng) -> Result<Model> {
        if shape.is_graph() {
            return Ok(GraphModel::untrained(shape, rng).into());
        }
        let weights = ModelWeights::Named(self.autograd(shape)?.first_weights(shape, rng.seed())?);
        Ok(Model { shape, training: TrainingRecord::default(), weights })
    }

    pub fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>> {
        match checkpoint {
            Checkpoint::Graph(graph) if backend.is_cpu() => {
                Ok(Box::new(CpuLearner::new(*graph, Kernel::chosen()?, backend.precision())))
            }
            Checkpoint::Graph(graph) => libtorch_for("a GPU")?.learner(*graph, backend),
            Checkpoint::Autograd(other) => self.autograd(other.model.shape)?.learner(*other, backend),
        }
    }

    /// Fails if this process cannot run such a network.
    pub fn check(&self, shape: NetworkShape) -> Result<()> {
        if shape.is_graph() { Ok(()) } else { self.autograd(shape).map(drop) }
    }

    pub(crate) fn autograd(&self, shape: NetworkShape) -> Result<Arc<dyn AutogradNetwork>> {
        match shape.architecture {
            Architecture::Graph => bail!("the graph network is not fitted by autograd"),
            Architecture::Resnet => Ok(libtorch_for("the architecture `resnet`")?.resnet()),
            Architecture::Module => self.module.clone().context(
                "these are the weights of a PyTorch module, which need its code; in Python, give the module to `dotzero.train`, \
                 or load them with `dotzero.torch.load`",
            ),
        }
    }
}
