//! libtorch, if this process has it. Loading it costs half a second and 440 MB, so the library never links it: a
//! program that does provides it here.

use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use dotzero_network::{Backend, Checkpoint, Device, Learner, NoGpu, TensorLibrary};

/// Files by which NVIDIA's driver shows on Linux, and under Windows' Linux.
const GPU_DRIVERS: [&str; 2] = ["/dev/nvidiactl", "/dev/dxg"];

const WHY_NOT_INSTALLED: &str = if cfg!(feature = "libtorch") {
    "the program that has it is missing; keep dotzero-libtorch beside dotzero, as installing does"
} else {
    "this dotzero was built without it; to get one with it, run scripts/install in a checkout of dotzero"
};

static LIBTORCH: OnceLock<&'static dyn TensorLibrary> = OnceLock::new();
static WHY_NO_LIBTORCH: OnceLock<String> = OnceLock::new();

/// For a program that is installed in another way than by cargo.
pub fn explain_no_libtorch(reason: impl Into<String>) {
    _ = WHY_NO_LIBTORCH.set(reason.into());
}

pub fn why_no_libtorch() -> &'static str {
    WHY_NO_LIBTORCH.get().map_or(WHY_NOT_INSTALLED, String::as_str)
}

pub fn provide_libtorch(libtorch: &'static dyn TensorLibrary) {
    _ = LIBTORCH.set(libtorch);
}

pub fn loaded_libtorch() -> Option<&'static dyn TensorLibrary> {
    #[cfg(all(test, feature = "libtorch"))]
    provide_libtorch(&dotzero_torch::Libtorch);

    LIBTORCH.get().copied()
}

/// `purpose` is what the error says needs it.
pub fn libtorch_for(purpose: &str) -> Result<&'static dyn TensorLibrary> {
    loaded_libtorch().with_context(|| format!("{purpose} needs libtorch, but {}", why_no_libtorch()))
}

/// Whether it takes libtorch to tell what this device stands for.
pub fn may_be_gpu(device: Device) -> bool {
    match device {
        Device::Cpu => false,
        Device::Auto => GPU_DRIVERS.iter().any(|driver| Path::new(driver).exists()),
        Device::Cuda(_) | Device::Mps | Device::CpuAsGpu => true,
    }
}

pub fn find_backend(device: Device) -> Result<Backend> {
    match device {
        Device::Cpu => Ok(Backend::CPU),
        Device::Auto if loaded_libtorch().is_none() => Ok(Backend::CPU),
        _ => libtorch_for("a GPU")?.find(device),
    }
}

/// `None` if there is one, or no libtorch to ask.
pub fn why_no_gpu() -> Option<NoGpu> {
    loaded_libtorch()?.why_no_gpu()
}

pub fn new_learner(checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>> {
    libtorch_for("fitting")?.learner(checkpoint, backend)
}
