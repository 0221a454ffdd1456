//! From a batch to the gradients of the weights: forward, loss, backward.

use dotzero_network::Weights;
use tch::{Device, Kind, TchError, Tensor};

use crate::TchResult;
use crate::backward::backward;
use crate::forward::{Outputs, forward};
use crate::loss::{BatchLoss, loss};
use crate::scatter_add::send;
use crate::targets::{PackedBatch, Targets};
use crate::tensors::NetworkTensors;

/// A batch's part in the gradient of the mean loss over a step's rows.
pub struct Gradients {
    pub weights: Weights<Tensor>,
    /// As in [`BatchLoss::reported`].
    pub losses: Tensor,
}

impl Gradients {
    /// `step_rows` are the rows of the whole step, of which `batch` may be a share.
    pub fn by_autograd(
        weights: Weights<Tensor>,
        batch: &PackedBatch,
        step_rows: usize,
    ) -> TchResult<Gradients> {
        let network = NetworkTensors::new(weights)?;
        let loss = batch_loss(&network, batch)?;
        let mean = loss.total.f_div_scalar(step_rows as f64)?;

        let inputs = network.weights.each_ref();
        let mut found =
            Tensor::f_run_backward(&[mean], &inputs.clone().into_vec(), false, false)?.into_iter();
        let weights =
            inputs.try_map(|_| found.next().ok_or(TchError::Shape("a gradient is missing".into())))?;
        Ok(Gradients { weights, losses: loss.reported })
    }

    /// The same by the written backward pass, which a CPU takes in bf16.
    ///
    /// The network runs in the precision of `weights`. The loss and the gradients are in f32.
    pub fn by_written_pass(
        weights: Weights<Tensor>,
        batch: &PackedBatch,
        step_rows: usize,
    ) -> TchResult<Gradients> {
        let kind = weights.embed_node.f_kind()?;
        let network = NetworkTensors::new(weights)?;
        let (graph, targets) = batch.send(Device::Cpu, kind)?;
        let (transposed, _) = send(&batch.batch.input.transposed_graph(), &[], Device::Cpu, kind)?;

        let (outputs, activations) = forward(&network, &graph, true)?;
        let (d_outputs, loss) = output_gradients(outputs, &targets, step_rows)?;
        let gradients = backward(&network, &transposed, activations, &d_outputs)?;

        Ok(Gradients {
            weights: gradients.try_map(|gradient| gradient.f_to_kind(Kind::Float))?,
            losses: loss.reported,
        })
    }

    pub fn add(&mut self, other: &Gradients) -> TchResult<()> {
        for (sum, gradient) in self.weights.each_mut().zip(other.weights.each_ref()).into_vec() {
            *sum = sum.f_add_(gradient)?;
        }
        self.losses = self.losses.f_add(&other.losses)?;
        Ok(())
    }
}

/// Autograd through the loss alone, back to the network's outputs.
fn output_gradients(
    outputs: Outputs,
    targets: &Targets,
    step_rows: usize,
) -> TchResult<(Outputs, BatchLoss)> {
    let outputs = Outputs {
        options: outputs.options.set_requires_grad(true),
        margins: outputs.margins.set_requires_grad(true),
    };
    let loss = loss(&outputs, targets)?;
    let mean = loss.total.f_div_scalar(step_rows as f64)?;

    let mut found = Tensor::f_run_backward(&[mean], &[outputs.options, outputs.margins], false, false)?;
    Ok((Outputs { options: found.remove(0), margins: found.remove(0) }, loss))
}

/// In f32, on the device of the network.
pub fn batch_loss(network: &NetworkTensors, batch: &PackedBatch) -> TchResult<BatchLoss> {
    let (graph, targets) = batch.send(network.weights.embed_node.device(), Kind::Float)?;
    let (outputs, _) = forward(network, &graph, false)?;
    loss(&outputs, &targets)
}
