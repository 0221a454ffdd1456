//! What dotzero's graph network is, whoever runs it: its input, its weights, its targets and its files.
//!
//! Nothing here needs libtorch. A back end reads a [`Model`]'s [`Weights`] and implements [`ForwardPass`], and
//! [`NetworkEvaluator`] makes that an evaluator for the search.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

pub mod encoding;

mod checkpoint;
mod evaluator;
mod example;
mod fit_settings;
mod growth;
mod model;
mod shape;
mod targets;
mod tensor_file;
mod weights;

pub use checkpoint::Checkpoint;
pub use evaluator::{ForwardPass, Logits, NetworkEvaluator};
pub use example::{Example, Examples, LineLabels};
pub use fit_settings::FitSettings;
pub use model::{Model, TrainingRecord};
pub use shape::{NetworkShape, OPTION_OUTPUTS, TensorSpec};
pub use targets::{OptionTarget, PositionTarget, TrainingBatch};
pub use weights::{Array, Weights};
