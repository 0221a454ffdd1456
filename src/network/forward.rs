//! The forward pass.
//!
//! Boxes exchange messages only through free lines, so the network sees chains directly, is the same under
//! every mirror and turn of the board, and serves every board with one set of weights. Messages are sums,
//! not means: the game is about counting.

use tch::{Device, Kind, TchError, Tensor};

use super::Shape;
use super::batch::Inputs;

/// Scales the sum over a position's boxes to about the size of one box.
const POOLING: f64 = 1.0 / 8.0;

pub struct Outputs {
    /// `[free lines, 2]`: each line's logit, and its margin in units of [`super::loss::MARGIN_UNIT`].
    pub lines: Tensor,
    /// `[positions, MARGIN_BINS]`: logits, not yet masked.
    pub margins: Tensor,
}

/// Turns numbers in the order of [`Shape::parts`] into tensors.
pub fn to_tensors(
    shape: Shape,
    numbers: &[Vec<f32>],
    device: Device,
    kind: Kind,
) -> Result<Vec<Tensor>, TchError> {
    let to_tensor = |(part, numbers): (super::model::Part, &Vec<f32>)| {
        let dimensions: Vec<i64> = part.shape.iter().map(|&size| size as i64).collect();
        Tensor::f_from_slice(numbers)?.f_view(&dimensions[..])?.f_to_device_(device, kind, false, true)
    };
    shape.parts().into_iter().zip(numbers).map(to_tensor).collect()
}

pub fn to_numbers(tensor: &Tensor) -> Result<Vec<f32>, TchError> {
    let flat = tensor.f_detach()?.f_to_device_(Device::Cpu, Kind::Float, false, false)?.f_contiguous()?;
    let mut numbers = vec![0.0; flat.numel()];
    flat.f_copy_data(&mut numbers, flat.numel())?;
    Ok(numbers)
}

/// `weights` are in the order of [`Shape::parts`].
pub fn forward(shape: Shape, weights: &[Tensor], inputs: &Inputs) -> Result<Outputs, TchError> {
    let [
        embed_box,
        embed_position,
        layers @ ..,
        whole,
        line_bias,
        end,
        line_out,
        margin_up,
        margin_bias,
        margin_out,
    ] = weights
    else {
        return Err(TchError::Shape("too few weights".into()));
    };
    let width = shape.width as i64;
    // No gain or bias: the matrix that follows can learn them.
    let normalise = |x: &Tensor| x.f_layer_norm::<Tensor>([width], None, None, 1e-5, false);
    let pool = |x: &Tensor| inputs.members.of(x, None)?.f_mul_scalar_(POOLING);

    // [nodes, width]
    let mut x = inputs.positions.of(embed_position, None)?.f_index_select(0, &inputs.node_owners)?;
    x = x.f_add_(&inputs.boxes.of(embed_box, None)?)?;
    for [pooled, bias, up, down] in layers.as_chunks().0 {
        let y = normalise(&x)?;
        // [nodes, 3 width]: a box, its neighbours, and the far ends of its chains.
        let heard = inputs.messages.of(&y, Some(&inputs.message_weights))?.f_view([-1, 3 * width])?;
        // [nodes, 2 width]
        let mut hidden = bias.f_addmm(&pool(&y)?, pooled)?.f_index_select(0, &inputs.node_owners)?;
        x = x.f_addmm(&hidden.f_addmm_(&heard, up)?.f_relu_()?, down)?;
    }
    let x = normalise(&x)?;
    // [1 + positions, width]
    let sum = pool(&x)?;
    // [free lines, width]
    let mut lines = line_bias.f_addmm(&sum, whole)?.f_index_select(0, &inputs.line_owners)?;
    let lines = lines.f_add_(&inputs.line_ends.of(&x.f_mm(end)?, None)?)?.f_relu_()?;
    let margins = margin_bias.f_addmm(&sum.f_slice(0, 1, None, 1)?, margin_up)?.f_relu_()?;
    Ok(Outputs { lines: lines.f_mm(line_out)?, margins: margins.f_mm(margin_out)? })
}
