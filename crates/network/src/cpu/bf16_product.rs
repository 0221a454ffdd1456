//! The products of `float_product` with their factors rounded to bf16, and their sums still in f32.
//!
//! Each two terms of a sum become a pair. The same tiles then multiply matrices of half the depth.

use std::cell::RefCell;

use super::float_product::{ROWS_AT_ONCE, add_product_on, add_weight_gradient_on};
use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{Bf16, F32x16, Kernel, ZERO};
use super::tiles::Activation;

thread_local! {
    /// Room for both factors.
    static PAIRS: RefCell<[Matrix; 2]> = RefCell::default();
}

/// The right factor of a product.
pub struct PairedMatrix {
    bf16: Bf16,
    pairs: Matrix,
}

impl PairedMatrix {
    pub fn new(bf16: Bf16, matrix: &Matrix) -> PairedMatrix {
        let mut pairs = Matrix::default();
        bf16.run(
            #[inline(always)]
            || pair_rows(bf16, &matrix.vectors, matrix.width, &mut pairs),
        );
        PairedMatrix { bf16, pairs }
    }
}

impl Product for PairedMatrix {
    fn add_product(
        &self,
        _: Kernel,
        _: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    ) {
        let PairedMatrix { bf16, ref pairs } = *self;

        PAIRS.with_borrow_mut(|[left, _]| {
            bf16.run(
                #[inline(always)]
                || {
                    pair_columns(bf16, input, left);
                    add_product_on(bf16, &left.vectors, pairs, output, activation);
                },
            )
        })
    }
}

pub fn add_weight_gradient(bf16: Bf16, input: &Matrix, d_output: &Matrix, d_weights: &mut Matrix) {
    let inputs = input.vectors.chunks(2 * ROWS_AT_ONCE * input.width);
    let blocks = inputs.zip(d_output.vectors.chunks(2 * ROWS_AT_ONCE * d_output.width));

    PAIRS.with_borrow_mut(|[left, right]| {
        bf16.run(
            #[inline(always)]
            || {
                for (inputs, d_outputs) in blocks {
                    pair_rows(bf16, inputs, input.width, left);
                    pair_rows(bf16, d_outputs, d_output.width, right);
                    add_weight_gradient_on(bf16, &left.vectors, &right.vectors, d_weights);
                }
            },
        )
    })
}

#[inline(always)]
fn pair_columns(bf16: Bf16, vectors: &[F32x16], pairs: &mut Matrix) {
    pairs.reshape(vectors.len().div_ceil(2), 1);

    for (pairs, two) in pairs.vectors.iter_mut().zip(vectors.chunks(2)) {
        *pairs = bf16.pair_neighbours(two[0], *two.get(1).unwrap_or(&ZERO));
    }
}

/// An odd row at the end is paired with zeros.
#[inline(always)]
fn pair_rows(bf16: Bf16, vectors: &[F32x16], width: usize, pairs: &mut Matrix) {
    pairs.reshape(vectors.len().div_ceil(2 * width), width);

    for (pairs, two_rows) in pairs.vectors.chunks_exact_mut(width).zip(vectors.chunks(2 * width)) {
        for (index, pairs) in pairs.iter_mut().enumerate() {
            *pairs = bf16.pair_lanes(two_rows[index], *two_rows.get(width + index).unwrap_or(&ZERO));
        }
    }
}
