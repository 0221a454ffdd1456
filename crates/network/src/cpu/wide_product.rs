//! The int8 product in WebAssembly, which multiplies no bytes but has a dot product of 16-bit pairs.
//!
//! So both factors are widened beforehand. The sums are those of every other kernel.

use std::arch::wasm32::*;

use bytemuck::must_cast;

use super::int8_product::QuantisedMatrix;
use super::network::{Product, Scratch};
use super::simd::{F32x16, Kernel, LANES, Portable, Simd};
use super::tiles::{Activation, Tiled, for_all_tiles, store};

/// The weights from two inputs to each of 16 outputs.
type Pair = [v128; 4];

pub struct WideMatrix {
    /// For each 16 columns, all their pairs.
    pairs: Vec<Pair>,
    /// Without its weights.
    narrow: QuantisedMatrix,
}

impl From<QuantisedMatrix> for WideMatrix {
    fn from(mut narrow: QuantisedMatrix) -> WideMatrix {
        let mut pairs = Vec::new();

        for step in std::mem::take(&mut narrow.weights) {
            pairs.push(must_cast(step.0.map(|[a, b, _, _]| [i16::from(a), i16::from(b)])));
            pairs.push(must_cast(step.0.map(|[_, _, c, d]| [i16::from(c), i16::from(d)])));
        }
        WideMatrix { pairs, narrow }
    }
}

impl Product for WideMatrix {
    fn add_product(
        &self,
        _: Kernel,
        scratch: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    ) {
        self.narrow.quantise_rows(Portable, input, scratch);
        scratch.words.clear();
        scratch.words.extend(scratch.bytes[..input.len()].iter().map(|&bytes| widened(bytes)));

        let Scratch { words, scales: row_scales, .. } = scratch;
        let mut product =
            WideProduct { input: words.as_flattened(), row_scales, matrix: self, output, activation };
        for_all_tiles(Portable, &mut product, row_scales.len(), self.narrow.scales.len());
    }
}

/// Two inputs in each word.
#[inline(always)]
fn widened(bytes: [u8; LANES]) -> [u32; LANES / 2] {
    must_cast([u16x8_extend_low_u8x16(must_cast(bytes)), u16x8_extend_high_u8x16(must_cast(bytes))])
}

struct WideProduct<'a> {
    input: &'a [u32],
    row_scales: &'a [f32],
    matrix: &'a WideMatrix,
    output: &'a mut [F32x16],
    activation: Activation,
}

impl Tiled for WideProduct<'_> {
    const ROWS: usize = 2;

    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize) {
        let WideMatrix { pairs, narrow } = self.matrix;
        let width = narrow.scales.len();
        let steps = pairs.len() / width;
        let inputs: [_; ROWS] = std::array::from_fn(|r| &self.input[(row + r) * steps..][..steps]);
        let weights: [_; WIDTH] = std::array::from_fn(|v| &pairs[(vector + v) * steps..][..steps]);

        let mut sums: [[Pair; WIDTH]; ROWS] =
            [std::array::from_fn(|v| must_cast(narrow.offsets[vector + v])); ROWS];
        for step in 0..steps {
            for (sums, input) in sums.iter_mut().zip(inputs) {
                let input = u32x4_splat(input[step]);

                for (sums, weights) in sums.iter_mut().zip(weights) {
                    for (sum, &weights) in sums.iter_mut().zip(&weights[step]) {
                        *sum = i32x4_add(*sum, i32x4_dot_i16x8(input, weights));
                    }
                }
            }
        }

        let tile =
            narrow.rescaled(simd, sums.map(|sums| sums.map(must_cast)), &self.row_scales[row..], vector);
        store(simd, tile, &mut self.output[row * width + vector..], width, self.activation);
    }
}
