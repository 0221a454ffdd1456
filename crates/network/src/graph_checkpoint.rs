//! A checkpoint of our graph network.

use anyhow::{Result, ensure};

use crate::header::{CHECKPOINT, CheckpointHeader};
use crate::tensor_file::{self, TensorFile};
use crate::weights::checksum;
use crate::{Array, GraphModel, Weights};

// What comes before a tensor's name.
const LATEST: &str = "weights.";
const AVERAGE: &str = "average.";
const MOMENTUM: &str = "momentum.";
const VARIANCE: &str = "variance.";

#[derive(Clone, PartialEq)]
pub struct GraphCheckpoint {
    /// The model to publish, whose weights are the average of recent ones.
    pub model: GraphModel,
    /// The weights after the last step.
    pub latest: Weights<Array>,
    pub momentum: Weights<Array>,
    pub variance: Weights<Array>,
    pub steps: u64,
}

impl GraphCheckpoint {
    /// Before the first step.
    pub fn starting_from(model: GraphModel) -> GraphCheckpoint {
        let zeros = model.weights.each_ref().map(|array| Array::zeros(&array.shape));
        GraphCheckpoint {
            latest: model.weights.clone(),
            momentum: zeros.clone(),
            variance: zeros,
            steps: 0,
            model,
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<GraphCheckpoint> {
        let file = TensorFile::open(bytes, CHECKPOINT)?;
        let header: CheckpointHeader = file.header()?;
        let model = GraphModel::read(&file, header.model, AVERAGE)?;

        let checkpoint = GraphCheckpoint {
            latest: file.weights(LATEST, model.tensors())?,
            momentum: file.weights(MOMENTUM, model.tensors())?,
            variance: file.weights(VARIANCE, model.tensors())?,
            steps: header.steps,
            model,
        };
        ensure!(checkpoint.checksum() == header.checksum, "its checksum is wrong");
        Ok(checkpoint)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let header = CheckpointHeader {
            model: self.model.header(CHECKPOINT),
            steps: self.steps,
            checksum: self.checksum(),
        };
        tensor_file::to_bytes(
            &header,
            self.groups().into_iter().flat_map(|(prefix, weights)| tensor_file::named(prefix, weights)),
        )
    }

    fn groups(&self) -> [(&str, &Weights<Array>); 4] {
        [
            (LATEST, &self.latest),
            (AVERAGE, &self.model.weights),
            (MOMENTUM, &self.momentum),
            (VARIANCE, &self.variance),
        ]
    }

    fn checksum(&self) -> u32 {
        checksum(self.groups().into_iter().flat_map(|(_, weights)| weights.iter()))
    }
}
