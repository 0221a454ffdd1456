//! Matrix products in f32, for the forward pass and for the gradients of weights.

use bytemuck::must_cast_slice;

use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{F32x16, Kernel, Simd, ZERO, with_simd};
use super::tiles::{Activation, Tiled, for_all_tiles, store};

/// The rows that a gradient takes in at a time, so that they stay in the first cache.
const ROWS_AT_ONCE: usize = 48;

impl Product for Matrix {
    fn add_product(
        &self,
        kernel: Kernel,
        _: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    ) {
        let rows = output.len() / self.width;
        let input = must_cast_slice(input);

        with_simd!(kernel, |simd| {
            let mut product = Forward { input, inputs: self.rows(), weights: self, output, activation };
            for_all_tiles(simd, &mut product, rows, self.width);
        })
    }
}

/// `d_weights += inputᵀ × d_output`
pub fn add_weight_gradient(kernel: Kernel, input: &Matrix, d_output: &Matrix, d_weights: &mut Matrix) {
    let (inputs, width) = (d_weights.rows(), d_weights.width);
    let blocks = input.vectors.chunks(ROWS_AT_ONCE * input.width);

    for (block, d_output) in blocks.zip(d_output.vectors.chunks(ROWS_AT_ONCE * width)) {
        let d_weights = &mut *d_weights;

        with_simd!(kernel, |simd| {
            let mut gradient = Gradient { input: must_cast_slice(block), inputs, d_output, d_weights };
            for_all_tiles(simd, &mut gradient, inputs, width);
        });
    }
}

/// Turns the gradient of a relu's output into that of its input.
pub fn relu_backward(kernel: Kernel, output: &Matrix, gradient: &mut Matrix) {
    with_simd!(kernel, |simd| {
        for (gradient, &output) in gradient.vectors.iter_mut().zip(&output.vectors) {
            *gradient = simd.where_positive(*gradient, output);
        }
    })
}

struct Forward<'a> {
    input: &'a [f32],
    /// In a row of `input`.
    inputs: usize,
    weights: &'a Matrix,
    output: &'a mut [F32x16],
    activation: Activation,
}

impl Tiled for Forward<'_> {
    const ROWS: usize = 6;

    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize) {
        let width = self.weights.width;
        let inputs: [&[f32]; ROWS] =
            std::array::from_fn(|r| &self.input[(row + r) * self.inputs..][..self.inputs]);
        let mut sums = [[ZERO; WIDTH]; ROWS];

        for (index, weights) in (0..self.inputs).zip(self.weights.vectors.chunks_exact(width)) {
            let weights = &weights[vector..][..WIDTH];
            for (sums, input) in sums.iter_mut().zip(inputs) {
                add_multiple(simd, input[index], weights, sums);
            }
        }
        store(simd, sums, &mut self.output[row * width + vector..], width, self.activation);
    }
}

struct Gradient<'a> {
    input: &'a [f32],
    /// In a row of `input`.
    inputs: usize,
    d_output: &'a [F32x16],
    d_weights: &'a mut Matrix,
}

impl Tiled for Gradient<'_> {
    const ROWS: usize = 6;

    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize) {
        let width = self.d_weights.width;
        let mut sums = [[ZERO; WIDTH]; ROWS];

        for (input, d_output) in self.input.chunks_exact(self.inputs).zip(self.d_output.chunks_exact(width)) {
            let d_output = &d_output[vector..][..WIDTH];
            for (sums, &input) in sums.iter_mut().zip(&input[row..][..ROWS]) {
                add_multiple(simd, input, d_output, sums);
            }
        }
        store(simd, sums, &mut self.d_weights.vectors[row * width + vector..], width, Activation::None);
    }
}

#[inline(always)]
fn add_multiple<const WIDTH: usize>(
    simd: impl Simd,
    factor: f32,
    row: &[F32x16],
    sums: &mut [F32x16; WIDTH],
) {
    let factor = simd.splat(factor);
    for (sum, &vector) in sums.iter_mut().zip(row) {
        *sum = simd.mul_add(factor, vector, *sum);
    }
}
