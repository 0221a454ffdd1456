//! The most that a kernel could do: its products of bytes, with nothing to load, quantise or add up.

use std::hint::black_box;

use super::simd::{I8x64, I32x16, Kernel, LANES, Simd, with_simd};

const ROUNDS: usize = 1024;
const ROWS: usize = 5;

/// Returns the multiply-adds that it did.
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
