//! The backward pass for a CPU in bf16: [`crate::forward`] read from the bottom up. `d_x` is the gradient of `x`.
//!
//! Autograd gives the same gradients, and a GPU uses it. On a CPU it sorts the entries of every scatter-add again
//! in each layer, which takes as long as the matrices do. Here that gradient is the transposed scatter-add.

use dotzero_network::Weights;
use dotzero_network::encoding::BatchGraph;
use tch::Tensor;

use crate::TchResult;
use crate::forward::{Activations, LayerActivations, Outputs, Residuals};
use crate::scatter_add::ScatterAdd;
use crate::tensors::{LayerWeights, NetworkTensors};

type Graph = BatchGraph<ScatterAdd>;

/// The gradients of the residual streams, on their way down through the layers.
struct ResidualGradients {
    /// Of the streams themselves, by way of later layers' additions.
    node_sums: Tensor,
    position_sums: Tensor,
    /// Of their normalised forms, which the step above has read.
    nodes: Tensor,
    positions: Tensor,
}

/// The gradients of the weights, from those of the outputs.
pub fn backward(
    network: &NetworkTensors,
    transposed: &Graph,
    activations: Activations,
    d_outputs: &Outputs,
) -> TchResult<Weights<Tensor>> {
    let weights = &network.weights;
    let Activations { layers, last, policy, margin_hidden } = activations;

    // The margin head
    let (d_margin_hidden, margin_out) =
        through_relu(&margin_hidden, &weights.margin_out, &d_outputs.margins)?;
    let (mut d_positions, margin_up) = product(&last.positions.output, &weights.margin_up, &d_margin_hidden)?;

    // The policy head
    let (mut d_option_sums, option_out) =
        through_relu(&policy.last, &weights.option_out, &d_outputs.options)?;
    let (d_option_hidden, option_down) = through_relu(&policy.hidden, &weights.option_down, &d_option_sums)?;
    let (d_options, option_up) = product(&policy.options.output, &weights.option_up, &d_option_hidden)?;
    d_option_sums = d_option_sums.f_add_(&policy.options.backward(&d_options)?)?;

    let d_from_ends = transposed.option_ends.apply(&d_option_sums)?;
    let (d_nodes, option_end) = product(&last.nodes.output, &weights.option_end, &d_from_ends)?;
    let d_from_position = transposed.option_positions.apply(&d_option_sums)?;
    let (d_more, option_whole) = product(&last.positions.output, &weights.option_whole, &d_from_position)?;

    // The layers
    let mut d = ResidualGradients {
        node_sums: d_nodes.f_zeros_like()?,
        position_sums: d_positions.f_zeros_like()?,
        nodes: d_nodes,
        positions: d_positions.f_add_(&d_more)?,
    };
    let mut after = last;
    let mut d_layers = Vec::new();
    for (layer, (before, inside)) in network.layers.iter().zip(layers).rev() {
        d_layers.push(through_layer(layer, transposed, [&before, &after], &inside, &mut d)?);
        after = before;
    }
    let stack = |part: fn(&LayerWeights) -> &Tensor| {
        Tensor::f_stack(&Vec::from_iter(d_layers.iter().rev().map(part)), 0)
    };

    // The embeddings
    let mut d_position_sums = d.position_sums.f_add_(&after.positions.backward(&d.positions)?)?;
    let d_node_sums = d.node_sums.f_add_(&after.nodes.backward(&d.nodes)?)?;
    let d_position_sums = d_position_sums.f_add_(&transposed.node_positions.apply(&d_node_sums)?)?;

    Ok(Weights {
        embed_node: transposed.node_features.apply(&d_node_sums)?,
        embed_option: transposed.option_features.apply(&d_option_sums)?,
        embed_position: transposed.position_features.apply(&d_position_sums)?,
        node_whole: stack(|layer| &layer.node_whole)?,
        node_bias: stack(|layer| &layer.node_bias)?,
        node_up: stack(|layer| &layer.node_up)?,
        node_down: stack(|layer| &layer.node_down)?,
        position_bias: stack(|layer| &layer.position_bias)?,
        position_up: stack(|layer| &layer.position_up)?,
        position_down: stack(|layer| &layer.position_down)?,
        option_end,
        option_whole,
        option_bias: bias(&d_option_hidden)?,
        option_up,
        option_down,
        option_out,
        margin_bias: bias(&d_margin_hidden)?,
        margin_up,
        margin_out,
    })
}

/// Takes `d` from after a layer to before it, and returns the gradients of the layer's weights.
fn through_layer(
    layer: &LayerWeights,
    transposed: &Graph,
    [before, after]: [&Residuals; 2],
    inside: &LayerActivations,
    d: &mut ResidualGradients,
) -> TchResult<LayerWeights> {
    let (_, width) = d.nodes.size2()?;

    // Each position read its nodes.
    d.position_sums = d.position_sums.f_add_(&after.positions.backward(&d.positions)?)?;
    let (d_position_hidden, position_down) =
        through_relu(&inside.position_hidden, &layer.position_down, &d.position_sums)?;
    let (d_pooled, position_up) = product(&inside.pooled, &layer.position_up, &d_position_hidden)?;
    let d_own = d_pooled.f_narrow(1, 0, width)?;
    let d_sum_of_nodes = d_pooled.f_narrow(1, width, width)?.f_contiguous()?;
    d.nodes = d.nodes.f_add_(&transposed.pooling.apply(&d_sum_of_nodes)?)?;

    // Each node read its neighbours and its position.
    d.node_sums = d.node_sums.f_add_(&after.nodes.backward(&d.nodes)?)?;
    let (d_node_hidden, node_down) = through_relu(&inside.node_hidden, &layer.node_down, &d.node_sums)?;
    let (d_messages, node_up) = product(&inside.messages, &layer.node_up, &d_node_hidden)?;
    d.nodes = transposed.messages.apply(&d_messages.f_view([-1, width])?)?;

    let d_from_position = transposed.node_positions.apply(&d_node_hidden)?;
    let (mut d_positions, node_whole) =
        product(&before.positions.output, &layer.node_whole, &d_from_position)?;
    d.positions = d_positions.f_add_(&d_own)?;

    Ok(LayerWeights {
        node_whole,
        node_bias: bias(&d_from_position)?,
        node_up,
        node_down,
        position_bias: bias(&d_position_hidden)?,
        position_up,
        position_down,
    })
}

/// The gradients of both factors of `input × matrix`.
fn product(input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> TchResult<(Tensor, Tensor)> {
    Ok((d_product.f_mm(&matrix.f_tr()?)?, input.f_tr()?.f_mm(d_product)?))
}

/// The same for an `input` that came out of a relu. The first gradient is of what went into that.
fn through_relu(input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> TchResult<(Tensor, Tensor)> {
    let (d_input, d_matrix) = product(input, matrix, d_product)?;
    Ok((input.f_threshold_backward(&d_input, 0)?, d_matrix))
}

fn bias(d_sum: &Tensor) -> TchResult<Tensor> {
    d_sum.f_sum_dim_intlist(0, false, None)
}
