//! Runs and fits dotzero's network with libtorch, on a GPU or a CPU. No other crate uses tch.
//!
//! AlphaZero's own network is `resnet`, which `autograd` runs and fits.
//!
//! For our graph network, start reading at `forward`, and then `gradients`. A GPU does most operations sooner than the host can launch
//! them, so the code is written to have few.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

pub mod loss;

mod autograd;
mod backward;
mod beyond_tch;
mod device;
mod flat_weights;
mod forward;
mod gradients;
mod inference;
mod learner;
mod libtorch;
mod loss_gradient;
mod normalise;
mod optimiser;
mod resnet;
mod scatter_add;
mod targets;
mod tensors;
mod transfer;
mod version;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;
use dotzero_network::device::DevicePass;
use dotzero_network::{
    AutogradNetwork, Backend, ForwardPass, GraphCheckpoint, GraphModel, Learner, TensorLibrary,
};

use self::inference::TorchPass;

type TchResult<T> = Result<T, tch::TchError>;

pub struct Libtorch;

impl Libtorch {
    /// Fails if another libtorch has been loaded than the one that this was built for, as after an upgrade of PyTorch.
    pub fn check_version() -> Result<(), String> {
        let folder = libtorch::libtorch_folder();

        match version::version_in(&folder) {
            Some(found) if found != version::NEEDED => Err(version::mismatch(&folder, &found)),
            // A copy of the libraries alone does not say.
            _ => Ok(()),
        }
    }
}

impl TensorLibrary for Libtorch {
    fn version(&self) -> String {
        version::version_in(&libtorch::libtorch_folder()).unwrap_or("of unknown version".into())
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        let has_cuda = libtorch::loaded("/libtorch_cuda.so").is_some();
        vec![
            ("libtorch", self.version()),
            ("folder", libtorch::libtorch_folder().display().to_string()),
            ("cuda library", if has_cuda { "loaded" } else { "not loaded" }.into()),
        ]
    }

    fn cuda_version(&self) -> Option<i64> {
        tch::utils::has_cudart().then(tch::utils::version_cudart)
    }

    fn gpu_count(&self) -> usize {
        if tch::Cuda::is_available() { tch::Cuda::device_count() as usize } else { 0 }
    }

    fn try_gpu(&self, number: usize) -> Result<()> {
        let ones = tch::Tensor::f_ones([1], (tch::Kind::Float, tch::Device::Cuda(number)));
        let fetched = ones.and_then(|ones| ones.f_double_value(&[0]));
        fetched.map(drop).map_err(|error| libtorch::explain(&error, inference::IF_MEMORY_RUNS_OUT))
    }

    fn forward_pass(&self, model: &GraphModel, backend: Backend) -> Result<Box<dyn ForwardPass>> {
        Ok(Box::new(TorchPass::new(model, backend)?))
    }

    fn device_pass(&self, model: &GraphModel, backend: Backend) -> Result<Box<dyn DevicePass>> {
        beyond_tch::use_inference_stream(device::device_of(backend));
        Ok(Box::new(TorchPass::new(model, backend)?))
    }

    fn learner(&self, checkpoint: GraphCheckpoint, backend: Backend) -> Result<Box<dyn Learner>> {
        Ok(Box::new(learner::TorchLearner::new(checkpoint, backend)?))
    }

    fn resnet(&self) -> Arc<dyn AutogradNetwork> {
        Arc::new(autograd::Autograd(resnet::ResNet::boxed))
    }
}
