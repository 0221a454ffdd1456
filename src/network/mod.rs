//! Joins a model to the back end that runs it, and finds models' files. Only this module names a back end.

mod files;
mod libtorch;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Evaluator, EvaluatorFactory};
use dotzero_network::cpu::{CpuNetwork, Kernel, QuantisationError};
pub use dotzero_network::{Backend, Device, Learner, MeanLosses, Precision};
use dotzero_network::{ForwardPass, Model, NetworkEvaluator};

pub use self::files::{built_in_model, load_checkpoint, load_model, locate_model};
pub use self::libtorch::{
    WHY_NO_LIBTORCH, find_backend, libtorch_for, loaded_libtorch, may_be_gpu, new_learner, provide_libtorch,
};

/// A model, and where it runs.
#[derive(Clone)]
pub struct Network {
    pub model: Arc<Model>,
    pub backend: Backend,
    /// Absent where libtorch runs it: on a GPU, and in bf16.
    on_own_kernels: Option<CpuNetwork>,
    /// Why it runs in f32, if int8 was asked for.
    too_rough: Option<QuantisationError>,
}

impl Network {
    /// A model that quantises badly runs in f32 instead, and [`Network::remark`] says so.
    pub fn new(model: impl Into<Arc<Model>>, backend: Backend) -> Result<Network> {
        let network = Network::unchecked(model.into(), backend)?;
        let (Some(quantised), Precision::Int8) = (&network.on_own_kernels, backend.precision()) else {
            return Ok(network);
        };

        let exact = CpuNetwork::in_f32(&network.model, Kernel::chosen()?);
        let error = QuantisationError::probe(quantised, &exact)?;
        if error.is_tolerable() {
            return Ok(network);
        }
        Ok(Network {
            backend: Backend::CPU_IN_F32,
            on_own_kernels: Some(exact),
            too_rough: Some(error),
            ..network
        })
    }

    /// A test checks its quantisation, so that no command has to wait for that.
    pub fn built_in(backend: Backend) -> Result<Network> {
        Network::unchecked(built_in_model()?.into(), backend)
    }

    fn unchecked(model: Arc<Model>, backend: Backend) -> Result<Network> {
        let on_own_kernels = match (backend.device(), backend.precision()) {
            (Device::Cpu, Precision::Int8) => Some(CpuNetwork::in_int8(&model, Kernel::chosen()?)),
            (Device::Cpu, Precision::F32) => Some(CpuNetwork::in_f32(&model, Kernel::chosen()?)),
            _ => {
                libtorch_for("bf16")?;
                None
            }
        };
        Ok(Network { model, backend, on_own_kernels, too_rough: None })
    }

    /// What the user should know, if it does not run as was asked.
    pub fn remark(&self) -> Option<String> {
        let QuantisationError { priors, value } = self.too_rough?;
        Some(format!(
            "The model quantises badly, so it runs in f32, which is slower: int8 would move its priors by \
             {priors:.2} and its values by {value:.2}."
        ))
    }

    /// The bare network, for one thread.
    pub fn forward_pass(&self) -> Result<Box<dyn ForwardPass>> {
        match &self.on_own_kernels {
            Some(network) => Ok(network.forward_pass()),
            None => libtorch_for("bf16")?.forward_pass(&self.model, self.backend),
        }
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

    fn batch_size(&self) -> BatchSize {
        match self.on_own_kernels {
            Some(_) => BatchSize::Few,
            None if self.backend.is_cpu() => BatchSize::Dozens,
            None => BatchSize::Hundreds,
        }
    }
}
