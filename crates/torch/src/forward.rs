//! The forward pass: message passing between a position's nodes, and then a policy head and a margin head.
//!
//! Nodes exchange messages only along links, so the network is the same under every mirror and turn of the
//! board, and serves every board with one set of weights. Messages are sums, not means: the game is about
//! counting. A global embedding for each position pools its nodes.
//!
//! There is no value head: the value is an expectation over the margin head's distribution.

use dotzero_network::Weights;
use dotzero_network::encoding::BatchGraph;
use tch::Tensor;

use crate::TchResult;
use crate::scatter_add::ScatterAdd;
use crate::tensors::{LayerWeights, NetworkTensors};

type Graph = BatchGraph<ScatterAdd>;

pub struct Outputs {
    /// `[options, OPTION_OUTPUTS]`
    pub options: Tensor,
    /// `[positions, MARGIN_BINS]`: logits, not yet masked.
    pub margins: Tensor,
}

/// What the forward pass worked out on its way, for the backward pass.
pub struct Activations {
    /// Each layer's input, and what lay inside it. Empty unless they were asked for.
    pub layers: Vec<(Residuals, LayerActivations)>,
    /// What the last layer gave.
    pub last: Residuals,
    pub policy: PolicyActivations,
    /// `[positions, inner]`
    pub margin_hidden: Tensor,
}

/// The residual streams, which every layer adds to.
pub struct Residuals {
    /// `[nodes, width]`
    pub nodes: Normalised,
    /// `[positions, width]`
    pub positions: Normalised,
}

pub struct LayerActivations {
    /// `[nodes, 3 width]`
    pub messages: Tensor,
    /// `[nodes, inner]`
    pub node_hidden: Tensor,
    /// `[positions, 2 width]`
    pub pooled: Tensor,
    /// `[positions, inner]`
    pub position_hidden: Tensor,
}

pub struct PolicyActivations {
    /// `[options, width]`
    pub options: Normalised,
    /// `[options, inner]`
    pub hidden: Tensor,
    /// `[options, width]`
    pub last: Tensor,
}

/// Without `keeps_layers`, each layer's activations are freed as soon as the next has read them.
pub fn forward(
    network: &NetworkTensors,
    graph: &Graph,
    keeps_layers: bool,
) -> TchResult<(Outputs, Activations)> {
    let weights = &network.weights;
    let mut residuals = embed(weights, graph)?;

    let mut layers = Vec::new();
    for layer in &network.layers {
        let (next, activations) = pass_messages(layer, graph, &residuals)?;
        if keeps_layers {
            layers.push((residuals, activations));
        }
        residuals = next;
    }

    let (options, policy) = policy_head(weights, graph, &residuals)?;
    let margin_hidden =
        weights.margin_bias.f_addmm(&residuals.positions.output, &weights.margin_up)?.f_relu_()?;
    let margins = margin_hidden.f_mm(&weights.margin_out)?;

    Ok((Outputs { options, margins }, Activations { layers, last: residuals, policy, margin_hidden }))
}

fn embed(weights: &Weights<Tensor>, graph: &Graph) -> TchResult<Residuals> {
    let positions = graph.position_features.apply(&weights.embed_position)?;
    let nodes =
        graph.node_features.apply(&weights.embed_node)?.f_add_(&graph.node_positions.apply(&positions)?)?;

    Ok(Residuals { nodes: Normalised::of(nodes)?, positions: Normalised::of(positions)? })
}

/// One layer: each node reads its neighbours and its position, and then each position reads its nodes.
fn pass_messages(
    layer: &LayerWeights,
    graph: &Graph,
    before: &Residuals,
) -> TchResult<(Residuals, LayerActivations)> {
    let (node_count, _) = before.nodes.output.size2()?;

    let messages = graph.messages.apply(&before.nodes.output)?.f_view([node_count, -1])?;
    let from_position = layer.node_bias.f_addmm(&before.positions.output, &layer.node_whole)?;
    let node_hidden =
        graph.node_positions.apply(&from_position)?.f_addmm_(&messages, &layer.node_up)?.f_relu_()?;
    let nodes = Normalised::of(before.nodes.input.f_addmm(&node_hidden, &layer.node_down)?)?;

    let pooled = Tensor::f_cat(&[&before.positions.output, &graph.pooling.apply(&nodes.output)?], 1)?;
    let position_hidden = layer.position_bias.f_addmm(&pooled, &layer.position_up)?.f_relu_()?;
    let positions = Normalised::of(before.positions.input.f_addmm(&position_hidden, &layer.position_down)?)?;

    Ok((Residuals { nodes, positions }, LayerActivations { messages, node_hidden, pooled, position_hidden }))
}

/// Judges each option by its own features, the nodes at its ends, and its position.
fn policy_head(
    weights: &Weights<Tensor>,
    graph: &Graph,
    last: &Residuals,
) -> TchResult<(Tensor, PolicyActivations)> {
    let from_ends = graph.option_ends.apply(&last.nodes.output.f_mm(&weights.option_end)?)?;
    let from_position = graph.option_positions.apply(&last.positions.output.f_mm(&weights.option_whole)?)?;
    let mut embedded = graph.option_features.apply(&weights.embed_option)?;
    let options = Normalised::of(embedded.f_add_(&from_ends)?.f_add_(&from_position)?)?;

    let hidden = weights.option_bias.f_addmm(&options.output, &weights.option_up)?.f_relu_()?;
    let last = options.input.f_addmm(&hidden, &weights.option_down)?.f_relu_()?;

    // A product with so few columns is far slower than one for each.
    let mut columns = Vec::new();
    for column in weights.option_out.f_tr()?.f_contiguous()?.f_unbind(0)? {
        columns.push(last.f_mv(&column)?);
    }
    Ok((Tensor::f_stack(&columns, 0)?.f_tr()?, PolicyActivations { options, hidden, last }))
}

/// A matrix, and the same with each row scaled to a mean square of 1.
///
/// libtorch's kernel for weight normalisation does that seven times as fast as its layer norm.
pub struct Normalised {
    pub input: Tensor,
    pub output: Tensor,
    new_lengths: Tensor,
    old_lengths: Tensor,
}

impl Normalised {
    fn of(input: Tensor) -> TchResult<Normalised> {
        let (rows, width) = input.size2()?;
        let new_lengths =
            Tensor::f_full([rows, 1], (width as f64).sqrt(), (input.f_kind()?, input.device()))?;
        let (output, old_lengths) = Tensor::f_internal_weight_norm_interface(&input, &new_lengths, 0)?;
        Ok(Normalised { input, output, new_lengths, old_lengths })
    }

    /// The gradient of the input, from that of the output.
    pub fn backward(&self, d_output: &Tensor) -> TchResult<Tensor> {
        let Normalised { input, new_lengths, old_lengths, .. } = self;
        let (d_input, _) =
            Tensor::f_internal_weight_norm_interface_backward(d_output, input, new_lengths, old_lengths, 0)?;
        Ok(d_input)
    }
}
