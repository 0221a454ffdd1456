//! The backward pass for a CPU: [`super::forward`] read from the bottom up.
//!
//! Autograd gives the same gradients, and a GPU uses it. On a CPU it sorts the rows of every sum again in
//! each layer, which takes as long as the matrices do. Here a sum's gradient is the transposed sum.

use tch::{TchError, Tensor};

use super::batch::Graph;
use super::forward::{Outputs, split, split_up};
use super::sums::Sums;

/// The gradient of each of `weights`, from those of the `outputs`. `kept` is what the forward pass showed.
/// Below, `d_x` is the gradient of `x`, and has its shape.
pub(super) fn backward(
    weights: &[Tensor],
    transposed: &Graph<Sums>,
    mut kept: Vec<Tensor>,
    outputs: &Outputs,
) -> Result<Vec<Tensor>, TchError> {
    let (_, layers, [whole, _, end, line_out, margin_up, _, margin_out]) = split(weights)?;
    let [x, lengths, length, y, sum, lines, margins] = take_last(&mut kept)?;
    let unnormalise = |d_y: &Tensor, x: &Tensor, lengths: &Tensor| {
        Tensor::f_internal_weight_norm_interface_backward(d_y, x, &length, lengths, 0).map(|both| both.0)
    };

    // The outside's position has no margin.
    let (d_margins, d_margin_out) =
        multiply(&margins, margin_out, &outputs.margins.f_constant_pad_nd([0, 0, 1, 0])?)?;
    let d_margins = relu(&margins, &d_margins)?;
    let (mut d_sum, d_margin_up) = multiply(&sum, margin_up, &d_margins)?;
    let (d_lines, d_line_out) = multiply(&lines, line_out, &outputs.lines)?;
    let d_lines = relu(&lines, &d_lines)?;
    let (mut d_y, d_end) = multiply(&y, end, &transposed.line_ends.of(&d_lines)?)?;
    let d_shared = transposed.line_owners.of(&d_lines)?;
    let (d_sum_by_lines, d_whole) = multiply(&sum, whole, &d_shared)?;
    d_y = d_y.f_add_(&transposed.members.of(&d_sum.f_add_(&d_sum_by_lines)?)?)?;
    let mut d_x = unnormalise(&d_y, &x, &lengths)?;
    let mut gradients =
        vec![d_margin_out, bias(&d_margins)?, d_margin_up, d_line_out, d_end, bias(&d_shared)?, d_whole];

    for [pooled, _, up, down] in layers.iter().rev() {
        let [x, lengths, near, far, sum, hidden] = take_last(&mut kept)?;
        let (d_hidden, d_down) = multiply(&hidden, down, &d_x)?;
        let d_hidden = relu(&hidden, &d_hidden)?;
        let [up_near, up_far] = split_up(up)?;
        let (d_near, d_up_near) = multiply(&near, &up_near, &d_hidden)?;
        let (d_contexts, positions) = (transposed.contexts.of(&d_hidden)?, sum.size2()?.0);
        let d_shared = d_contexts.f_slice(0, 0, positions, 1)?;
        let (d_sum, d_pooled) = multiply(&sum, pooled, &d_shared)?;
        let (d_far, d_up_far) = multiply(&far, &up_far, &d_contexts.f_slice(0, positions, None, 1)?)?;
        let mut d_y = transposed.near.of(&d_near.f_view([-1, x.size2()?.1])?)?;
        d_y = d_y.f_add_(&transposed.members.of(&d_sum)?)?.f_add_(&transposed.far.of(&d_far)?)?;
        d_x = d_x.f_add_(&unnormalise(&d_y, &x, &lengths)?)?;
        gradients.extend([d_down, Tensor::f_cat(&[d_up_near, d_up_far], 0)?, bias(&d_shared)?, d_pooled]);
    }
    gradients
        .extend([transposed.positions.of(&transposed.node_owners.of(&d_x)?)?, transposed.boxes.of(&d_x)?]);
    gradients.reverse();
    Ok(gradients)
}

/// The gradients of both factors of `input × matrix`.
fn multiply(input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> Result<(Tensor, Tensor), TchError> {
    Ok((d_product.f_mm(&matrix.f_tr()?)?, input.f_tr()?.f_mm(d_product)?))
}

fn relu(output: &Tensor, d_output: &Tensor) -> Result<Tensor, TchError> {
    output.f_threshold_backward(d_output, 0)
}

fn bias(d_sum: &Tensor) -> Result<Tensor, TchError> {
    d_sum.f_sum_dim_intlist(0, false, None)
}

fn take_last<const N: usize>(kept: &mut Vec<Tensor>) -> Result<[Tensor; N], TchError> {
    let last = kept.split_off(kept.len().saturating_sub(N));
    last.try_into().map_err(|_| TchError::Shape("the forward pass kept too little".into()))
}
