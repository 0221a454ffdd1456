//! Runs and fits dotzero's network with libtorch, on a GPU or a CPU. No other crate uses tch.
//!
//! Start reading at `forward`, and then `gradients`. A GPU does most operations sooner than the host can launch
//! them, so the code is written to have few.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

mod backward;
mod beyond_tch;
mod cuda_driver;
mod device;
mod flat_weights;
mod forward;
mod gradients;
mod inference;
mod learner;
mod libtorch;
mod loss_gradient;
mod no_gpu;
mod normalise;
mod optimiser;
mod scatter_add;
mod targets;
mod tensors;
mod transfer;
mod version;

#[cfg(test)]
mod tests;

use anyhow::Result;
use dotzero_network::cpu::{CpuLearner, Kernel};
use dotzero_network::device::DevicePass;
use dotzero_network::{
    Backend, Checkpoint, Device, ForwardPass, Learner, Model, NoGpu, Precision, TensorLibrary,
};

use self::inference::TorchPass;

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

    fn why_no_gpu(&self) -> Option<NoGpu> {
        (!tch::Cuda::is_available()).then(no_gpu::diagnose)
    }

    fn forward_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn ForwardPass>> {
        Ok(Box::new(TorchPass::new(model, backend)?))
    }

    fn device_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn DevicePass>> {
        beyond_tch::use_inference_stream(device::device_of(backend));
        Ok(Box::new(TorchPass::new(model, backend)?))
    }

    fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>> {
        if backend.is_cpu() {
            libtorch::keep_freed_memory();
            let kernel = Kernel::chosen()?;
            let kernel = if backend.precision() == Precision::F32 { kernel } else { kernel.in_bf16() };
            return Ok(Box::new(CpuLearner::new(checkpoint, kernel)));
        }
        Ok(Box::new(learner::TorchLearner::new(checkpoint, backend)?))
    }
}
