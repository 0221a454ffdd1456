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

#[cfg(test)]
mod tests;

pub use device::{Backend, Device, Precision, describe_libtorch};
pub use learner::Learner;
pub use libtorch::libtorch_version;
pub use loss::MeanLosses;

type TchResult<T> = Result<T, tch::TchError>;
