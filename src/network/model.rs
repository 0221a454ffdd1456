//! A model: the network's shape and weights as plain numbers, and its file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::features;
use super::forward::OPTION_OUTPUTS;
use super::tensor_file::{self, OtherVersion, TensorFile};
use crate::base::files;
use crate::base::words::within;
use crate::search::MARGIN_BINS;
use crate::stats::Rng;

const FORMAT: &str = "model";
const VERSION: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Shape {
    /// The numbers that stand for a node.
    pub width: usize,
    pub layers: usize,
    /// Whether it is told about chains, regions and parities, or only the rules.
    pub features: bool,
}

/// One tensor of the network.
pub(super) struct Part {
    pub name: &'static str,
    pub shape: Vec<usize>,
    /// Of its first, random values.
    deviation: f32,
    /// Matrices between hidden layers are fitted with Muon, and the rest with AdamW.
    pub is_hidden: bool,
}

impl Shape {
    pub fn check(self) -> Result<()> {
        within("network.width", self.width, 2..=512)?;
        within("network.layers", self.layers, 1..=32).map(drop)
    }

    /// The tensors, in the order in which the forward pass uses them. Matrices are `[inputs, outputs]`.
    /// Those of the layers are stacked, so that the optimiser steps them all at once.
    pub(super) fn parts(self) -> Vec<Part> {
        let (width, inner, layers) = (self.width, 2 * self.width, self.layers);
        let other = |name, shape: &[usize], deviation| Part {
            name,
            shape: shape.into(),
            deviation,
            is_hidden: false,
        };
        let hidden = |name, shape: &[usize], gain: f32| Part {
            is_hidden: true,
            ..other(name, shape, gain / (shape[shape.len() - 2] as f32).sqrt())
        };
        vec![
            other("embed.node", &[features::NODE_FEATURES, width], 0.15),
            other("embed.option", &[features::OPTION_FEATURES, width], 0.1),
            other("embed.position", &[features::POSITION_FEATURES, width], 0.03),
            hidden("node.whole", &[layers, width, inner], 0.2),
            other("node.bias", &[layers, inner], 0.0),
            hidden("node.up", &[layers, 3, width, inner], 0.35),
            hidden("node.down", &[layers, inner, width], 0.4),
            other("position.bias", &[layers, inner], 0.0),
            hidden("position.up", &[layers, 2, width, inner], 0.4),
            hidden("position.down", &[layers, inner, width], 0.4),
            hidden("option.end", &[width, width], 0.7),
            hidden("option.whole", &[width, width], 0.2),
            other("option.bias", &[inner], 0.0),
            hidden("option.up", &[width, inner], 0.7),
            hidden("option.down", &[inner, width], 0.4),
            other("option.out", &[width, OPTION_OUTPUTS], 0.015),
            other("margin.bias", &[inner], 0.0),
            hidden("margin.up", &[width, inner], 0.5),
            other("margin.out", &[inner, MARGIN_BINS], 0.01),
        ]
    }
}

/// How a model was trained.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Training {
    /// `backward`, `pure` or `fit`; empty before any training.
    pub method: String,
    pub boards: Vec<String>,
    /// The generations behind it, over all runs. Backward training carries on from here.
    pub stage: u32,
    /// The rows that it was fitted to, counting repeats.
    pub rows_fitted: u64,
    pub seed: u64,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Header {
    pub format: String,
    pub version: u64,
    pub features_version: u32,
    pub network: Shape,
    pub training: Training,
}

impl Header {
    pub fn check(&self) -> Result<()> {
        let found = self.features_version;
        let sign = format!("its input features are version {found}");
        ensure!(found <= features::VERSION, OtherVersion::Newer(sign));
        ensure!(found == features::VERSION, OtherVersion::Unreleased(sign));
        self.network.check()
    }
}

/// Holds no tensor, so threads can share it.
#[derive(Clone, PartialEq)]
pub struct Model {
    pub shape: Shape,
    pub training: Training,
    /// In the order of [`Shape::parts`].
    pub(super) weights: Vec<Vec<f32>>,
}

impl Model {
    pub fn untrained(shape: Shape, rng: &mut Rng) -> Model {
        let mut draw = |part: Part| {
            let count = part.shape.iter().product();
            (0..count).map(|_| part.deviation * rng.sample::<f32, _>(StandardNormal)).collect()
        };
        Model {
            shape,
            training: Training::default(),
            weights: shape.parts().into_iter().map(&mut draw).collect(),
        }
    }

    pub fn built_in() -> Result<Model> {
        Model::from_bytes(include_bytes!("../../models/default.safetensors"))
    }

    /// The file that `path` stands for: itself, or the newest model of a run folder.
    pub fn locate(path: &Path) -> Result<PathBuf> {
        let path = files::expand_home(path);
        ensure!(
            files::exists(&path)?,
            "there is no model at {}; name a model file or a run folder",
            path.display()
        );
        if !path.is_dir() {
            return Ok(path);
        }
        let newest = |folder: &Path| {
            anyhow::Ok(files::numbered(folder)?.last().map(|&number| files::numbered_path(folder, number)))
        };
        let found = newest(&path.join("models"))?.or(newest(&path)?);
        found.with_context(|| format!("{} holds no model; name a model file or a run folder", path.display()))
    }

    /// Loads a model file, or the newest model of a run folder.
    pub fn load(path: &Path) -> Result<Model> {
        let path = Model::locate(path)?;
        let model = tensor_file::read(&path).and_then(|bytes| Model::from_bytes(&bytes));
        model.with_context(|| format!("cannot load the model {}", path.display()))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Model> {
        let file = TensorFile::open(bytes, FORMAT, VERSION)?;
        let header: Header = file.header()?;
        header.check()?;
        let parts = header.network.parts();
        let weights = parts.iter().map(|part| file.numbers(part.name, &part.shape)).collect::<Result<_>>()?;
        ensure!(
            file.len() == parts.len(),
            "it has {} tensors, but its header describes {}",
            file.len(),
            parts.len()
        );
        Ok(Model { shape: header.network, training: header.training, weights })
    }

    /// Tells models' weights apart.
    pub fn checksum(&self) -> u32 {
        checksum(self.weights.iter())
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let parts = self.shape.parts();
        let tensors = parts
            .iter()
            .zip(&self.weights)
            .map(|(part, numbers)| (part.name.to_owned(), &part.shape[..], &numbers[..]));
        tensor_file::to_bytes(&header(FORMAT, VERSION, self.shape, &self.training), tensors)
    }
}

pub(super) fn header(format: &str, version: u64, network: Shape, training: &Training) -> Header {
    Header {
        format: format.into(),
        version,
        features_version: features::VERSION,
        network,
        training: training.clone(),
    }
}

pub(super) fn checksum<'a>(tensors: impl Iterator<Item = &'a Vec<f32>>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    tensors.flatten().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.finalize()
}
