//! What dotzero asks of libtorch. Through this trait, a program that never calls it need not load it.

use std::sync::OnceLock;

use anyhow::{Context, Result};

use crate::device::DevicePass;
use crate::{Backend, Checkpoint, ForwardPass, Learner, Model};

pub trait TensorLibrary: Sync {
    fn version(&self) -> String;

    /// Facts about the library, each with its name.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// The CUDA that it was built for, as in 12040 for 12.4. `None` if it is for CPUs only.
    fn cuda_version(&self) -> Option<i64>;

    fn gpu_count(&self) -> usize;

    fn has_mps(&self) -> bool;

    /// Puts a copy of a model on a device, for one thread.
    fn forward_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn ForwardPass>>;

    /// The same for a device's own thread, which must be the one that calls this.
    fn device_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn DevicePass>>;

    /// For any back end but the CPU, which has a learner of its own.
    fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>>;
}

static LIBTORCH: OnceLock<&'static dyn TensorLibrary> = OnceLock::new();

/// Loading libtorch costs half a second and 440 MB, so no library links it. A program that does calls this.
pub fn provide_libtorch(libtorch: &'static dyn TensorLibrary) {
    _ = LIBTORCH.set(libtorch);
}

pub fn loaded_libtorch() -> Option<&'static dyn TensorLibrary> {
    LIBTORCH.get().copied()
}

pub(crate) fn libtorch() -> Result<&'static dyn TensorLibrary> {
    loaded_libtorch().context("a GPU needs libtorch")
}
