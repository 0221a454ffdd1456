//! The forward pass.
//!
//! Boxes exchange messages only through free lines, so the network sees chains directly, is the same under
//! every mirror and turn of the board, and serves every board with one set of weights. Messages are sums,
//! not means: the game is about counting.

use tch::{Device, Kind, TchError, Tensor};

use super::Shape;
use super::batch::Graph;
use super::sums::Sums;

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

/// Tensors in the order of [`Shape::parts`]: the embeddings, four for each layer, and the heads.
pub(super) type Weights<'a> = (&'a [Tensor; 2], &'a [[Tensor; 4]], &'a [Tensor; 7]);

pub(super) fn split(weights: &[Tensor]) -> Result<Weights<'_>, TchError> {
    let parts = weights.split_first_chunk().and_then(|(embed, rest)| Some((embed, rest.split_last_chunk()?)));
    let (embed, (layers, heads)) = parts.ok_or_else(|| TchError::Shape("too few weights".into()))?;
    Ok((embed, layers.as_chunks().0, heads))
}

/// The rows of a layer's `up` that take a box and its neighbours, and those that take the far ends of chains.
pub(super) fn split_up(up: &Tensor) -> Result<[Tensor; 2], TchError> {
    let width = up.size2()?.0 / 3;
    Ok([up.f_narrow(0, 0, 2 * width)?, up.f_narrow(0, 2 * width, width)?])
}

/// Each row of `x` scaled to a mean square of 1, and the length that it had.
///
/// That is RMS normalisation. libtorch's kernel for weights does it seven times as fast as its layer norm.
fn normalise(x: &Tensor, length: &Tensor) -> Result<(Tensor, Tensor), TchError> {
    Tensor::f_internal_weight_norm_interface(x, length, 0)
}

/// `keep` is shown what [`super::backward::backward`] needs, which takes it back in the opposite order.
pub(super) fn forward(
    weights: &[Tensor],
    graph: &Graph<Sums>,
    mut keep: impl FnMut(&[&Tensor]),
) -> Result<Outputs, TchError> {
    let ([embed_box, embed_position], layers, heads) = split(weights)?;
    let [whole, line_bias, end, line_out, margin_up, margin_bias, margin_out] = heads;

    // [nodes, width]
    let mut x = graph.node_owners.of(&graph.positions.of(embed_position)?)?;
    x = x.f_add_(&graph.boxes.of(embed_box)?)?;
    let (nodes, width) = x.size2()?;
    let length = Tensor::f_full([nodes, 1], (width as f64).sqrt(), (x.f_kind()?, x.device()))?;
    for [pooled, bias, up, down] in layers {
        let (y, lengths) = normalise(&x, &length)?;
        // [nodes, 2 width]: a box, and its neighbours.
        let near = graph.near.of(&y)?.f_view([nodes, 2 * width])?;
        // [1 + positions, width] and [far lists, width]. Nodes share these, so each is multiplied just once.
        let (sum, far) = (graph.members.of(&y)?, graph.far.of(&y)?);
        let [up_near, up_far] = split_up(up)?;
        let contexts = Tensor::f_cat(&[bias.f_addmm(&sum, pooled)?, far.f_mm(&up_far)?], 0)?;
        // [nodes, 2 width]
        let hidden = graph.contexts.of(&contexts)?.f_addmm_(&near, &up_near)?.f_relu_()?;
        keep(&[&x, &lengths, &near, &far, &sum, &hidden]);
        x = x.f_addmm(&hidden, down)?;
    }
    let (y, lengths) = normalise(&x, &length)?;
    let sum = graph.members.of(&y)?;
    // [free lines, width]
    let mut lines = graph.line_owners.of(&line_bias.f_addmm(&sum, whole)?)?;
    let lines = lines.f_add_(&graph.line_ends.of(&y.f_mm(end)?)?)?.f_relu_()?;
    // [1 + positions, 2 width]
    let margins = margin_bias.f_addmm(&sum, margin_up)?.f_relu_()?;
    keep(&[&x, &lengths, &length, &y, &sum, &lines, &margins]);
    // A product with just two columns is far slower than two with one.
    let column = |at| lines.f_mv(&line_out.f_select(1, at)?.f_contiguous()?);
    Ok(Outputs {
        lines: Tensor::f_stack(&[column(0)?, column(1)?], 0)?.f_tr()?,
        margins: margins.f_slice(0, 1, None, 1)?.f_mm(margin_out)?,
    })
}
