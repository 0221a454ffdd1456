//! What dotzero asks of libtorch. Through this trait, a program that never calls it need not load it.

use anyhow::Result;

use crate::device::DevicePass;
use crate::{Backend, Checkpoint, Device, ForwardPass, Learner, Model};

pub struct NoGpu {
    /// The cause, and the command that mends it.
    pub explanation: String,
    /// Whether this machine has a card that the user is likely to expect to be used.
    pub has_card: bool,
}

pub trait TensorLibrary: Sync {
    fn version(&self) -> String;

    /// Facts about the library and the devices, each with its name.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// Fails, with the reason, if the device is not there.
    fn find(&self, device: Device) -> Result<Backend>;

    /// `None` if CUDA can be used.
    fn why_no_gpu(&self) -> Option<NoGpu>;

    /// Puts a copy of a model on a device, for one thread.
    fn forward_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn ForwardPass>>;

    /// The same for a device's own thread, which must be the one that calls this.
    fn device_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn DevicePass>>;

    fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>>;
}
