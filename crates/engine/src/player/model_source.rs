//! What judges positions for `mcts` and `net`.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dotzero_core::search::EvaluatorFactory;
use dotzero_network::Network;
use serde::Deserialize;

#[derive(Clone, Deserialize)]
#[serde(from = "PathBuf")]
pub enum ModelSource {
    /// A model file, or a run folder for its newest model.
    Path(PathBuf),
    /// `path` is where it came from, or `None` for the built-in one.
    Loaded { network: Network, path: Option<PathBuf> },
    /// The user's own, such as a function in Python.
    Evaluators(Arc<dyn EvaluatorFactory>),
}

impl ModelSource {
    pub fn path(&self) -> Option<&Path> {
        match self {
            ModelSource::Path(path) => Some(path),
            ModelSource::Loaded { path, .. } => path.as_deref(),
            ModelSource::Evaluators(_) => None,
        }
    }
}

impl From<PathBuf> for ModelSource {
    fn from(path: PathBuf) -> ModelSource {
        ModelSource::Path(path)
    }
}

impl fmt::Debug for ModelSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path().fmt(f)
    }
}
