//! The backward pass for a CPU: [`super::forward`] read from the bottom up.
//!
//! Autograd gives the same gradients, and a GPU uses it. On a CPU it sorts the rows of every sum again in
//! each layer, which takes as long as the matrices do. Here a sum's gradient is the transposed sum.

use tch::{TchError, Tensor};

use super::batch::Graph;
use super::forward::{Outputs, Weights, take_last};
use super::sums::Sums;

/// The gradients of the weights, in the order of [`super::Shape::parts`], from those of the `outputs`.
/// `kept` is the forward pass's tape. Below, `d_x` is the gradient of `x`.
pub(super) fn backward(
    weights: &Weights,
    transposed: &Graph<Sums>,
    mut kept: Vec<Tensor>,
    outputs: &Outputs,
) -> Result<Vec<Tensor>, TchError> {
    let kept = &mut kept;
    let [nodes, positions, options, hidden, verdicts, margins] = take_last(kept)?;
    let [_, up, out] = &weights.margin;
    let (d_margins, d_out) = through_relu(&margins, out, &outputs.margins)?;
    let (mut d_positions, d_up) = multiply(&positions, up, &d_margins)?;
    let of_margin = [bias(&d_margins)?, d_up, d_out];

    let [end, whole, _, up, down, out] = &weights.option;
    let (mut d_option_sums, d_out) = through_relu(&verdicts, out, &outputs.options)?;
    let (d_hidden, d_down) = through_relu(&hidden, down, &d_option_sums)?;
    let (d_options, d_up) = multiply(&options, up, &d_hidden)?;
    d_option_sums = d_option_sums.f_add_(&unnormalise(kept, &d_options)?)?;
    let (mut d_nodes, d_end) = multiply(&nodes, end, &transposed.option_ends.of(&d_option_sums)?)?;
    let (more, d_whole) = multiply(&positions, whole, &transposed.option_owners.of(&d_option_sums)?)?;
    d_positions = d_positions.f_add_(&more)?;
    let of_option = [d_end, d_whole, bias(&d_hidden)?, d_up, d_down, d_out];

    let (mut d_node_sums, mut d_position_sums) = (nodes.f_zeros_like()?, positions.f_zeros_like()?);
    let (width, mut of_layers) = (nodes.size2()?.1, [const { Vec::new() }; 7]);
    for layer in weights.layers.iter().rev() {
        d_position_sums = d_position_sums.f_add_(&unnormalise(kept, &d_positions)?)?;
        let ([heard, hidden], [_, up, down]) = (take_last(kept)?, &layer.position);
        let (d_hidden, d_down) = through_relu(&hidden, down, &d_position_sums)?;
        let (d_heard, d_up) = multiply(&heard, up, &d_hidden)?;
        d_nodes =
            d_nodes.f_add_(&transposed.members.of(&d_heard.f_narrow(1, width, width)?.f_contiguous()?)?)?;
        d_positions = d_heard.f_narrow(1, 0, width)?;
        let of_position = [bias(&d_hidden)?, d_up, d_down];

        d_node_sums = d_node_sums.f_add_(&unnormalise(kept, &d_nodes)?)?;
        let ([positions, heard, hidden], [whole, _, up, down]) = (take_last(kept)?, &layer.node);
        let (d_hidden, d_down) = through_relu(&hidden, down, &d_node_sums)?;
        let (d_heard, d_up) = multiply(&heard, up, &d_hidden)?;
        d_nodes = transposed.heard.of(&d_heard.f_view([-1, width])?)?;
        let d_shared = transposed.node_owners.of(&d_hidden)?;
        let (mut more, d_whole) = multiply(&positions, whole, &d_shared)?;
        d_positions = more.f_add_(&d_positions)?;
        let found = [d_whole, bias(&d_shared)?, d_up, d_down].into_iter().chain(of_position);
        of_layers.iter_mut().zip(found).for_each(|(stack, gradient)| stack.insert(0, gradient));
    }

    d_position_sums = d_position_sums.f_add_(&unnormalise(kept, &d_positions)?)?;
    d_node_sums = d_node_sums.f_add_(&unnormalise(kept, &d_nodes)?)?;
    d_position_sums = d_position_sums.f_add_(&transposed.node_owners.of(&d_node_sums)?)?;
    let of_embed = [
        transposed.nodes.of(&d_node_sums),
        transposed.options.of(&d_option_sums),
        transposed.positions.of(&d_position_sums),
    ];
    let stacks = of_layers.iter().map(|stack| Tensor::f_stack(stack, 0));
    of_embed.into_iter().chain(stacks).chain(of_option.into_iter().chain(of_margin).map(Ok)).collect()
}

/// The gradients of both factors of `input × matrix`.
fn multiply(input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> Result<(Tensor, Tensor), TchError> {
    Ok((d_product.f_mm(&matrix.f_tr()?)?, input.f_tr()?.f_mm(d_product)?))
}

/// The same for an `input` that came out of a relu. The first gradient is of what went into that.
fn through_relu(input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> Result<(Tensor, Tensor), TchError> {
    let (d_input, d_matrix) = multiply(input, matrix, d_product)?;
    Ok((input.f_threshold_backward(&d_input, 0)?, d_matrix))
}

fn unnormalise(kept: &mut Vec<Tensor>, d_normalised: &Tensor) -> Result<Tensor, TchError> {
    let [x, length, old_lengths] = take_last(kept)?;
    Ok(Tensor::f_internal_weight_norm_interface_backward(d_normalised, &x, &length, &old_lengths, 0)?.0)
}

fn bias(d_sum: &Tensor) -> Result<Tensor, TchError> {
    d_sum.f_sum_dim_intlist(0, false, None)
}
