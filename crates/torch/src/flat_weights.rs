//! A number for every weight, all in one tensor, so that an operation of the optimiser does the whole network.

use dotzero_network::{Array, TensorSpec, Weights};
use tch::{Device, Kind, Tensor};

use crate::TchResult;
use crate::tensors::{to_array, to_tensor};

/// A GPU's fastest products need their matrices to begin at a multiple of so many numbers.
const ALIGNMENT: i64 = 16;

/// All but `all` are views of it.
pub struct FlatWeights {
    pub all: Tensor,
    /// `[matrices, width, 2 width]`: what Muon fits. A tall matrix is transposed, and a square one has zeros beside it.
    pub hidden: Tensor,
    /// `[numbers]`: what AdamW fits.
    pub outer: Tensor,
    pub by_name: Weights<Tensor>,
}

impl FlatWeights {
    pub fn zeros(specs: &Weights<TensorSpec>, device: Device) -> TchResult<FlatWeights> {
        let width = specs.embed_node.shape[1] as i64;
        let matrices: i64 = specs.iter().filter(|spec| spec.is_hidden).map(matrix_count).sum();
        let hidden_length = (matrices * width * 2 * width + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        let outer_length: i64 = specs.iter().filter(|spec| !spec.is_hidden).map(aligned_length).sum();

        let all = Tensor::f_zeros([hidden_length + outer_length], (Kind::Float, device))?;
        let hidden =
            all.f_narrow(0, 0, matrices * width * 2 * width)?.f_view([matrices, width, 2 * width])?;
        let outer = all.f_narrow(0, hidden_length, outer_length)?;

        let mut next_matrix = 0;
        let mut next_number = 0;
        let by_name = specs.each_ref().try_map(|spec| {
            let shape = Vec::from_iter(spec.shape.iter().map(|&size| size as i64));

            if !spec.is_hidden {
                let numbers = outer.f_narrow(0, next_number, shape.iter().product())?;
                next_number += aligned_length(spec);
                return numbers.f_view(&shape[..]);
            }

            let stack = hidden.f_narrow(0, next_matrix, matrix_count(spec))?;
            next_matrix += matrix_count(spec);
            match spec.sides() {
                [rows, columns] if rows > columns => stack.f_mt()?.f_view(&shape[..]),
                [_, columns] => stack.f_narrow(2, 0, columns as i64)?.f_view(&shape[..]),
            }
        })?;
        Ok(FlatWeights { all, hidden, outer, by_name })
    }

    pub fn from_arrays(
        specs: &Weights<TensorSpec>,
        arrays: &Weights<Array>,
        device: Device,
    ) -> TchResult<FlatWeights> {
        let mut flat = FlatWeights::zeros(specs, device)?;
        for (view, array) in flat.by_name.each_mut().zip(arrays.each_ref()).into_vec() {
            view.f_copy_(&to_tensor(array, device, Kind::Float)?)?;
        }
        Ok(flat)
    }

    pub fn to_arrays(&self) -> TchResult<Weights<Array>> {
        self.by_name.each_ref().try_map(to_array)
    }

    pub fn views(&self) -> Weights<Tensor> {
        self.by_name.each_ref().map(Tensor::shallow_clone)
    }
}

/// Those in a tensor's stack.
pub fn matrix_count(spec: &TensorSpec) -> i64 {
    (spec.shape.iter().product::<usize>() / spec.sides().iter().product::<usize>()) as i64
}

fn aligned_length(spec: &TensorSpec) -> i64 {
    spec.shape.iter().product::<usize>().next_multiple_of(ALIGNMENT as usize) as i64
}
