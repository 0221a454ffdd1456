//! The size of a network, and the tensors that follow from it.

use anyhow::Result;
use dotzero_core::game::MARGIN_BINS;
use dotzero_core::words::within;
use serde::{Deserialize, Serialize};

use crate::Weights;
use crate::encoding::{Batch, BatchSizes, FeatureVersion, Neighbours};

/// For each option: the logit of its prior, a logit for winning, and its margin.
/// Only fitting asks for the last two. They are auxiliary targets, by which every option teaches something.
pub const OPTION_OUTPUTS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct NetworkShape {
    /// Files that name none have the graph network.
    #[serde(default)]
    pub architecture: Architecture,
    /// The length of a node's embedding, or the channels of a convolution.
    pub width: usize,
    pub layers: usize,
    /// Whether it is told about chains, regions and parities, or only the rules.
    pub features: bool,
    /// Whether half of a node's hidden units are gates for the other half.
    #[serde(default)]
    pub gated: bool,
    /// Whether options have a state that every layer updates, and that nodes read.
    #[serde(default)]
    pub option_states: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// Ours, with kernels of its own. All others are fitted by autograd.
    #[default]
    Graph,
    /// AlphaZero's, on libtorch.
    Resnet,
    /// A user's `torch.nn.Module`.
    Module,
}

/// What one of the graph network's tensors is like.
pub struct TensorSpec {
    pub role: TensorRole,
    pub shape: Vec<usize>,
    /// Of its first, random values.
    pub deviation: f32,
    /// Matrices between hidden layers are fitted with Muon, and the rest with AdamW.
    pub is_hidden: bool,
    /// The equal parts of a row: two where it has gates and then the units that they scale.
    pub parts: usize,
}

/// How the forward pass uses a tensor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TensorRole {
    Embedding,
    Bias,
    Matrix,
    /// Its input is never negative.
    MatrixAfterRelu,
}

impl TensorRole {
    pub fn is_matrix(self) -> bool {
        matches!(self, TensorRole::Matrix | TensorRole::MatrixAfterRelu)
    }
}

impl TensorSpec {
    /// The rows and columns of each matrix in the stack.
    pub fn sides(&self) -> [usize; 2] {
        let last = self.shape.len() - 1;
        let rows = if self.role == TensorRole::Bias { 1 } else { self.shape[last - 1] };
        [rows, self.shape[last]]
    }

    fn outer(role: TensorRole, shape: &[usize], deviation: f32) -> TensorSpec {
        TensorSpec { role, shape: shape.into(), deviation, is_hidden: false, parts: 1 }
    }

    fn hidden(role: TensorRole, shape: &[usize], gain: f32) -> TensorSpec {
        let inputs = shape[shape.len() - 2] as f32;
        TensorSpec { role, shape: shape.into(), deviation: gain / inputs.sqrt(), is_hidden: true, parts: 1 }
    }
}

impl NetworkShape {
    /// The smallest.
    pub const GRAPH: NetworkShape = NetworkShape {
        architecture: Architecture::Graph,
        width: 2,
        layers: 1,
        features: true,
        gated: true,
        option_states: true,
    };

    pub fn is_graph(self) -> bool {
        self.architecture == Architecture::Graph
    }

    pub fn check(self) -> Result<()> {
        within("network.width", self.width, 2..=512)?;
        within("network.layers", self.layers, 1..=32)?;
        Ok(())
    }

    /// Those that the CPU's kernels do for a batch.
    pub fn multiply_adds(self, batch: &Batch) -> usize {
        let NetworkShape { width, layers, gated, .. } = self;
        let with_states = self.layers_with_states();

        let of_node = ((6 - usize::from(gated)) * layers + 3 * with_states + 1) * width * width;
        let of_chains = 2 * layers * width * width;
        let of_option = (2 * with_states + 4) * width * width + width * OPTION_OUTPUTS;
        let of_position = (8 * layers + with_states + 3) * width * width + 2 * width * MARGIN_BINS;

        let BatchSizes { node, option, position } = batch.real;
        let with_chains = Neighbours::of(&batch.graph).across_chains.rows();
        node * of_node + with_chains * of_chains + option * of_option + position * of_position
    }

    fn layers_with_states(self) -> usize {
        if self.option_states { self.layers } else { 0 }
    }

    /// The layers' matrices are stacked so that the optimiser steps them all at once. A part that the network lacks
    /// has stacks of none.
    pub fn tensors(self, version: FeatureVersion) -> Weights<TensorSpec> {
        use TensorRole::{Bias, Embedding, Matrix, MatrixAfterRelu};

        let NetworkShape { width, layers, gated, option_states, .. } = self;
        let inner = 2 * width;
        let with_states = self.layers_with_states();
        let features = version.counts();

        let into_node = |spec| TensorSpec { parts: if gated { 2 } else { 1 }, ..spec };
        let node_down = if gated {
            TensorSpec::hidden(Matrix, &[layers, width, width], 0.4)
        } else {
            TensorSpec::hidden(MatrixAfterRelu, &[layers, inner, width], 0.4)
        };

        Weights {
            embed_node: TensorSpec::outer(Embedding, &[features.node, width], 0.15),
            embed_option: TensorSpec::outer(
                Embedding,
                &[features.option, width],
                if option_states { 0.2 } else { 0.1 },
            ),
            embed_position: TensorSpec::outer(Embedding, &[features.position, width], 0.03),

            node_whole: into_node(TensorSpec::hidden(Matrix, &[layers, width, inner], 0.2)),
            node_bias: into_node(TensorSpec::outer(Bias, &[layers, inner], 0.0)),
            node_up: into_node(TensorSpec::hidden(Matrix, &[layers, 3, width, inner], 0.35)),
            node_down,

            position_bias: TensorSpec::outer(Bias, &[layers, inner], 0.0),
            position_up: TensorSpec::hidden(Matrix, &[layers, 2, width, inner], 0.4),
            position_down: TensorSpec::hidden(MatrixAfterRelu, &[layers, inner, width], 0.4),

            option_end: TensorSpec::hidden(Matrix, &[width, width], 0.7),
            option_whole: TensorSpec::hidden(Matrix, &[width, width], 0.2),
            option_bias: TensorSpec::outer(Bias, &[inner], 0.0),
            option_up: TensorSpec::hidden(Matrix, &[width, inner], 0.7),
            option_down: TensorSpec::hidden(MatrixAfterRelu, &[inner, width], 0.4),
            option_out: TensorSpec::outer(MatrixAfterRelu, &[width, OPTION_OUTPUTS], 0.015),

            margin_bias: TensorSpec::outer(Bias, &[inner], 0.0),
            margin_up: TensorSpec::hidden(Matrix, &[width, inner], 0.5),
            margin_out: TensorSpec::outer(MatrixAfterRelu, &[inner, MARGIN_BINS], 0.01),

            state_end: TensorSpec::hidden(Matrix, &[with_states, width, width], 0.5),
            state_whole: TensorSpec::hidden(Matrix, &[with_states, width, width], 0.2),
            state_bias: TensorSpec::outer(Bias, &[with_states, width], 0.0),
            state_up: TensorSpec::hidden(Matrix, &[with_states, width, width], 0.5),
            state_down: TensorSpec::hidden(MatrixAfterRelu, &[with_states, width, width], 0.4),
            node_options: into_node(TensorSpec::hidden(Matrix, &[with_states, width, inner], 0.3)),
        }
    }
}
