//! Networks on this machine: finding its GPUs, and models' files.

mod cuda_driver;
mod devices;
mod files;
mod no_gpu;

#[cfg(test)]
mod tests;

pub use self::devices::{describe_devices, find_backend, may_be_gpu, multiprocessors};
pub use self::files::{
    built_in_model, load_checkpoint, load_model, locate_model, models_of_run, needs_libtorch,
};
pub use self::no_gpu::{has_card, why_no_gpu};
