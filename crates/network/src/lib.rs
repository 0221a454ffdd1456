//! What dotzero's graph network is, whoever runs it: its input, its weights, its targets and its files.
//!
//! Nothing here needs libtorch. A back end reads a [`Model`]'s [`Weights`] and implements [`ForwardPass`], and
//! [`NetworkEvaluator`] makes that an evaluator for the search. The back end for a CPU is here too, in [`cpu`].
//! A GPU is shared by all searching threads, as in [`device`].
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

#![deny(unsafe_code)]

pub mod cpu;
pub mod device;
pub mod encoding;
pub mod loss_terms;
pub mod optimiser_terms;

mod backend;
mod checkpoint;
mod evaluator;
mod example;
mod fit_settings;
mod growth;
mod learner;
mod model;
mod network;
mod shape;
mod targets;
mod tensor_file;
mod tensor_library;
mod weights;

pub use backend::{Backend, Device, Precision};
pub use checkpoint::Checkpoint;
pub use evaluator::{ForwardPass, Logits, NetworkEvaluator};
pub use example::{Example, Examples, LineLabels};
pub use fit_settings::FitSettings;
pub use learner::{DIVERGED, Learner, MeanLosses};
pub use model::{Model, TrainingRecord};
pub use network::{Network, new_learner};
pub use shape::{NetworkShape, OPTION_OUTPUTS, TensorRole, TensorSpec};
pub use targets::{ExactTarget, OptionTarget, PositionTarget, TrainingBatch};
pub use tensor_library::{TensorLibrary, loaded_libtorch, provide_libtorch};
pub use weights::{Array, Weights};
