//! From examples to the gradients of the weights: forward, loss, backward.

use dotzero_network::encoding::{BatchGraph, BatchSizes, Encoding, MatrixPlace, Packing};
use dotzero_network::{Example, TrainingBatch};
use tch::{Kind, Tensor};

use crate::TchResult;
use crate::backward::BackwardPass;
use crate::forward::{Activations, forward};
use crate::loss_gradient::LossGradient;
use crate::normalise::Norms;
use crate::scatter_add::ScatterAdd;
use crate::targets::{HostTargets, TargetPlaces};
use crate::tensors::NetworkTensors;
use crate::transfer::{DeviceArrays, HostBuffer};

/// A GPU adds up a row's entries one after another, and a common feature has one for every option of the batch.
const LONGEST_ROW: usize = 256;

/// All of a step that needs no device, so that any thread can do it ahead of time.
pub struct PackedBatch {
    pub rows: usize,
    pub buffer: HostBuffer,
    graph: BatchGraph<MatrixPlace>,
    /// Each with what adds up its pieces, if its rows are cut.
    transposed: BatchGraph<(MatrixPlace, Option<MatrixPlace>)>,
    targets: TargetPlaces,
}

impl PackedBatch {
    pub fn new(examples: &[Example], encoding: Encoding, mut buffer: HostBuffer) -> TchResult<PackedBatch> {
        let TrainingBatch { mut input, targets } = TrainingBatch::new(examples, encoding);
        // Chains and loops alone have no node, and libtorch cannot normalise an empty matrix.
        input.pad(BatchSizes { node: usize::from(input.real.node == 0), ..BatchSizes::default() });

        let host_targets = HostTargets::new(&targets);
        let in_pieces =
            input.transposed_graph().map(|mut matrix| (matrix.cut_long_rows(LONGEST_ROW), matrix));

        let mut packing = Packing::default();
        let graph = packing.add_graph(&[&input]);
        let targets = host_targets.pack(&mut packing);
        let transposed = in_pieces.each_ref().map(|(of_pieces, matrix)| {
            let mut add = |matrix| packing.add_matrix([(matrix, 0)]);
            (add(matrix), of_pieces.as_ref().map(add))
        });

        buffer.fill(&packing)?;
        Ok(PackedBatch { rows: examples.len(), buffer, graph, transposed, targets })
    }

    /// Writes the gradients of the summed loss, and returns [`LossGradient::log_likelihoods`].
    pub fn write_gradients(&self, network: &NetworkTensors, gradients: &NetworkTensors) -> TchResult<Tensor> {
        let arrays = self.buffer.send(Kind::Float)?;
        let (activations, loss) = self.forward_and_loss(network, &arrays)?;

        let transposed = &self.transposed.each_ref().map(|(place, of_pieces)| {
            let mut matrix = ScatterAdd::new(&arrays, place);
            matrix.of_pieces = of_pieces.as_ref().map(|place| Box::new(ScatterAdd::new(&arrays, place)));
            matrix
        });
        BackwardPass { network, transposed, gradients }.run(activations, &loss.d_outputs)?;
        Ok(loss.log_likelihoods)
    }

    pub fn log_likelihoods(&self, network: &NetworkTensors) -> TchResult<Tensor> {
        let (_, loss) = self.forward_and_loss(network, &self.buffer.send(Kind::Float)?)?;
        Ok(loss.log_likelihoods)
    }

    fn forward_and_loss(
        &self,
        network: &NetworkTensors,
        arrays: &DeviceArrays,
    ) -> TchResult<(Activations, LossGradient)> {
        let graph = self.graph.each_ref().map(|place| ScatterAdd::new(arrays, place));
        let norms = Norms::to_lengths(&graph, &network.weights.embed_node)?;
        let activations = forward(network, &graph, &norms, true)?;

        let targets = self.targets.unpack(arrays, self.rows as i64)?;
        let loss = LossGradient::new(&activations.outputs(&network.weights)?, &targets)?;
        Ok((activations, loss))
    }
}
