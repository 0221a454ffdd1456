//! What the files of models and of checkpoints say about the model.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::NetworkShape;

// The two formats. Both are in this version.
pub const MODEL: &str = "model";
pub const CHECKPOINT: &str = "checkpoint";
pub const VERSION: u64 = 1;

/// How a model was trained.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct TrainingRecord {
    /// `backward`, `pure` or `fit`; empty before any training.
    pub method: String,
    pub boards: Vec<String>,
    /// The generations behind it, over all runs. Backward training carries on from here.
    pub stage: u32,
    /// The rows that it was fitted to, counting repeats.
    pub rows_fitted: u64,
    pub seed: u64,
    /// The rows that its last batches were drawn from, or would have been but for a new start. Older files have 0.
    pub window_rows: usize,
    /// Those that it was last trained with, for a run that starts from it. Older files lack them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<serde_json::Value>,
}

#[derive(Deserialize, Serialize)]
pub struct Header {
    format: String,
    version: u64,
    /// Of the architecture's input.
    pub features_version: u32,
    #[serde(serialize_with = "as_released")]
    pub network: NetworkShape,
    pub training: TrainingRecord,
}

/// A network that earlier releases have is described as they describe it, so that they open its files too.
fn as_released<S: Serializer>(shape: &NetworkShape, out: S) -> Result<S::Ok, S::Error> {
    let NetworkShape { width, layers, features, gated, option_states, .. } = *shape;
    if shape.is_graph() && !gated && !option_states {
        json!({"width": width, "layers": layers, "features": features}).serialize(out)
    } else {
        shape.serialize(out)
    }
}

impl Header {
    pub fn new(
        format: &str,
        features_version: u32,
        network: NetworkShape,
        training: &TrainingRecord,
    ) -> Header {
        Header {
            format: format.into(),
            version: VERSION,
            features_version,
            network,
            training: training.clone(),
        }
    }
}

#[derive(Deserialize, Serialize)]
pub struct CheckpointHeader {
    #[serde(flatten)]
    pub model: Header,
    pub steps: u64,
    /// Of the tensors, since damage to them would otherwise go unseen.
    pub checksum: u32,
}
