//! Cuts a matrix product into tiles whose sums fit the registers, as in Goto and van de Geijn, "Anatomy of
//! High-Performance Matrix Multiplication", 2008.

use super::simd::{F32x16, Simd};

/// What happens to a product once it is added to its output.
#[derive(Clone, Copy, PartialEq)]
pub enum Activation {
    None,
    Relu,
}

/// A product that can work out any tile of its output.
pub trait Tiled {
    /// The rows of a full tile: as many as leave registers for the factors.
    const ROWS: usize;

    /// `ROWS` rows by `WIDTH` vectors, from `row` and `vector` on.
    fn tile<const ROWS: usize, const WIDTH: usize>(&mut self, simd: impl Simd, row: usize, vector: usize);
}

/// Works out an output of `rows` rows by `width` vectors.
#[inline(always)]
pub fn for_all_tiles<T: Tiled>(simd: impl Simd, product: &mut T, rows: usize, width: usize) {
    let mut row = 0;

    while row < rows {
        row += match rows - row {
            6.. if T::ROWS == 6 => strip::<6, _>(simd, product, row, width),
            4.. if T::ROWS >= 4 => strip::<4, _>(simd, product, row, width),
            2.. => strip::<2, _>(simd, product, row, width),
            _ => strip::<1, _>(simd, product, row, width),
        };
    }
}

/// Works out `ROWS` whole rows, and returns their number.
#[inline(always)]
fn strip<const ROWS: usize, S: Simd>(simd: S, product: &mut impl Tiled, row: usize, width: usize) -> usize {
    let widest = (S::REGISTERS * 3 / 4 / ROWS).clamp(1, 4);
    let mut vector = 0;

    while vector < width {
        let left = width - vector;

        if widest >= 4 && left >= 4 && left != 6 {
            product.tile::<ROWS, 4>(simd, row, vector);
            vector += 4;
        } else if widest >= 3 && left >= 3 {
            product.tile::<ROWS, 3>(simd, row, vector);
            vector += 3;
        } else {
            product.tile::<ROWS, 1>(simd, row, vector);
            vector += 1;
        }
    }
    ROWS
}

/// Adds a tile to the top left of `output`, whose rows have `width` vectors.
#[inline(always)]
pub fn store<const ROWS: usize, const WIDTH: usize>(
    simd: impl Simd,
    tile: [[F32x16; WIDTH]; ROWS],
    output: &mut [F32x16],
    width: usize,
    activation: Activation,
) {
    let least = simd.splat(if activation == Activation::Relu { 0.0 } else { f32::NEG_INFINITY });

    for (row, sums) in tile.iter().enumerate() {
        for (output, &sum) in output[row * width..][..WIDTH].iter_mut().zip(sums) {
            // In this order a NaN gets through, so that a diverging fit is noticed.
            *output = simd.max(least, simd.add(*output, sum));
        }
    }
}
