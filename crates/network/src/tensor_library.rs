//! What dotzero asks of libtorch. Through this trait, a program that never calls it need not load it.

use anyhow::Result;

use crate::{Backend, Checkpoint, Device, ForwardPass, Learner, Model};

pub trait TensorLibrary: Sync {
    fn version(&self) -> String;

    /// Facts about the library and the devices, each with its name.
    fn describe(&self) -> Vec<(&'static str, String)>;

    /// Fails, with the reason, if the device is not there.
    fn find(&self, device: Device) -> Result<Backend>;

    /// Puts a copy of a model on a device, for one thread.
    fn forward_pass(&self, model: &Model, backend: Backend) -> Result<Box<dyn ForwardPass>>;

    fn learner(&self, checkpoint: Checkpoint, backend: Backend) -> Result<Box<dyn Learner>>;
}
