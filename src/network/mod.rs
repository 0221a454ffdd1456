//! The graph network: its inputs, its weights and their files, and fitting. The only user of libtorch.

mod backward;
mod batch;
mod device;
mod evaluator;
mod features;
mod forward;
mod growth;
mod layout;
mod learner;
mod loss;
mod model;
mod optimiser;
mod sums;
mod targets;
mod tensor_file;

#[cfg(test)]
mod pinned;
#[cfg(test)]
mod tests;

pub use batch::Batch;
pub use device::{Backend, Device, Precision, describe_libtorch, libtorch_version};
pub use evaluator::NetworkEvaluator;
pub use learner::{Checkpoint, FitSettings, Learner};
pub use loss::Losses;
pub use model::{Model, Shape, Training};
pub use tensor_file::OtherVersion;
