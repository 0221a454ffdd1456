//! Matrix products in 8-bit integers. Weights have a scale for each column, and inputs get one for each row.
//!
//! Sums of integers are exact, and a row's scale depends on that row alone. So no result depends on the kernel or
//! on the rest of the batch.

use bytemuck::must_cast;

use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{F32x16, I8x64, I32x16, Kernel, LANES, ROUNDS_TO_WHOLE, Simd, ZERO, with_simd};
use super::tiles::{Activation, Tiled, for_all_tiles, store};
use crate::TensorRole;

/// The inputs that [`Simd::dot`] takes at a time.
const STEP: usize = 4;
/// [`Simd::dot`] adds each two products in 16 bits, which hold 255 × 128. So two weights of one sign may add up to
/// 128, and rounding can add 1. That leaves weights over half a bit more than if each had to stay below 64.
const LARGEST_PAIR: f32 = 127.0;
/// Flipping these in four bytes turns signed ones into those of [`ByteRange::SIGNED`], and back.
pub const SIGN_BITS: u32 = 0x8080_8080;

/// How a range of inputs is mapped to bytes.
#[derive(Clone, Copy)]
pub struct ByteRange {
    /// The byte that stands for 0.
    zero: u8,
    /// How far from that the largest input lands.
    largest: f32,
}

impl ByteRange {
    pub const SIGNED: ByteRange = ByteRange { zero: 128, largest: 127.0 };
    /// What comes out of a relu needs no sign, and so gets another bit.
    pub const UNSIGNED: ByteRange = ByteRange { zero: 0, largest: 255.0 };

    pub fn before(role: TensorRole) -> ByteRange {
        if role == TensorRole::MatrixAfterRelu { ByteRange::UNSIGNED } else { ByteRange::SIGNED }
    }
}

pub struct QuantisedMatrix {
    /// For each 16 columns, all their steps.
    pub weights: Vec<I8x64>,
    pub steps: usize,
    /// For each column, what a weight of 1 stands for.
    pub scales: Vec<F32x16>,
    /// For each column, minus what inputs of 0 would add up to.
    pub offsets: Vec<I32x16>,
    input_range: ByteRange,
}

impl QuantisedMatrix {
    pub fn new(kernel: Kernel, matrix: &Matrix, input_range: ByteRange) -> QuantisedMatrix {
        let (weights, scales) =
            with_simd!(kernel, |simd| quantise_columns(simd, &matrix.vectors, matrix.width, |_| 0.0));
        QuantisedMatrix::from_parts(kernel, weights, scales, input_range)
    }

    pub fn from_parts(
        kernel: Kernel,
        weights: Vec<I8x64>,
        scales: Vec<F32x16>,
        input_range: ByteRange,
    ) -> QuantisedMatrix {
        let steps = weights.len() / scales.len();
        let mut offsets = Vec::new();

        for columns in weights.chunks(steps) {
            let zero_sums = with_simd!(kernel, |simd| {
                let mut sums = I32x16::default();
                for step in columns {
                    sums = simd.dot(sums, [input_range.zero; STEP], step);
                }
                sums
            });
            offsets.push(I32x16(zero_sums.0.map(|sum| -sum)));
        }
        QuantisedMatrix { weights, steps, scales, offsets, input_range }
    }

    /// Leaves the bytes of `input` in `scratch`, with a scale for each row.
    #[inline(always)]
    pub fn quantise_rows(&self, simd: impl Simd, input: &[F32x16], scratch: &mut Scratch) {
        let width = self.steps * STEP / LANES;
        let Scratch { bytes, scales, .. } = scratch;

        scales.resize(input.len() / width, 0.0);
        if bytes.len() < input.len() {
            bytes.resize(input.len(), [0; LANES]);
        }

        // In three passes, so that no row waits for its division.
        for (row, scale) in input.chunks_exact(width).zip(scales.iter_mut()) {
            let mut largest = simd.splat(1e-30);
            for &vector in row {
                largest = simd.max(largest, simd.abs(vector));
            }
            *scale = simd.max_of_lanes(largest);
        }
        for scale in scales.iter_mut() {
            *scale /= self.input_range.largest;
        }

        let zero = simd.splat(self.input_range.zero.into());
        for ((row, bytes), scale) in input.chunks_exact(width).zip(bytes.chunks_exact_mut(width)).zip(scales)
        {
            let factor = simd.splat(1.0 / *scale);
            for (bytes, &vector) in bytes.iter_mut().zip(row) {
                *bytes = simd.to_bytes(simd.add(simd.mul(vector, factor), zero));
            }
        }
    }

    /// What a tile of sums stands for, whose first is in `vector` and in the row of the first scale.
    #[inline(always)]
    pub fn rescaled<const ROWS: usize, const WIDTH: usize>(
        &self,
        simd: impl Simd,
        sums: [[I32x16; WIDTH]; ROWS],
        row_scales: &[f32],
        vector: usize,
    ) -> [[F32x16; WIDTH]; ROWS] {
        let mut tile = [[ZERO; WIDTH]; ROWS];
        for r in 0..ROWS {
            let row_scale = simd.splat(row_scales[r]);
            for v in 0..WIDTH {
                tile[r][v] =
                    simd.mul(simd.mul(simd.to_floats(sums[r][v]), self.scales[vector + v]), row_scale);
            }
        }
        tile
    }
}

/// For each 16 columns, all their steps, and their scales. Rows of zeros fill the last step.
///
/// A row's `dither` is added before rounding, and must be less than a half either way.
#[inline(always)]
pub fn quantise_columns(
    simd: impl Simd,
    rows: &[F32x16],
    width: usize,
    dither: impl Fn(usize) -> f32,
) -> (Vec<I8x64>, Vec<F32x16>) {
    let mut steps = Vec::with_capacity(rows.len().div_ceil(STEP * width) * width);
    let mut scales = Vec::with_capacity(width);

    for vector in 0..width {
        let row_of = |rows: &[F32x16], row: usize| *rows.get(row * width + vector).unwrap_or(&ZERO);

        let mut largest = simd.splat(1e-30);
        for pair in rows.chunks(2 * width) {
            let [first, second] = [row_of(pair, 0), row_of(pair, 1)];
            let alone = simd.max(simd.abs(first), simd.abs(second));
            largest = simd.max(largest, simd.max(alone, simd.abs(simd.add(first, second))));
        }
        let factors = F32x16(largest.0.map(|largest| LARGEST_PAIR / largest));
        scales.push(F32x16(largest.0.map(|largest| largest / LARGEST_PAIR)));

        for (index, step) in rows.chunks(STEP * width).enumerate() {
            let mut words = [0; LANES];
            for row in 0..STEP {
                let zero = simd.splat(128.0 + dither(STEP * index + row));
                let shifted = simd.add(simd.mul(row_of(step, row), factors), zero);
                let rounded = simd.add(shifted, simd.splat(ROUNDS_TO_WHOLE));
                for (word, number) in words.iter_mut().zip(rounded.0) {
                    *word |= (number.to_bits() & 0xff) << (8 * row);
                }
            }
            steps.push(must_cast(words.map(|word| (word ^ SIGN_BITS).to_le())));
        }
    }
    (steps, scales)
}

impl Product for QuantisedMatrix {
    fn add_product(
        &self,
        kernel: Kernel,
        scratch: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    ) {
        let width = self.scales.len();
        let rows = output.len() / width;

        with_simd!(kernel, |simd| {
            self.quantise_rows(simd, input, scratch);

            let (input, _) = scratch.bytes.as_flattened().as_chunks();
            let mut product =
                Int8Product { input, row_scales: &scratch.scales, matrix: self, output, activation };
            for_all_tiles(simd, &mut product, rows, width);
        })
    }
}

struct Int8Product<'a> {
    input: &'a [[u8; STEP]],
    row_scales: &'a [f32],
    matrix: &'a QuantisedMatrix,
    output: &'a mut [F32x16],
    activation: Activation,
}

impl Tiled for Int8Product<'_> {
    const ROWS: usize = 4;

    #[inline(always)]
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize) {
        let QuantisedMatrix { weights, steps, scales, offsets, .. } = self.matrix;
        let steps = *steps;
        let inputs: [_; ROWS] = std::array::from_fn(|r| &self.input[(row + r) * steps..][..steps]);
        let weights: [_; WIDTH] = std::array::from_fn(|v| &weights[(vector + v) * steps..][..steps]);

        let mut sums: [[I32x16; WIDTH]; ROWS] = [std::array::from_fn(|v| offsets[vector + v]); ROWS];
        for step in 0..steps {
            for (sums, input) in sums.iter_mut().zip(inputs) {
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = simd.dot(*sum, input[step], &weights[step]);
                }
            }
        }

        let tile = self.matrix.rescaled(simd, sums, &self.row_scales[row..], vector);
        store(simd, tile, &mut self.output[row * scales.len() + vector..], scales.len(), self.activation);
    }
}
