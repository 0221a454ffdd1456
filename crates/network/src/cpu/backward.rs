//! The backward pass on a CPU: `forward` read from the bottom up. `d_x` is the gradient of `x`.
//!
//! A test in `dotzero-torch` holds it to autograd.

use super::fitted_matrix::FittedMatrix;
use super::float_product::{self, relu_backward};
use super::forward::{Activations, LayerActivations, forward};
use super::gate::gate_backward;
use super::int8_gradient;
use super::loss_gradient::LossGradient;
use super::matrix::Matrix;
use super::network::{Layers, Scratch};
use super::scatter_add::{add_up_rows, scatter_add_backward};
use super::simd::{Kernel, ZERO};
use super::tiles::Activation;
use crate::encoding::{BatchGraph, Encoding, Neighbours, SparseMatrix};
use crate::{Example, GraphModel, NetworkShape, Precision, TrainingBatch, Weights};

type Graph = BatchGraph<SparseMatrix>;

/// So few that what the forward pass leaves is still in the cache when the backward pass needs it.
const EXAMPLES_AT_ONCE: usize = 24;

pub struct TrainingNetwork {
    pub kernel: Kernel,
    pub encoding: Encoding,
    pub network: Layers<FittedMatrix>,
}

/// Sums over some examples.
pub struct Gradients {
    pub weights: Weights<Vec<Matrix>>,
    pub policy_loss: f32,
    pub margin_loss: f32,
}

impl TrainingNetwork {
    pub fn new(model: &GraphModel, kernel: Kernel, precision: Precision) -> TrainingNetwork {
        let network = Layers::for_fitting(model, kernel, precision);
        TrainingNetwork { kernel, encoding: model.encoding(), network }
    }

    /// Forward, loss, backward.
    pub fn gradients(&self, examples: &[Example]) -> Gradients {
        let weights = self.network.tensors().map(|layers| layers.map(zeros_like).collect());
        let mut sums = Gradients { weights, policy_loss: 0.0, margin_loss: 0.0 };
        let mut heads = Activations::default();

        for examples in examples.chunks(EXAMPLES_AT_ONCE) {
            let TrainingBatch { input, targets } = TrainingBatch::new(examples, self.encoding);
            let mut layers = Vec::new();
            forward(self.kernel, &self.network, &input.graph, &mut heads, Some(&mut layers));

            let loss = LossGradient::new(&heads, &targets);
            sums.policy_loss += loss.policy_loss;
            sums.margin_loss += loss.margin_loss;

            let mut pass = Pass {
                kernel: self.kernel,
                shape: self.network.shape,
                graph: &input.graph,
                neighbours: &Neighbours::of(&input.graph),
                matrices: &self.network.matrices,
                gradients: &mut sums.weights,
            };
            pass.backward(&layers, &heads, &loss);
        }
        sums
    }
}

/// The gradients of the residual streams, on their way down through the layers.
struct ResidualGradients {
    /// Of the streams themselves, by way of later layers' additions.
    node_sums: Matrix,
    position_sums: Matrix,
    option_sums: Matrix,
    /// Of their normalised forms, which the step above has read.
    nodes: Matrix,
    positions: Matrix,
    states: Matrix,
}

impl ResidualGradients {
    fn zeros_like(Activations { layer, option_sums, .. }: &Activations) -> ResidualGradients {
        let nodes = zeros_like(&layer.nodes.output);
        let positions = zeros_like(&layer.positions.output);

        ResidualGradients {
            node_sums: nodes.clone(),
            position_sums: positions.clone(),
            // The policy head begins it.
            option_sums: Matrix::default(),
            nodes,
            positions,
            states: zeros_like(option_sums),
        }
    }
}

fn zeros_like(matrix: &Matrix) -> Matrix {
    Matrix::zeros(matrix.rows(), matrix.width)
}

struct Pass<'a> {
    kernel: Kernel,
    shape: NetworkShape,
    graph: &'a Graph,
    neighbours: &'a Neighbours,
    matrices: &'a Weights<Vec<FittedMatrix>>,
    gradients: &'a mut Weights<Vec<Matrix>>,
}

/// A matrix of weights, as the backward pass needs it.
struct Factor<'a> {
    kernel: Kernel,
    matrix: &'a FittedMatrix,
    gradient: &'a mut Matrix,
}

/// The [`Factor`] for a layer of one of the weights.
macro_rules! factor {
    ($pass:ident, $name:ident, $layer:expr) => {
        Factor {
            kernel: $pass.kernel,
            matrix: &$pass.matrices.$name[$layer],
            gradient: &mut $pass.gradients.$name[$layer],
        }
    };
}

impl Factor<'_> {
    /// Adds to the gradients of both factors of `input × self`.
    fn backward(self, input: &Matrix, d_product: &Matrix, d_input: &mut Matrix) {
        if self.matrix.input_range.is_some() {
            int8_gradient::add_weight_gradient(self.kernel, input, d_product, self.gradient);
        } else {
            float_product::add_weight_gradient(self.kernel, input, d_product, self.gradient);
        }

        let scratch = &mut Scratch::default();
        self.matrix.transposed.add_product(
            self.kernel,
            scratch,
            &d_product.vectors,
            &mut d_input.vectors,
            Activation::None,
        );
    }

    /// The same for an `input` that nothing else read. It returns the gradient of that.
    fn input_gradient(self, input: &Matrix, d_product: &Matrix) -> Matrix {
        let mut d_input = zeros_like(input);
        self.backward(input, d_product, &mut d_input);
        d_input
    }

    /// The same for an `input` that came out of a relu. It returns the gradient of what went into that.
    fn backward_through_relu(self, input: &Matrix, d_product: &Matrix) -> Matrix {
        let kernel = self.kernel;
        let mut d_input = self.input_gradient(input, d_product);
        relu_backward(kernel, input, &mut d_input);
        d_input
    }
}

impl Pass<'_> {
    /// `layers` begins with the embedding.
    fn backward(&mut self, layers: &[LayerActivations], heads: &Activations, loss: &LossGradient) {
        let mut d = ResidualGradients::zeros_like(heads);
        self.margin_head(heads, &loss.d_margins, &mut d);
        self.policy_head(heads, &loss.d_options, &mut d);

        for (index, before_and_after) in layers.array_windows().enumerate().rev() {
            self.update_positions(index, before_and_after, &mut d);
            self.update_nodes(index, before_and_after, &mut d);
            if self.shape.option_states {
                self.update_states(index, before_and_after, &mut d);
            }
        }
        self.embed(&layers[0], &mut d);
    }

    fn margin_head(&mut self, heads: &Activations, d_outputs: &Matrix, d: &mut ResidualGradients) {
        let d_hidden = factor!(self, margin_out, 0).backward_through_relu(&heads.margin_hidden, d_outputs);
        add_up_rows(self.kernel, &d_hidden.vectors, &mut self.gradients.margin_bias[0].vectors);
        factor!(self, margin_up, 0).backward(&heads.layer.positions.output, &d_hidden, &mut d.positions);
    }

    fn policy_head(&mut self, heads: &Activations, d_outputs: &Matrix, d: &mut ResidualGradients) {
        let Pass { kernel, graph, .. } = *self;

        let mut d_sums = factor!(self, option_out, 0).backward_through_relu(&heads.option_sums, d_outputs);
        let d_hidden = factor!(self, option_down, 0).backward_through_relu(&heads.option_hidden, &d_sums);
        add_up_rows(kernel, &d_hidden.vectors, &mut self.gradients.option_bias[0].vectors);

        let d_options = factor!(self, option_up, 0).input_gradient(&heads.options.output, &d_hidden);
        heads.options.backward(kernel, &d_options, &mut d_sums);

        let mut d_projected = zeros_like(&d.positions);
        scatter_add_backward(kernel, &graph.option_positions, &d_sums.vectors, &mut d_projected);
        scatter_add_backward(kernel, &graph.leads, &d_projected.vectors, &mut self.gradients.embed_option[0]);
        factor!(self, option_whole, 0).backward(
            &heads.layer.positions.output,
            &d_projected,
            &mut d.positions,
        );

        let mut d_projected = zeros_like(&d.nodes);
        scatter_add_backward(kernel, &graph.option_ends, &d_sums.vectors, &mut d_projected);
        factor!(self, option_end, 0).backward(&heads.layer.nodes.output, &d_projected, &mut d.nodes);
        d.option_sums = d_sums;
    }

    /// Each position read itself and its nodes.
    fn update_positions(
        &mut self,
        index: usize,
        [before, layer]: &[LayerActivations; 2],
        d: &mut ResidualGradients,
    ) {
        layer.positions.backward(self.kernel, &d.positions, &mut d.position_sums);

        let d_hidden = factor!(self, position_down, index)
            .backward_through_relu(&layer.position_hidden, &d.position_sums);
        add_up_rows(self.kernel, &d_hidden.vectors, &mut self.gradients.position_bias[index].vectors);

        d.positions.vectors.fill(ZERO);
        factor!(self, position_up, 2 * index).backward(&before.positions.output, &d_hidden, &mut d.positions);

        let d_pooled = factor!(self, position_up, 2 * index + 1).input_gradient(&layer.pooled, &d_hidden);
        scatter_add_backward(self.kernel, &self.graph.pooling, &d_pooled.vectors, &mut d.nodes);
    }

    /// Each node read itself, its neighbours and its position as they were before the layer, and its options as they
    /// are after it.
    fn update_nodes(
        &mut self,
        index: usize,
        [before, layer]: &[LayerActivations; 2],
        d: &mut ResidualGradients,
    ) {
        let Pass { kernel, graph, neighbours, .. } = *self;
        layer.nodes.backward(kernel, &d.nodes, &mut d.node_sums);
        let down = factor!(self, node_down, index);
        let d_hidden = if self.shape.gated {
            gate_backward(kernel, &layer.node_hidden, &down.input_gradient(&layer.node_gated, &d.node_sums))
        } else {
            down.backward_through_relu(&layer.node_hidden, &d.node_sums)
        };

        if self.shape.option_states {
            let d_messages =
                factor!(self, node_options, index).input_gradient(&layer.option_messages, &d_hidden);
            scatter_add_backward(kernel, &graph.node_options, &d_messages.vectors, &mut d.states);
        }

        d.nodes.vectors.fill(ZERO);
        factor!(self, node_up, 3 * index).backward(&before.nodes.output, &d_hidden, &mut d.nodes);

        let d_messages =
            factor!(self, node_up, 3 * index + 1).input_gradient(&layer.line_messages, &d_hidden);
        scatter_add_backward(kernel, &neighbours.across_lines, &d_messages.vectors, &mut d.nodes);

        let mut d_from_chains = Matrix::zeros(layer.chain_messages.rows(), d_hidden.width);
        scatter_add_backward(kernel, &neighbours.chain_rows, &d_hidden.vectors, &mut d_from_chains);
        let d_messages =
            factor!(self, node_up, 3 * index + 2).input_gradient(&layer.chain_messages, &d_from_chains);
        scatter_add_backward(kernel, &neighbours.across_chains, &d_messages.vectors, &mut d.nodes);

        let mut d_from_position = Matrix::zeros(d.positions.rows(), d_hidden.width);
        scatter_add_backward(kernel, &graph.node_positions, &d_hidden.vectors, &mut d_from_position);
        add_up_rows(kernel, &d_from_position.vectors, &mut self.gradients.node_bias[index].vectors);
        factor!(self, node_whole, index).backward(
            &before.positions.output,
            &d_from_position,
            &mut d.positions,
        );
    }

    /// Each option read itself, the nodes at its ends and its position, as they were before the layer.
    fn update_states(
        &mut self,
        index: usize,
        [before, layer]: &[LayerActivations; 2],
        d: &mut ResidualGradients,
    ) {
        let Pass { kernel, graph, .. } = *self;
        layer.states.backward(kernel, &d.states, &mut d.option_sums);
        let d_hidden =
            factor!(self, state_down, index).backward_through_relu(&layer.state_hidden, &d.option_sums);

        d.states.vectors.fill(ZERO);
        factor!(self, state_up, index).backward(&before.states.output, &d_hidden, &mut d.states);

        let mut d_from_ends = zeros_like(&d.nodes);
        scatter_add_backward(kernel, &graph.option_ends, &d_hidden.vectors, &mut d_from_ends);
        factor!(self, state_end, index).backward(&before.nodes.output, &d_from_ends, &mut d.nodes);

        let mut d_from_position = zeros_like(&d.positions);
        scatter_add_backward(kernel, &graph.option_positions, &d_hidden.vectors, &mut d_from_position);
        add_up_rows(kernel, &d_from_position.vectors, &mut self.gradients.state_bias[index].vectors);
        factor!(self, state_whole, index).backward(
            &before.positions.output,
            &d_from_position,
            &mut d.positions,
        );
    }

    fn embed(&mut self, embedded: &LayerActivations, d: &mut ResidualGradients) {
        let Pass { kernel, graph, .. } = *self;
        embedded.nodes.backward(kernel, &d.nodes, &mut d.node_sums);
        embedded.positions.backward(kernel, &d.positions, &mut d.position_sums);
        if self.shape.option_states {
            embedded.states.backward(kernel, &d.states, &mut d.option_sums);
        }

        let gradients = &mut *self.gradients;
        scatter_add_backward(
            kernel,
            &graph.option_features,
            &d.option_sums.vectors,
            &mut gradients.embed_option[0],
        );
        scatter_add_backward(kernel, &graph.node_positions, &d.node_sums.vectors, &mut d.position_sums);
        scatter_add_backward(
            kernel,
            &graph.node_features,
            &d.node_sums.vectors,
            &mut gradients.embed_node[0],
        );
        scatter_add_backward(
            kernel,
            &graph.position_features,
            &d.position_sums.vectors,
            &mut gradients.embed_position[0],
        );
    }
}
