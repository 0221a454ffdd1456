//! A checkpoint: everything that fitting needs to go on as if it had never stopped.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::tensor_file::{self, TensorFile};
use crate::weights::checksum;
use crate::{Array, Model, Weights, model};

const FORMAT: &str = "checkpoint";
const VERSION: u64 = 1;

// What comes before a tensor's name.
const LATEST: &str = "weights.";
const AVERAGE: &str = "average.";
const MOMENTUM: &str = "momentum.";
const VARIANCE: &str = "variance.";

#[derive(Clone, PartialEq)]
pub struct Checkpoint {
    /// The model to publish, whose weights are the average of recent ones.
    pub model: Model,
    /// The weights after the last step.
    pub latest: Weights<Array>,
    pub momentum: Weights<Array>,
    pub variance: Weights<Array>,
    pub steps: u64,
}

#[derive(Deserialize, Serialize)]
struct Header {
    #[serde(flatten)]
    model: model::Header,
    steps: u64,
    /// Of the tensors, since damage to them would otherwise go unseen.
    checksum: u32,
}

impl Checkpoint {
    /// Before the first step.
    pub fn starting_from(model: Model) -> Checkpoint {
        let zeros = model.weights.each_ref().map(|array| Array::zeros(&array.shape));
        Checkpoint {
            latest: model.weights.clone(),
            momentum: zeros.clone(),
            variance: zeros,
            steps: 0,
            model,
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Checkpoint> {
        let file = TensorFile::open(bytes, FORMAT, VERSION)?;
        let header: Header = file.header()?;
        let model = Model::read(&file, header.model, AVERAGE)?;

        let checkpoint = Checkpoint {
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
        let header = Header {
            model: self.model.header(FORMAT, VERSION),
            steps: self.steps,
            checksum: self.checksum(),
        };
        tensor_file::to_bytes(&header, &self.groups())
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
