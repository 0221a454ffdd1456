//! The forward pass: message passing between a position's nodes, and then a policy head and a margin head.
//!
//! Nodes exchange messages only along links, so the network is the same under every mirror and turn of the
//! board, and serves every board with one set of weights. Messages are sums, not means: the game is about
//! counting. A global embedding for each position pools its nodes.
//!
//! There is no value head: the value is an expectation over the margin head's distribution.

use dotzero_network::Weights;
use tch::Tensor;

use crate::TchResult;
use crate::normalise::{Normalised, Norms};
use crate::scatter_add::Graph;
use crate::tensors::{LayerWeights, NetworkTensors, StateWeights};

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
    /// `[options, width]`. Without states, it stays the options' embedding.
    pub options: Normalised,
}

pub struct LayerActivations {
    pub states: Option<StateActivations>,
    /// `[nodes, 3 width]`
    pub messages: Tensor,
    /// `[nodes, width]` each: the gates, and the units after their relu.
    pub gates: Option<[Tensor; 2]>,
    /// `[nodes, inner]`, or `[nodes, width]` after gates.
    pub node_hidden: Tensor,
    /// `[positions, 2 width]`
    pub pooled: Tensor,
    /// `[positions, inner]`
    pub position_hidden: Tensor,
}

pub struct StateActivations {
    /// `[options, width]`
    pub hidden: Tensor,
    /// `[nodes, width]`
    pub messages: Tensor,
}

pub struct PolicyActivations {
    /// `[options, width]`
    pub options: Normalised,
    /// `[options, inner]`
    pub hidden: Tensor,
    /// `[options, width]`
    pub last: Tensor,
}

/// Runs all but each head's last product, of which inference needs less than fitting does.
///
/// Without `keeps_layers`, each layer's activations are freed as soon as the next has read them.
pub fn forward(
    network: &NetworkTensors,
    graph: &Graph,
    norms: &Norms,
    keeps_layers: bool,
) -> TchResult<Activations> {
    let weights = &network.weights;
    let mut residuals = embed(weights, graph, norms)?;

    let mut layers = Vec::new();
    for layer in &network.layers {
        let (next, activations) = pass_messages(layer, graph, norms, &residuals)?;
        if keeps_layers {
            layers.push((residuals, activations));
        }
        residuals = next;
    }

    let policy = policy_head(weights, graph, norms, &residuals)?;
    let margin_hidden =
        weights.margin_bias.f_addmm(&residuals.positions.output, &weights.margin_up)?.f_relu_()?;
    Ok(Activations { layers, last: residuals, policy, margin_hidden })
}

/// What the heads say, or the gradients of that.
pub struct Outputs {
    /// `[options, OPTION_OUTPUTS]`
    pub options: Tensor,
    /// `[positions, MARGIN_BINS]`: logits, not yet masked.
    pub margins: Tensor,
}

impl Activations {
    pub fn outputs(&self, weights: &Weights<Tensor>) -> TchResult<Outputs> {
        Ok(Outputs {
            options: self.policy.last.f_mm(&weights.option_out)?,
            margins: self.margin_hidden.f_mm(&weights.margin_out)?,
        })
    }
}

fn embed(weights: &Weights<Tensor>, graph: &Graph, norms: &Norms) -> TchResult<Residuals> {
    let positions = graph.position_features.apply(&weights.embed_position)?;
    let nodes =
        graph.node_features.apply(&weights.embed_node)?.f_add_(&graph.node_positions.apply(&positions)?)?;
    let options = graph.option_features.apply(&weights.embed_option)?;

    Ok(Residuals {
        nodes: norms.nodes.apply(nodes)?,
        positions: norms.positions.apply(positions)?,
        options: norms.options.apply(options)?,
    })
}

/// Each option reads itself, the nodes at its ends and its position.
fn update_states(
    weights: &StateWeights,
    graph: &Graph,
    norms: &Norms,
    before: &Residuals,
) -> TchResult<(Normalised, StateActivations)> {
    let from_position = weights.bias.f_addmm(&before.positions.output, &weights.whole)?;
    let from_ends = graph.option_ends.apply(&before.nodes.output.f_mm(&weights.end)?)?;
    let mut hidden = graph.option_positions.apply(&from_position)?.f_add_(&from_ends)?;
    hidden = hidden.f_addmm_(&before.options.output, &weights.up)?.f_relu_()?;

    let options = norms.options.apply(before.options.input.f_addmm(&hidden, &weights.down)?)?;
    let messages = graph.node_options.apply(&options.output)?;
    Ok((options, StateActivations { hidden, messages }))
}

/// One layer: the options' states are updated, each node reads its neighbours, its options and its position, and
/// then each position reads its nodes.
fn pass_messages(
    layer: &LayerWeights,
    graph: &Graph,
    norms: &Norms,
    before: &Residuals,
) -> TchResult<(Residuals, LayerActivations)> {
    let (node_count, _) = before.nodes.output.size2()?;

    let messages = graph.messages.apply(&before.nodes.output)?.f_view([node_count, -1])?;
    let from_position = layer.node_bias.f_addmm(&before.positions.output, &layer.node_whole)?;
    let mut sums = graph.node_positions.apply(&from_position)?.f_addmm_(&messages, &layer.node_up)?;

    let (mut options, mut states) = (before.options.shallow_clone(), None);
    if let Some(weights) = &layer.states {
        let (updated, inside) = update_states(weights, graph, norms, before)?;
        sums = sums.f_addmm_(&inside.messages, &weights.node_options)?;
        (options, states) = (updated, Some(inside));
    }

    let (node_hidden, gates) = if layer.is_gated() {
        let halves = sums.f_chunk(2, 1)?;
        let (gates, units) = (halves[0].shallow_clone(), halves[1].f_relu()?);
        (units.f_addcmul(&gates, &units)?, Some([gates, units]))
    } else {
        (sums.f_relu_()?, None)
    };
    let nodes = norms.nodes.apply(before.nodes.input.f_addmm(&node_hidden, &layer.node_down)?)?;

    let pooled = Tensor::f_cat(&[&before.positions.output, &graph.pooling.apply(&nodes.output)?], 1)?;
    let position_hidden = layer.position_bias.f_addmm(&pooled, &layer.position_up)?.f_relu_()?;
    let positions =
        norms.positions.apply(before.positions.input.f_addmm(&position_hidden, &layer.position_down)?)?;

    let inside = LayerActivations { states, messages, gates, node_hidden, pooled, position_hidden };
    Ok((Residuals { nodes, positions, options }, inside))
}

/// Judges each option by its own state, the nodes at its ends, its position and the lead.
fn policy_head(
    weights: &Weights<Tensor>,
    graph: &Graph,
    norms: &Norms,
    last: &Residuals,
) -> TchResult<PolicyActivations> {
    let mut from_ends = graph.option_ends.apply(&last.nodes.output.f_mm(&weights.option_end)?)?;
    let mut leads = graph.leads.apply(&weights.embed_option)?;
    let from_position =
        graph.option_positions.apply(&leads.f_addmm_(&last.positions.output, &weights.option_whole)?)?;
    let options = norms.options.apply(from_ends.f_add_(&from_position)?.f_add_(&last.options.input)?)?;

    let hidden = weights.option_bias.f_addmm(&options.output, &weights.option_up)?.f_relu_()?;
    let last = options.input.f_addmm(&hidden, &weights.option_down)?.f_relu_()?;
    Ok(PolicyActivations { options, hidden, last })
}
