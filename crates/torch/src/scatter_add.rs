//! A batch's sparse matrices on a device. Every step between two of the network's dense matrices is one of these.

use dotzero_network::encoding::{Batch, BatchGraph, BatchSizes, SparseMatrix};
use tch::{Device, Kind, Tensor};

use crate::TchResult;

/// A [`SparseMatrix`] on a device.
pub struct ScatterAdd {
    pub columns: Tensor,
    starts: Tensor,
    weights: Option<Tensor>,
}

impl ScatterAdd {
    /// Multiplies `[columns, width]` into `[rows, width]`.
    pub fn apply(&self, table: &Tensor) -> TchResult<Tensor> {
        let weights = self.weights.as_ref();
        let (sums, ..) =
            Tensor::f_embedding_bag(table, &self.columns, &self.starts, false, 0, false, weights, false)?;
        Ok(sums)
    }
}

/// Sends a graph, and any other `numbers`, to a device as one tensor, and cuts that up there.
pub fn send(
    graph: &BatchGraph<SparseMatrix>,
    numbers: &[f32],
    device: Device,
    kind: Kind,
) -> TchResult<(BatchGraph<ScatterAdd>, Tensor)> {
    let mut all = Tensor::f_from_slice(&pack(graph, numbers))?;
    if device.is_cuda() {
        // From pinned memory the copy does not make this thread wait.
        // The public `pin_memory` prints a warning for every call that names a device, as tch's must.
        all = all.f_internal_pin_memory(device)?;
    }
    let all = all.f_to_device_(device, Kind::Int, device.is_cuda(), false)?;

    let mut start = 0;
    let mut take = |length: usize| {
        let part = all.f_narrow(0, start, length as i64);
        start += length as i64;
        part
    };
    let graph = graph.try_map(|matrix| -> TchResult<_> {
        Ok(ScatterAdd {
            columns: take(matrix.columns.len())?,
            starts: take(matrix.starts.len())?,
            weights: match matrix.weights.len() {
                0 => None,
                length => Some(take(length)?.f_view_dtype(Kind::Float)?.f_to_kind(kind)?),
            },
        })
    })?;
    Ok((graph, take(numbers.len())?.f_view_dtype(Kind::Float)?))
}

fn pack(graph: &BatchGraph<SparseMatrix>, numbers: &[f32]) -> Vec<i32> {
    let length = |matrix: &SparseMatrix| matrix.columns.len() + matrix.starts.len() + matrix.weights.len();
    let bits = |number: &f32| number.to_bits() as i32;
    let mut words = Vec::with_capacity(graph.matrices().map(length).iter().sum::<usize>() + numbers.len());

    for matrix in graph.matrices() {
        words.extend_from_slice(&matrix.columns);
        words.extend_from_slice(&matrix.starts);
        words.extend(matrix.weights.iter().map(bits));
    }
    words.extend(numbers.iter().map(bits));
    words
}

/// Pads a batch as libtorch needs it in this precision.
pub fn pad(batch: &mut Batch, kind: Kind) {
    // Chains and loops alone have no node, and libtorch cannot normalise an empty matrix.
    let mut rows = BatchSizes { node: batch.real.node.max(1), ..batch.real };

    // In bf16 it builds a kernel for each size of matrix, so only a few sizes should occur.
    if kind == Kind::BFloat16 {
        for count in [&mut rows.node, &mut rows.option, &mut rows.position] {
            *count = count.next_multiple_of((count.next_power_of_two() / 16).max(16));
        }
    }
    batch.pad_to(rows);
}
