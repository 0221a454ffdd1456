//! The size of a network, and the tensors that follow from it.

use anyhow::Result;
use dotzero_core::game::MARGIN_BINS;
use dotzero_core::words::within;
use serde::{Deserialize, Serialize};

use crate::Weights;
use crate::encoding::FeatureVersion;

/// For each option: the logit of its prior, a logit for winning, and its margin.
/// Only fitting asks for the last two. They are auxiliary targets, by which every option teaches something.
pub const OPTION_OUTPUTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkShape {
    /// The length of a node's embedding.
    pub width: usize,
    pub layers: usize,
    /// Whether it is told about chains, regions and parities, or only the rules.
    pub features: bool,
}

/// What one of the network's tensors is like.
pub struct TensorSpec {
    pub shape: Vec<usize>,
    /// Of its first, random values.
    pub deviation: f32,
    /// Matrices between hidden layers are fitted with Muon, and the rest with AdamW.
    pub is_hidden: bool,
}

impl TensorSpec {
    fn outer(shape: &[usize], deviation: f32) -> TensorSpec {
        TensorSpec { shape: shape.into(), deviation, is_hidden: false }
    }

    fn hidden(shape: &[usize], gain: f32) -> TensorSpec {
        let inputs = shape[shape.len() - 2] as f32;
        TensorSpec { shape: shape.into(), deviation: gain / inputs.sqrt(), is_hidden: true }
    }
}

impl NetworkShape {
    pub fn check(self) -> Result<()> {
        within("network.width", self.width, 2..=512)?;
        within("network.layers", self.layers, 1..=32)?;
        Ok(())
    }

    /// The layers' matrices are stacked so that the optimiser steps them all at once.
    pub fn tensors(self, version: FeatureVersion) -> Weights<TensorSpec> {
        let NetworkShape { width, layers, .. } = self;
        let inner = 2 * width;
        let features = version.counts();

        Weights {
            embed_node: TensorSpec::outer(&[features.node, width], 0.15),
            embed_option: TensorSpec::outer(&[features.option, width], 0.1),
            embed_position: TensorSpec::outer(&[features.position, width], 0.03),

            node_whole: TensorSpec::hidden(&[layers, width, inner], 0.2),
            node_bias: TensorSpec::outer(&[layers, inner], 0.0),
            node_up: TensorSpec::hidden(&[layers, 3, width, inner], 0.35),
            node_down: TensorSpec::hidden(&[layers, inner, width], 0.4),

            position_bias: TensorSpec::outer(&[layers, inner], 0.0),
            position_up: TensorSpec::hidden(&[layers, 2, width, inner], 0.4),
            position_down: TensorSpec::hidden(&[layers, inner, width], 0.4),

            option_end: TensorSpec::hidden(&[width, width], 0.7),
            option_whole: TensorSpec::hidden(&[width, width], 0.2),
            option_bias: TensorSpec::outer(&[inner], 0.0),
            option_up: TensorSpec::hidden(&[width, inner], 0.7),
            option_down: TensorSpec::hidden(&[inner, width], 0.4),
            option_out: TensorSpec::outer(&[width, OPTION_OUTPUTS], 0.015),

            margin_bias: TensorSpec::outer(&[inner], 0.0),
            margin_up: TensorSpec::hidden(&[width, inner], 0.5),
            margin_out: TensorSpec::outer(&[inner, MARGIN_BINS], 0.01),
        }
    }
}
