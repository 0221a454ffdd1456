//! A model's weights, laid out for the kernels.

use super::fitted_matrix::FittedMatrix;
use super::int8_product::{ByteRange, QuantisedMatrix};
use super::matrix::{Matrix, Padding};
use super::simd::{F32x16, Kernel, LANES};
use super::tiles::Activation;
use crate::{Array, GraphModel, NetworkShape, Precision, TensorSpec, Weights};

/// A matrix of weights, in whatever precision.
pub trait Product: Send + Sync {
    /// `output = activation(output + input × self)`
    fn add_product(
        &self,
        kernel: Kernel,
        scratch: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    );
}

/// Room for a product's quantised input.
#[derive(Default)]
pub struct Scratch {
    pub bytes: Vec<[u8; LANES]>,
    /// For each row, what a step of 1 stands for.
    pub scales: Vec<f32>,
    /// The bytes once more, in 16 bits each.
    #[cfg(target_arch = "wasm32")]
    pub words: Vec<[u32; LANES / 2]>,
}

/// Each tensor is in one of the two sets, with an item for each matrix of its stack.
pub struct Layers<M> {
    pub shape: NetworkShape,
    /// Embeddings and biases, which are only added up, and stay in f32.
    pub tables: Weights<Vec<Matrix>>,
    pub matrices: Weights<Vec<M>>,
}

impl<M> Layers<M> {
    fn new(
        shape: NetworkShape,
        specs: &Weights<TensorSpec>,
        weights: &Weights<Array>,
        convert: impl Fn(Matrix, &TensorSpec) -> M,
    ) -> Layers<M> {
        let tensors = specs.each_ref().zip(weights.each_ref());

        let tables = tensors.clone().map(|(spec, array)| {
            if spec.role.is_matrix() { Vec::new() } else { Padding::of(spec).pad(array).collect() }
        });
        let matrices = tensors.map(|(spec, array)| {
            if !spec.role.is_matrix() {
                return Vec::new();
            }
            Padding::of(spec).pad(array).map(|matrix| convert(matrix, spec)).collect()
        });
        Layers { shape, tables, matrices }
    }
}

impl Layers<FittedMatrix> {
    pub fn for_fitting(model: &GraphModel, kernel: Kernel, precision: Precision) -> Layers<FittedMatrix> {
        Layers::new(model.shape, &model.tensors(), &model.weights, |matrix, spec| {
            // The gradients of a head's outputs differ too much in size to share a scale.
            let is_quantised = precision == Precision::Int8 && spec.is_hidden;
            FittedMatrix::new(kernel, matrix, is_quantised.then(|| ByteRange::before(spec.role)))
        })
    }

    /// The tables and the matrices as one set.
    pub fn tensors(&self) -> Weights<impl Iterator<Item = &Matrix>> {
        let both = self.tables.each_ref().zip(self.matrices.each_ref());
        both.map(|(tables, matrices)| tables.iter().chain(matrices.iter().map(|matrix| &matrix.weights)))
    }
}

impl Layers<Matrix> {
    pub fn in_f32(model: &GraphModel) -> Layers<Matrix> {
        Layers::new(model.shape, &model.tensors(), &model.weights, |matrix, _| matrix)
    }
}

impl<M: From<QuantisedMatrix>> Layers<M> {
    pub fn in_int8(model: &GraphModel, kernel: Kernel) -> Layers<M> {
        Layers::new(model.shape, &model.tensors(), &model.weights, |matrix, spec| {
            QuantisedMatrix::new(kernel, &matrix, ByteRange::before(spec.role)).into()
        })
    }
}
