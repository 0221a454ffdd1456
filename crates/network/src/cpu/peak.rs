//! Work by which a kernel is timed: its matrix products alone, and the most that the processor could do.

use std::hint::black_box;

use super::forward::NODES_AT_ONCE;
use super::int8_product::{ByteRange, QuantisedMatrix};
use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{I8x64, I32x16, Kernel, LANES, Simd, with_simd};
use super::tiles::Activation;

const ROUNDS: usize = 1024;
const ROWS: usize = 5;

/// Makes a step that takes nodes through a layer's two matrices, from f32 to f32, and returns its multiply-adds.
pub fn matrix_products(kernel: Kernel, width: usize) -> impl FnMut() -> usize {
    let width = width.next_multiple_of(LANES);
    let ones = |rows: usize, columns: usize| Matrix::from_numbers(&vec![1.0; rows * columns], columns);

    let up = QuantisedMatrix::new(kernel, &ones(width, 2 * width), ByteRange::SIGNED);
    let down = QuantisedMatrix::new(kernel, &ones(2 * width, width), ByteRange::UNSIGNED);
    let input = ones(NODES_AT_ONCE, width).vectors;
    let mut hidden = ones(NODES_AT_ONCE, 2 * width).vectors;
    let mut output = input.clone();
    let mut scratch = Scratch::default();

    move || {
        up.add_product(kernel, &mut scratch, &input, &mut hidden, Activation::Relu);
        down.add_product(kernel, &mut scratch, &hidden, &mut output, Activation::None);
        NODES_AT_ONCE * 4 * width * width
    }
}

/// Products of bytes with nothing to load, quantise or add up. Returns the multiply-adds that it did.
pub fn multiply_in_registers(kernel: Kernel) -> usize {
    with_simd!(kernel, |simd| multiply(simd))
}

#[inline(always)]
fn multiply<S: Simd>(simd: S) -> usize {
    // Enough sums that none waits for the last instruction on it, and no more than the registers hold.
    if S::REGISTERS > 16 { multiply_by::<4>(simd) } else { multiply_by::<1>(simd) }
}

#[inline(always)]
fn multiply_by<const WIDTH: usize>(simd: impl Simd) -> usize {
    let weights = black_box([I8x64([[1, -1, 2, -2]; LANES]); WIDTH]);
    let mut sums = [[I32x16::default(); WIDTH]; ROWS];

    for inputs in black_box(&[[[3; 4]; ROWS]; ROUNDS]) {
        for (sums, &inputs) in sums.iter_mut().zip(inputs) {
            for (sum, weights) in sums.iter_mut().zip(&weights) {
                *sum = simd.dot(*sum, inputs, weights);
            }
        }
    }

    black_box(sums);
    ROUNDS * ROWS * WIDTH * 4 * LANES
}
