//! Runs and fits dotzero's network with libtorch, on a CPU or a GPU. No other crate uses tch.
//!
//! Start reading at `forward`, and then `loss`.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

mod backward;
mod device;
mod forward;
mod gradients;
mod inference;
mod learner;
mod libtorch;
mod loss;
mod optimiser;
mod scatter_add;
mod targets;
mod tensors;
mod version;

#[cfg(test)]
mod tests;

use anyhow::Result;
use dotzero_network::cpu::{CpuLearner, Kernel};
use dotzero_network::{Backend, Checkpoint, Device, ForwardPass, Learner, Model, TensorLibrary};

type TchResult<T> = Result<T, tch::TchError>;

pub struct Libtorch;

impl TensorLibrary for Libtorch {
    fn version(&self) -> String {
        libtorch::libtorch_version()
    }

    fn describe(&self) -> Vec<(&'static str, String)> {
        device::describe_libtorch()
    }

    fn find(&self, device: Device) -> Result<Backend> {
        device::find(device)
    }

    fn forward_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn ForwardPass>> {
        Ok(Box::new(inference::TorchForwardPass::new(model, backend)?))
    }

    fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>> {
        if backend.for_fitting() == Backend::CPU_IN_F32 {
            libtorch::keep_freed_memory();
            return Ok(Box::new(CpuLearner::new(checkpoint, Kernel::chosen()?)));
        }
        Ok(Box::new(learner::TorchLearner::new(checkpoint, backend)?))
    }
}
