//! What a network is, whoever runs it: its input, its weights, its targets and its files.
//!
//! Most of this is for dotzero's own graph network. Any other is an [`AutogradNetwork`], and may read [`planes`].
//!
//! Nothing here needs libtorch. A back end reads a [`GraphModel`]'s [`Weights`] and implements [`ForwardPass`], and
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
pub mod planes;

mod architectures;
mod backend;
mod evaluator;
mod example;
mod fit_settings;
mod graph_checkpoint;
mod graph_model;
mod growth;
mod header;
mod learner;
mod model;
mod network;
mod shape;
mod targets;
mod tensor_file;
mod tensor_library;
mod weights;

pub use architectures::{Architectures, AutogradNetwork};
pub use backend::{Backend, Device, Precision};
pub use evaluator::{ForwardPass, Logits, NetworkEvaluator};
pub use example::{Example, Examples, LineLabels};
pub use fit_settings::{FitSettings, Optimiser};
pub use graph_checkpoint::GraphCheckpoint;
pub use graph_model::GraphModel;
pub use header::TrainingRecord;
pub use learner::{DIVERGED, Learner, MeanLosses};
pub use model::{AutogradCheckpoint, Checkpoint, Model, ModelWeights};
pub use network::Network;
pub use safetensors::Dtype;
pub use shape::{Architecture, NetworkShape, OPTION_OUTPUTS, TensorRole, TensorSpec};
pub use targets::{ExactTarget, OptionTarget, PositionTarget, TrainingBatch};
pub use tensor_file::{NamedTensors, RawTensor};
pub use tensor_library::{
    TensorLibrary, explain_no_libtorch, libtorch_for, loaded_libtorch, provide_libtorch, why_no_libtorch,
};
pub use weights::{Array, Weights};
