//! The backward pass: [`crate::forward`] read from the bottom up. `d_x` is the gradient of `x`.
//!
//! Autograd gives the same gradients, and a test holds these to it. But it sorts the entries of every scatter-add
//! again in each layer. Here that gradient is the transposed scatter-add, which the host has made.

use tch::Tensor;

use crate::TchResult;
use crate::forward::{Activations, LayerActivations, Outputs, Residuals, StateActivations};
use crate::scatter_add::Graph;
use crate::tensors::{NetworkTensors, StateWeights};

pub struct BackwardPass<'a> {
    pub network: &'a NetworkTensors,
    pub transposed: &'a Graph,
    /// Are overwritten.
    pub gradients: &'a NetworkTensors,
}

/// The gradients of the residual streams, on their way down through the layers.
struct ResidualGradients {
    /// Of the streams themselves.
    node_sums: Tensor,
    position_sums: Tensor,
    option_sums: Tensor,
    /// Of the options' normalised states, which the layer above has read.
    states: Option<Tensor>,
}

/// Both factors of a matrix's gradient in each layer. With a row for each position they are small, and
/// are multiplied for all layers at once.
#[derive(Default)]
struct LayerFactors {
    inputs: Vec<Tensor>,
    d_products: Vec<Tensor>,
}

#[derive(Default)]
struct PositionFactors {
    state_whole: LayerFactors,
    node_whole: LayerFactors,
    position_up: LayerFactors,
    position_down: LayerFactors,
}

impl BackwardPass<'_> {
    pub fn run(&self, activations: Activations, d_outputs: &Outputs) -> TchResult<()> {
        let (mut d, mut d_nodes) = self.heads(&activations, d_outputs)?;
        let mut after = activations.last;
        let mut factors = PositionFactors::default();

        for (index, (before, inside)) in activations.layers.into_iter().enumerate().rev() {
            d_nodes = self.layer(index, [&before, &after], &inside, d_nodes, &mut d, &mut factors)?;
            after = before;
        }

        let gradients = &self.gradients.weights;
        if d.states.is_some() {
            factors.state_whole.write(&gradients.state_whole, Some(&gradients.state_bias))?;
        }
        factors.node_whole.write(&gradients.node_whole, Some(&gradients.node_bias))?;
        factors.position_up.write(&gradients.position_up, Some(&gradients.position_bias))?;
        factors.position_down.write(&gradients.position_down, None)?;

        self.embeddings(&after, &d_nodes, d)
    }

    /// Also returns the gradient of the normalised nodes, to which the last layer has yet to add.
    fn heads(
        &self,
        activations: &Activations,
        d_outputs: &Outputs,
    ) -> TchResult<(ResidualGradients, Tensor)> {
        let Activations { last, policy, margin_hidden, .. } = activations;
        let transposed = self.transposed;
        let gradients = &self.gradients.weights;
        let matrix = self.network.weights.each_ref().zip(gradients.each_ref());

        // The margin head
        let d_hidden = through_relu(margin_hidden, matrix.margin_out, &d_outputs.margins)?;
        let mut d_positions = through_product(&last.positions.output, matrix.margin_up, &d_hidden)?;
        add_up_rows(&d_hidden, &gradients.margin_bias)?;

        // The policy head
        let mut d_sums = through_relu(&policy.last, matrix.option_out, &d_outputs.options)?;
        let d_hidden = through_relu(&policy.hidden, matrix.option_down, &d_sums)?;
        let d_options = through_product(&policy.options.output, matrix.option_up, &d_hidden)?;
        add_up_rows(&d_hidden, &gradients.option_bias)?;
        d_sums = d_sums.f_add_(&policy.options.backward(&d_options)?)?;

        let d_from_ends = transposed.option_ends.apply(&d_sums)?;
        let d_nodes = through_product(&last.nodes.output, matrix.option_end, &d_from_ends)?;
        let d_from_position = transposed.option_positions.apply(&d_sums)?;
        let d_more = through_product(&last.positions.output, matrix.option_whole, &d_from_position)?;
        write(&transposed.leads.apply(&d_from_position)?, &gradients.embed_option)?;

        let position_sums = last.positions.backward(&d_positions.f_add_(&d_more)?)?;
        let node_sums = d_nodes.f_zeros_like()?;
        Ok((ResidualGradients { node_sums, position_sums, option_sums: d_sums, states: None }, d_nodes))
    }

    /// Takes `d`, and the gradient of the normalised nodes, from after a layer to before it.
    fn layer(
        &self,
        index: usize,
        [before, after]: [&Residuals; 2],
        inside: &LayerActivations,
        mut d_nodes: Tensor,
        d: &mut ResidualGradients,
        factors: &mut PositionFactors,
    ) -> TchResult<Tensor> {
        let transposed = self.transposed;
        let layer = &self.network.layers[index];
        let gradients = &self.gradients.layers[index];
        let (_, width) = d_nodes.size2()?;

        // Each position read itself and its nodes.
        let d_hidden =
            factors.position_down.through(&inside.position_hidden, &layer.position_down, &d.position_sums)?;
        let d_hidden = inside.position_hidden.f_threshold_backward(&d_hidden, 0)?;
        let d_pooled =
            factors.position_up.through(&inside.pooled, &layer.position_up, &d_hidden)?.f_chunk(2, 1)?;
        d_nodes = d_nodes.f_add_(&transposed.pooling.apply(&d_pooled[1])?)?;

        // Each node read its neighbours and its position.
        d.node_sums = d.node_sums.f_add_(&after.nodes.backward(&d_nodes)?)?;
        let down = (&layer.node_down, &gradients.node_down);
        let d_hidden = match &inside.gates {
            Some(gates) => through_gates(gates, &through_product(&inside.node_hidden, down, &d.node_sums)?)?,
            None => through_relu(&inside.node_hidden, down, &d.node_sums)?,
        };
        let d_messages = through_product(&inside.messages, (&layer.node_up, &gradients.node_up), &d_hidden)?;
        d_nodes = transposed.messages.apply(&d_messages.f_view([-1, width])?)?;

        let d_from_position = transposed.node_positions.apply(&d_hidden)?;
        let mut d_positions =
            factors.node_whole.through(&before.positions.output, &layer.node_whole, &d_from_position)?;

        if let (Some(weights), Some(gradients), Some(inside)) =
            (&layer.states, &gradients.states, &inside.states)
        {
            let [d_ends, d_whole] = self.states(
                (weights, gradients),
                [before, after],
                inside,
                &d_hidden,
                d,
                &mut factors.state_whole,
            )?;
            d_nodes = d_nodes.f_add_(&d_ends)?;
            d_positions = d_positions.f_add_(&d_whole)?;
        }

        // Not in place: `factors` has kept it.
        d.position_sums =
            d.position_sums.f_add(&before.positions.backward(&d_positions.f_add_(&d_pooled[0])?)?)?;
        Ok(d_nodes)
    }

    /// The same for a layer's update of the options' states. It returns what that adds to the gradients of the
    /// normalised nodes and positions.
    fn states(
        &self,
        (weights, gradients): (&StateWeights, &StateWeights),
        [before, after]: [&Residuals; 2],
        inside: &StateActivations,
        d_node_hidden: &Tensor,
        d: &mut ResidualGradients,
        state_whole: &mut LayerFactors,
    ) -> TchResult<[Tensor; 2]> {
        let transposed = self.transposed;

        // Each node read its options.
        let of_options = (&weights.node_options, &gradients.node_options);
        let mut d_states =
            transposed.node_options.apply(&through_product(&inside.messages, of_options, d_node_hidden)?)?;
        if let Some(from_above) = &d.states {
            d_states = d_states.f_add_(from_above)?;
        }
        d.option_sums = d.option_sums.f_add_(&after.options.backward(&d_states)?)?;

        // Each option read itself, its ends and its position.
        let d_hidden = through_relu(&inside.hidden, (&weights.down, &gradients.down), &d.option_sums)?;
        d.states = Some(through_product(&before.options.output, (&weights.up, &gradients.up), &d_hidden)?);

        let d_from_ends = transposed.option_ends.apply(&d_hidden)?;
        let d_from_position = transposed.option_positions.apply(&d_hidden)?;
        Ok([
            through_product(&before.nodes.output, (&weights.end, &gradients.end), &d_from_ends)?,
            state_whole.through(&before.positions.output, &weights.whole, &d_from_position)?,
        ])
    }

    fn embeddings(&self, embedded: &Residuals, d_nodes: &Tensor, mut d: ResidualGradients) -> TchResult<()> {
        let transposed = self.transposed;
        let gradients = &self.gradients.weights;

        let d_node_sums = d.node_sums.f_add_(&embedded.nodes.backward(d_nodes)?)?;
        let d_position_sums = d.position_sums.f_add_(&transposed.node_positions.apply(&d_node_sums)?)?;

        if let Some(d_states) = &d.states {
            d.option_sums = d.option_sums.f_add_(&embedded.options.backward(d_states)?)?;
        }

        // The policy head has written the rows of the lead.
        let _ = gradients
            .embed_option
            .shallow_clone()
            .f_add_(&transposed.option_features.apply(&d.option_sums)?)?;
        write(&transposed.node_features.apply(&d_node_sums)?, &gradients.embed_node)?;
        write(&transposed.position_features.apply(&d_position_sums)?, &gradients.embed_position)
    }
}

impl LayerFactors {
    /// As [`through_product`], but the matrix's gradient is left for later.
    fn through(&mut self, input: &Tensor, matrix: &Tensor, d_product: &Tensor) -> TchResult<Tensor> {
        self.inputs.insert(0, input.shallow_clone());
        self.d_products.insert(0, d_product.shallow_clone());
        times_transpose(d_product, matrix)
    }

    fn write(&self, d_matrices: &Tensor, d_biases: Option<&Tensor>) -> TchResult<()> {
        let inputs = Tensor::f_stack(&self.inputs, 0)?;
        let d_products = Tensor::f_stack(&self.d_products, 0)?;
        let (layers, _, outputs) = d_products.size3()?;

        let _ = inputs.f_mt()?.f_bmm_out(&d_matrices.f_view([layers, -1, outputs])?, &d_products)?;
        d_biases.map_or(Ok(()), |d_biases| add_up_rows(&d_products, d_biases))
    }
}

/// For `input × matrix`: writes the gradient of the matrix, and returns that of the input.
fn through_product(
    input: &Tensor,
    (matrix, d_matrix): (&Tensor, &Tensor),
    d_product: &Tensor,
) -> TchResult<Tensor> {
    let _ = input.f_tr()?.f_mm_out(d_matrix, d_product)?;
    times_transpose(d_product, matrix)
}

/// The same for an `input` that came out of a relu. It returns the gradient of what went into that.
fn through_relu(input: &Tensor, matrix: (&Tensor, &Tensor), d_product: &Tensor) -> TchResult<Tensor> {
    input.f_threshold_backward(&through_product(input, matrix, d_product)?, 0)
}

/// For `(1 + gates) × units`: the gradients of the gates, and of what went into the units' relu, side by side.
fn through_gates([gates, units]: &[Tensor; 2], d_output: &Tensor) -> TchResult<Tensor> {
    let d_units = units.f_threshold_backward(&d_output.f_addcmul(d_output, gates)?, 0)?;
    Tensor::f_cat(&[d_output.f_mul(units)?, d_units], 1)
}

fn times_transpose(left: &Tensor, right: &Tensor) -> TchResult<Tensor> {
    left.f_linear(right, None::<Tensor>)
}

fn add_up_rows(matrices: &Tensor, out: &Tensor) -> TchResult<()> {
    matrices.f_sum_intlist_out(out, -2, false, None).map(drop)
}

fn write(gradient: &Tensor, out: &Tensor) -> TchResult<()> {
    out.shallow_clone().f_copy_(gradient)
}
