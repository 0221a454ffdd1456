//! Products with a batch's sparse matrices, by which rows are embedded, passed along links and pooled.

use std::ops::Range;

use super::matrix::Matrix;
use super::simd::{F32x16, Kernel, Simd, ZERO, with_simd};
use crate::encoding::SparseMatrix;

/// `output += sparse[rows] × table`
pub fn scatter_add(
    kernel: Kernel,
    sparse: &SparseMatrix,
    rows: Range<usize>,
    table: &Matrix,
    output: &mut [F32x16],
) {
    let mut product = SparseProduct::<true> { sparse, rows, table, output };
    with_simd!(kernel, |simd| product.run(simd))
}

/// `output = sparse[rows] × table`
pub fn gather(
    kernel: Kernel,
    sparse: &SparseMatrix,
    rows: Range<usize>,
    table: &Matrix,
    output: &mut Matrix,
) {
    output.reshape(rows.len(), table.width);

    let mut product = SparseProduct::<false> { sparse, rows, table, output: &mut output.vectors };
    with_simd!(kernel, |simd| product.run(simd))
}

struct SparseProduct<'a, const ADDS: bool> {
    sparse: &'a SparseMatrix,
    rows: Range<usize>,
    table: &'a Matrix,
    output: &'a mut [F32x16],
}

impl<const ADDS: bool> SparseProduct<'_, ADDS> {
    #[inline(always)]
    fn run(&mut self, simd: impl Simd) {
        let mut vector = 0;

        while vector < self.table.width {
            vector += match self.table.width - vector {
                3 | 6 => self.columns::<3>(simd, vector),
                4.. => self.columns::<4>(simd, vector),
                _ => self.columns::<1>(simd, vector),
            };
        }
    }

    /// Works out `WIDTH` vectors of every row, in registers, and returns their number.
    #[inline(always)]
    fn columns<const WIDTH: usize>(&mut self, simd: impl Simd, vector: usize) -> usize {
        let SparseMatrix { columns, weights, .. } = self.sparse;
        let width = self.table.width;
        let table = &self.table.vectors[..];
        let mut start = vector;

        for row in self.rows.clone() {
            let entries = self.sparse.entries(row);
            let output = &mut self.output[start..start + WIDTH];
            start += width;
            if ADDS && entries.is_empty() {
                continue;
            }

            let mut sums = [ZERO; WIDTH];
            if ADDS {
                sums.copy_from_slice(output);
            }

            for entry in entries {
                let first = columns[entry] as usize * width + vector;
                add_row(simd, &table[first..first + WIDTH], weights.get(entry), &mut sums);
            }
            output.copy_from_slice(&sums);
        }
        WIDTH
    }
}

/// `d_table += sparseᵀ × d_output`, which is the gradient of [`scatter_add`].
pub fn scatter_add_backward(
    kernel: Kernel,
    sparse: &SparseMatrix,
    d_output: &[F32x16],
    d_table: &mut Matrix,
) {
    with_simd!(kernel, |simd| {
        for (row, gradient) in d_output.chunks_exact(d_table.width).enumerate() {
            for entry in sparse.entries(row) {
                let column = sparse.columns[entry] as usize;
                add_row(simd, gradient, sparse.weights.get(entry), d_table.rows_mut(column..column + 1));
            }
        }
    })
}

/// Adds each row of `rows` to `sum`.
pub fn add_up_rows(kernel: Kernel, rows: &[F32x16], sum: &mut [F32x16]) {
    with_simd!(kernel, |simd| {
        for row in rows.chunks_exact(sum.len()) {
            add_row(simd, row, None, sum);
        }
    })
}

#[inline(always)]
fn add_row(simd: impl Simd, row: &[F32x16], weight: Option<&f32>, sum: &mut [F32x16]) {
    if let Some(&weight) = weight {
        for (sum, &vector) in sum.iter_mut().zip(row) {
            *sum = simd.add(*sum, simd.mul(vector, simd.splat(weight)));
        }
    } else {
        for (sum, &vector) in sum.iter_mut().zip(row) {
            *sum = simd.add(*sum, vector);
        }
    }
}
