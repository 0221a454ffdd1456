//! The forward pass.
//!
//! Nodes exchange messages only along links, so the network is the same under every mirror and turn of the
//! board, and serves every board with one set of weights. Messages are sums, not means: the game is about
//! counting. The position has numbers of its own, in which it weighs up what all its nodes say.

use tch::{Device, Kind, TchError, Tensor};

use super::Shape;
use super::batch::Graph;
use super::sums::Sums;

/// For each option: the logit of its prior, a logit for winning, and its margin.
/// Only fitting asks for the last two: they make a lesson of every option, and not just of the position.
pub const OPTION_OUTPUTS: usize = 3;

pub struct Outputs {
    /// `[options, OPTION_OUTPUTS]`
    pub options: Tensor,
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

/// One layer's share of the tensors.
pub(super) struct Layer {
    /// `whole`, `bias`, `up` and `down`.
    pub node: [Tensor; 4],
    /// `bias`, `up` and `down`.
    pub position: [Tensor; 3],
}

/// The tensors, in the order of [`Shape::parts`].
pub(super) struct Weights {
    pub embed: [Tensor; 3],
    pub layers: Vec<Layer>,
    pub option: [Tensor; 6],
    pub margin: [Tensor; 3],
}

impl Weights {
    /// They share their numbers with `tensors`.
    pub fn new(tensors: &[Tensor]) -> Result<Weights, TchError> {
        let mut tensors: Vec<Tensor> = tensors.iter().map(Tensor::shallow_clone).collect();
        let (margin, option) = (take_last(&mut tensors)?, take_last(&mut tensors)?);
        let (stacks, mut layers) = (take_last::<7>(&mut tensors)?, Vec::new());
        for layer in 0..stacks[0].size()[0] {
            // An `up` is stored as a matrix for each of its inputs.
            let of_layer = |stack: &Tensor| stack.f_get(layer)?.f_view([-1, stack.size()[stack.dim() - 1]]);
            let mut tensors = stacks.iter().map(of_layer).collect::<Result<_, _>>()?;
            layers.push(Layer { position: take_last(&mut tensors)?, node: take_last(&mut tensors)? });
        }
        Ok(Weights { embed: take_last(&mut tensors)?, layers, option, margin })
    }
}

pub(super) fn take_last<const N: usize>(tensors: &mut Vec<Tensor>) -> Result<[Tensor; N], TchError> {
    let last = tensors.split_off(tensors.len().saturating_sub(N));
    last.try_into().map_err(|_| TchError::Shape("too few tensors".into()))
}

/// What [`super::backward::backward`] needs of the forward pass. It takes it back in the opposite order.
pub(super) struct Tape(pub Option<Vec<Tensor>>);

impl Tape {
    fn keep(&mut self, tensors: &[&Tensor]) {
        self.0.iter_mut().for_each(|kept| kept.extend(tensors.iter().map(|tensor| tensor.shallow_clone())));
    }

    /// Each row of `x` scaled to a mean square of 1.
    ///
    /// That is RMS normalisation. libtorch's kernel for weights does it seven times as fast as its layer norm.
    fn normalise(&mut self, x: &Tensor) -> Result<Tensor, TchError> {
        let (rows, width) = x.size2()?;
        let length = Tensor::f_full([rows, 1], (width as f64).sqrt(), (x.f_kind()?, x.device()))?;
        let (y, old_lengths) = Tensor::f_internal_weight_norm_interface(x, &length, 0)?;
        self.keep(&[x, &length, &old_lengths]);
        Ok(y)
    }
}

/// Each layer adds to `node_sums` and `position_sums`. `nodes` and `positions` are those, normalised.
pub(super) fn forward(weights: &Weights, graph: &Graph<Sums>, tape: &mut Tape) -> Result<Outputs, TchError> {
    let [embed_node, embed_option, embed_position] = &weights.embed;
    // [positions, width] and [nodes, width]
    let mut position_sums = graph.positions.of(embed_position)?;
    let mut node_sums = graph.nodes.of(embed_node)?.f_add_(&graph.node_owners.of(&position_sums)?)?;
    let (mut nodes, mut positions) = (tape.normalise(&node_sums)?, tape.normalise(&position_sums)?);

    for layer in &weights.layers {
        let [whole, bias, up, down] = &layer.node;
        // [nodes, 3 width], then [nodes, 2 width]
        let heard = graph.heard.of(&nodes)?.f_view([nodes.size2()?.0, -1])?;
        let hidden =
            graph.node_owners.of(&bias.f_addmm(&positions, whole)?)?.f_addmm_(&heard, up)?.f_relu_()?;
        tape.keep(&[&positions, &heard, &hidden]);
        node_sums = node_sums.f_addmm(&hidden, down)?;
        nodes = tape.normalise(&node_sums)?;

        let [bias, up, down] = &layer.position;
        // Both [positions, 2 width]
        let heard = Tensor::f_cat(&[&positions, &graph.members.of(&nodes)?], 1)?;
        let hidden = bias.f_addmm(&heard, up)?.f_relu_()?;
        tape.keep(&[&heard, &hidden]);
        position_sums = position_sums.f_addmm(&hidden, down)?;
        positions = tape.normalise(&position_sums)?;
    }

    let [end, whole, bias, up, down, option_out] = &weights.option;
    // [options, width]
    let mut option_sums =
        graph.options.of(embed_option)?.f_add_(&graph.option_ends.of(&nodes.f_mm(end)?)?)?;
    let option_sums = option_sums.f_add_(&graph.option_owners.of(&positions.f_mm(whole)?)?)?;
    let options = tape.normalise(&option_sums)?;
    let hidden = bias.f_addmm(&options, up)?.f_relu_()?;
    let verdicts = option_sums.f_addmm(&hidden, down)?.f_relu_()?;

    let [bias, up, margin_out] = &weights.margin;
    // [positions, 2 width]
    let margins = bias.f_addmm(&positions, up)?.f_relu_()?;
    tape.keep(&[&nodes, &positions, &options, &hidden, &verdicts, &margins]);
    // A product with so few columns is far slower than one for each.
    let columns = option_out.f_tr()?.f_contiguous()?.f_unbind(0)?;
    let columns = columns.iter().map(|column| verdicts.f_mv(column)).collect::<Result<Vec<_>, _>>()?;
    Ok(Outputs { options: Tensor::f_stack(&columns, 0)?.f_tr()?, margins: margins.f_mm(margin_out)? })
}
