//! A batch's sparse matrices on a device. Every step between two of the network's dense matrices is one of these.

use dotzero_network::encoding::{BatchGraph, MatrixPlace};
use tch::Tensor;

use crate::TchResult;
use crate::transfer::DeviceArrays;

pub type Graph = BatchGraph<ScatterAdd>;

pub struct ScatterAdd {
    columns: Tensor,
    starts: Tensor,
    weights: Option<Tensor>,
    /// If its rows are cut into pieces: what adds those up.
    pub of_pieces: Option<Box<ScatterAdd>>,
}

impl ScatterAdd {
    pub fn new(arrays: &DeviceArrays, place: &MatrixPlace) -> ScatterAdd {
        ScatterAdd {
            columns: arrays.indices(place.columns),
            starts: arrays.indices(place.starts),
            weights: place.weights.map(|weights| arrays.numbers(weights)),
            of_pieces: None,
        }
    }

    pub fn rows(&self) -> i64 {
        self.starts.size()[0]
    }

    /// Multiplies `[columns, width]` into `[rows, width]`.
    pub fn apply(&self, table: &Tensor) -> TchResult<Tensor> {
        let weights = self.weights.as_ref();
        let (sums, ..) =
            Tensor::f_embedding_bag(table, &self.columns, &self.starts, false, 0, false, weights, false)?;

        match &self.of_pieces {
            Some(of_pieces) => of_pieces.apply(&sums),
            None => Ok(sums),
        }
    }
}
