//! A model of any architecture, and its checkpoint: everything that fitting needs to go on as if it had never stopped.

use anyhow::{Result, bail, ensure};
use dotzero_core::version::OtherVersion;

use crate::encoding::FeatureVersion;
use crate::header::{CHECKPOINT, CheckpointHeader, Header, MODEL};
use crate::tensor_file::{self, TensorFile};
use crate::{
    Architecture, Array, GraphCheckpoint, GraphModel, NamedTensors, NetworkShape, TrainingRecord, Weights,
    planes, weights,
};

// What comes before a tensor's name in a checkpoint.
const PUBLISHED: &str = "model.";
const STATE: &str = "state.";

#[derive(Clone, PartialEq)]
pub struct Model {
    pub shape: NetworkShape,
    pub training: TrainingRecord,
    pub weights: ModelWeights,
}

#[derive(Clone, PartialEq)]
pub enum ModelWeights {
    Graph(FeatureVersion, Box<Weights<Array>>),
    /// Only the network's own code knows what they mean.
    Named(NamedTensors),
}

impl From<GraphModel> for Model {
    fn from(GraphModel { shape, feature_version, training, weights }: GraphModel) -> Model {
        Model { shape, training, weights: ModelWeights::Graph(feature_version, Box::new(weights)) }
    }
}

impl Model {
    /// A copy, for what only the graph network can do.
    pub fn graph(&self) -> Result<GraphModel> {
        let ModelWeights::Graph(feature_version, weights) = self.weights.clone() else {
            bail!("this is only for dotzero's graph network, and the model has another architecture");
        };
        Ok(GraphModel {
            shape: self.shape,
            feature_version,
            training: self.training.clone(),
            weights: *weights,
        })
    }

    pub fn tensors(&self) -> NamedTensors {
        match &self.weights {
            ModelWeights::Graph(_, weights) => tensor_file::named("", weights).into_iter().collect(),
            ModelWeights::Named(tensors) => tensors.clone(),
        }
    }

    /// Whether its games considered only the candidates, if it records that.
    pub fn was_trained_on_candidates(&self) -> Option<bool> {
        self.training.settings.as_ref()?["selfplay"]["reduce"].as_bool()
    }

    /// Tells models' weights apart.
    pub fn checksum(&self) -> u32 {
        match &self.weights {
            ModelWeights::Graph(_, arrays) => weights::checksum(arrays.iter()),
            ModelWeights::Named(tensors) => checksum(tensors),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        let file = TensorFile::open(bytes, MODEL)?;
        match file.architecture()? {
            Architecture::Graph => Ok(GraphModel::from_bytes(bytes)?.into()),
            _ => Model::named(file.header()?, file.all()),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        tensor_file::to_bytes(&self.header(MODEL), self.tensors())
    }

    /// For the graph network's tensors by name, as another library holds them.
    pub fn to_bytes_with_features(&self, version: u32) -> Result<Vec<u8>> {
        tensor_file::to_bytes(&Header::new(MODEL, version, self.shape, &self.training), self.tensors())
    }

    fn named(
        Header { features_version, network, training, .. }: Header,
        tensors: NamedTensors,
    ) -> Result<Model> {
        ensure!(
            features_version <= planes::VERSION,
            OtherVersion::Newer(format!("its planes are version {features_version}"))
        );
        network.check()?;
        Ok(Model { shape: network, training, weights: ModelWeights::Named(tensors) })
    }

    fn header(&self, format: &str) -> Header {
        let features_version = match self.weights {
            ModelWeights::Graph(version, _) => version.number(),
            ModelWeights::Named(_) => planes::VERSION,
        };
        Header::new(format, features_version, self.shape, &self.training)
    }
}

pub enum Checkpoint {
    Graph(Box<GraphCheckpoint>),
    Autograd(Box<AutogradCheckpoint>),
}

pub struct AutogradCheckpoint {
    /// The model to publish, whose weights are the average of recent ones.
    pub model: Model,
    /// The latest weights and the optimiser's. It is empty before the first step.
    pub state: NamedTensors,
    pub steps: u64,
}

impl From<GraphCheckpoint> for Checkpoint {
    fn from(checkpoint: GraphCheckpoint) -> Checkpoint {
        Checkpoint::Graph(Box::new(checkpoint))
    }
}

impl From<AutogradCheckpoint> for Checkpoint {
    fn from(checkpoint: AutogradCheckpoint) -> Checkpoint {
        Checkpoint::Autograd(Box::new(checkpoint))
    }
}

impl Checkpoint {
    /// Before the first step.
    pub fn starting_from(model: Model) -> Checkpoint {
        match model.graph() {
            Ok(graph) => GraphCheckpoint::starting_from(graph).into(),
            Err(_) => AutogradCheckpoint { model, state: NamedTensors::new(), steps: 0 }.into(),
        }
    }

    pub fn shape(&self) -> NetworkShape {
        match self {
            Checkpoint::Graph(checkpoint) => checkpoint.model.shape,
            Checkpoint::Autograd(checkpoint) => checkpoint.model.shape,
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Checkpoint> {
        let file = TensorFile::open(bytes, CHECKPOINT)?;
        if file.architecture()? == Architecture::Graph {
            return Ok(GraphCheckpoint::from_bytes(bytes)?.into());
        }

        let header: CheckpointHeader = file.header()?;
        let tensors = file.all();
        ensure!(checksum(&tensors) == header.checksum, "its checksum is wrong");

        let model = Model::named(header.model, under(PUBLISHED, &tensors))?;
        Ok(AutogradCheckpoint { model, state: under(STATE, &tensors), steps: header.steps }.into())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let AutogradCheckpoint { model, state, steps } = match self {
            Checkpoint::Graph(checkpoint) => return checkpoint.to_bytes(),
            Checkpoint::Autograd(checkpoint) => &**checkpoint,
        };

        let tensors = prefixed(PUBLISHED, model.tensors()).chain(prefixed(STATE, state.clone())).collect();
        let header =
            CheckpointHeader { model: model.header(CHECKPOINT), steps: *steps, checksum: checksum(&tensors) };
        tensor_file::to_bytes(&header, tensors)
    }
}

fn checksum(tensors: &NamedTensors) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    for (name, tensor) in tensors {
        hasher.update(name.as_bytes());
        hasher.update(&tensor.bytes);
    }
    hasher.finalize()
}

fn prefixed(prefix: &str, tensors: NamedTensors) -> impl Iterator<Item = (String, tensor_file::RawTensor)> {
    tensors.into_iter().map(move |(name, tensor)| (format!("{prefix}{name}"), tensor))
}

fn under(prefix: &str, tensors: &NamedTensors) -> NamedTensors {
    tensors
        .iter()
        .filter_map(|(name, tensor)| Some((name.strip_prefix(prefix)?.into(), tensor.clone())))
        .collect()
}
