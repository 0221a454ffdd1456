//! The gradient of a matrix of weights, in 8-bit integers.
//!
//! Its sums run over the rows of both factors, so each has a scale for each column. The noise of rounding is far
//! below that of drawing a batch.

use bytemuck::{must_cast, must_cast_slice, must_cast_slice_mut};

use super::int8_product::{ByteRange, QuantisedMatrix, SIGN_BITS, quantise_columns};
use super::matrix::Matrix;
use super::simd::{I8x64, I32x16, Kernel, LANES, Simd, with_simd};
use super::tiles::{Activation, Tiled, for_all_tiles, store};

/// The rows that share their scales. They stay in the cache, and a large one drowns no others.
const ROWS_AT_ONCE: usize = 256;

/// `d_weights += inputᵀ × d_output`
pub fn add_weight_gradient(kernel: Kernel, input: &Matrix, d_output: &Matrix, d_weights: &mut Matrix) {
    let (rows, width) = (d_weights.rows(), d_weights.width);
    let blocks = input.vectors.chunks(ROWS_AT_ONCE * input.width);

    for (block, d_block) in blocks.zip(d_output.vectors.chunks(ROWS_AT_ONCE * width)) {
        let (bytes, scales) = with_simd!(kernel, |simd| quantise_columns(simd, d_block, width, dither));
        let d_output = &QuantisedMatrix::from_parts(kernel, bytes, scales, ByteRange::SIGNED);
        let d_weights = &mut *d_weights;

        with_simd!(kernel, |simd| {
            let (mut input, scales) = quantise_columns(simd, block, input.width, |_| 0.0);
            for four_bytes in must_cast_slice_mut::<_, u32>(&mut input) {
                *four_bytes ^= SIGN_BITS;
            }

            let mut gradient =
                Int8Gradient { input: &input, input_scales: must_cast_slice(&scales), d_output, d_weights };
            for_all_tiles(simd, &mut gradient, rows, width);
        });
    }
}

/// Spread evenly between -½ and ½. Without it, the many small gradients that balance a few large ones would all round
/// to zero, and the weights would drift.
#[inline(always)]
fn dither(row: usize) -> f32 {
    (f32::from((row as u8).wrapping_mul(157)) - 127.5) / 256.0
}

struct Int8Gradient<'a> {
    /// For each 16 columns, all their steps.
    input: &'a [I8x64],
    input_scales: &'a [f32],
    d_output: &'a QuantisedMatrix,
    d_weights: &'a mut Matrix,
}

impl Tiled for Int8Gradient<'_> {
    const ROWS: usize = 4;

    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize) {
        let &QuantisedMatrix { ref weights, steps, ref scales, ref offsets, .. } = self.d_output;
        let d_outputs: [_; WIDTH] = std::array::from_fn(|v| &weights[(vector + v) * steps..][..steps]);

        // A tile's rows are lanes of one vector of the input. Saying so saves a check in the loop.
        let inputs = &self.input[row / LANES * steps..][..steps];
        let lane = (row % LANES).min(LANES - ROWS);

        let mut sums: [[I32x16; WIDTH]; ROWS] = [std::array::from_fn(|v| offsets[vector + v]); ROWS];
        for step in 0..steps {
            for (r, sums) in sums.iter_mut().enumerate() {
                for (sum, d_output) in sums.iter_mut().zip(d_outputs) {
                    *sum = simd.dot(*sum, must_cast(inputs[step].0[lane + r]), &d_output[step]);
                }
            }
        }

        let tile = self.d_output.rescaled(simd, sums, &self.input_scales[row..], vector);
        let width = scales.len();
        store(simd, tile, &mut self.d_weights.vectors[row * width + vector..], width, Activation::None);
    }
}
