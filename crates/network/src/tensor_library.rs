//! What dotzero asks of libtorch. Through this trait, a program that never calls it need not load it.

use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};

use crate::device::DevicePass;
use crate::{AutogradNetwork, Backend, ForwardPass, GraphCheckpoint, GraphModel, Learner};

pub trait TensorLibrary: Sync {
    fn version(&self) -> String;

    /// Facts about the library, each with its name.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// The CUDA that it was built for, as in 12040 for 12.4. `None` if it is for CPUs only.
    fn cuda_version(&self) -> Option<i64>;

    fn gpu_count(&self) -> usize;

    /// Runs one kernel on a GPU. libtorch also counts cards that it has no code for.
    fn try_gpu(&self, number: usize) -> Result<()>;

    /// Puts a copy of a model on a device, for one thread.
    fn forward_pass(&self, model: &GraphModel, backend: Backend) -> Result<Box<dyn ForwardPass>>;

    /// The same for a device's own thread, which must be the one that calls this.
    fn device_pass(&self, model: &GraphModel, backend: Backend) -> Result<Box<dyn DevicePass>>;

    /// For any back end but the CPU, which has a learner of its own.
    fn learner(&self, checkpoint: GraphCheckpoint, backend: Backend) -> Result<Box<dyn Learner>>;

    fn resnet(&self) -> Arc<dyn AutogradNetwork>;
}

static LIBTORCH: OnceLock<&'static dyn TensorLibrary> = OnceLock::new();

/// Loading libtorch costs half a second and 440 MB, so no library links it. A program that does calls this.
pub fn provide_libtorch(libtorch: &'static dyn TensorLibrary) {
    _ = LIBTORCH.set(libtorch);
}

pub fn loaded_libtorch() -> Option<&'static dyn TensorLibrary> {
    LIBTORCH.get().copied()
}

static WHY_NO_LIBTORCH: OnceLock<String> = OnceLock::new();

/// For a program that has not provided it: why not, and what mends that. The first call counts.
pub fn explain_no_libtorch(reason: impl Into<String>) {
    _ = WHY_NO_LIBTORCH.set(reason.into());
}

pub fn why_no_libtorch() -> &'static str {
    WHY_NO_LIBTORCH.get().map_or("only the command `dotzero` loads it, so use that", String::as_str)
}

/// `purpose` is what the error says needs it.
pub fn libtorch_for(purpose: &str) -> Result<&'static dyn TensorLibrary> {
    loaded_libtorch().with_context(|| format!("{purpose} needs libtorch, but {}", why_no_libtorch()))
}
