//! Autograd on the plain loss, which is the reference for the gradients that are written by hand.

use dotzero_network::encoding::Packing;
use dotzero_network::{Example, GraphModel, MeanLosses, TrainingBatch, Weights};
use tch::{Device, Kind, Tensor};

use crate::forward::forward;
use crate::loss::loss;
use crate::normalise::Norms;
use crate::scatter_add::ScatterAdd;
use crate::tensors::{NetworkTensors, to_tensor};
use crate::transfer::HostBuffer;

/// The gradients of the mean loss, and the terms that are reported.
pub fn by_autograd(model: &GraphModel, examples: &[Example]) -> (Weights<Tensor>, MeanLosses) {
    let tracked = |array| to_tensor(array, Device::Cpu, Kind::Float).unwrap().set_requires_grad(true);
    let network = NetworkTensors::new(model.weights.each_ref().map(tracked)).unwrap();
    let TrainingBatch { input, targets } = TrainingBatch::new(examples, model.encoding());

    let mut packing = Packing::default();
    let places = packing.add_graph(&[&input]);
    let mut buffer = HostBuffer::new(Device::Cpu);
    buffer.fill(&packing).unwrap();
    let arrays = buffer.send(Kind::Float).unwrap();
    let graph = places.map(|place| ScatterAdd::new(&arrays, &place));

    let outputs = forward(&network, &graph, &Norms::RMS, false).unwrap().outputs(&network.weights).unwrap();
    let (loss, reported) = loss(&outputs.options, &outputs.margins, &targets);
    loss.backward();
    (network.weights.map(|tensor| tensor.grad()), reported)
}
