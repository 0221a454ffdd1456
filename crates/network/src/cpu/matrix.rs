//! Matrices whose rows are whole vectors, and a model's weights in that form.

use std::ops::Range;

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use super::simd::{F32x16, LANES, ZERO};
use crate::{Array, TensorSpec};

/// Row by row. The lanes beyond the last column hold zeros.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    /// Of a row, in vectors.
    pub width: usize,
    pub vectors: Vec<F32x16>,
}

impl Matrix {
    pub fn zeros(rows: usize, width: usize) -> Matrix {
        Matrix { width, vectors: vec![ZERO; rows * width] }
    }

    /// As [`Matrix::zeros`], in the memory that it has.
    pub fn reset(&mut self, rows: usize, width: usize) {
        self.vectors.clear();
        self.reshape(rows, width);
    }

    /// For what is about to be overwritten.
    pub fn reshape(&mut self, rows: usize, width: usize) {
        self.width = width;
        self.vectors.resize(rows * width, ZERO);
    }

    /// Makes it `rows` copies of a bias.
    pub fn repeat(&mut self, rows: usize, bias: &Matrix) {
        self.width = bias.width;
        self.vectors.clear();
        for _ in 0..rows {
            self.vectors.extend_from_slice(&bias.vectors);
        }
    }

    pub fn rows(&self) -> usize {
        self.vectors.len() / self.width
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[F32x16] {
        &self.vectors[row * self.width..][..self.width]
    }

    pub fn rows_in(&self, rows: Range<usize>) -> &[F32x16] {
        &self.vectors[rows.start * self.width..rows.end * self.width]
    }

    pub fn rows_mut(&mut self, rows: Range<usize>) -> &mut [F32x16] {
        &mut self.vectors[rows.start * self.width..rows.end * self.width]
    }

    pub fn all_numbers(&self) -> &[f32] {
        must_cast_slice(&self.vectors)
    }

    pub fn all_numbers_mut(&mut self) -> &mut [f32] {
        must_cast_slice_mut(&mut self.vectors)
    }

    /// A row with its padding.
    pub fn numbers(&self, row: usize) -> &[f32] {
        must_cast_slice(self.row(row))
    }

    pub fn numbers_mut(&mut self, row: usize) -> &mut [f32] {
        must_cast_slice_mut(self.rows_mut(row..row + 1))
    }

    /// Pads each row of `columns` numbers.
    pub fn from_numbers(numbers: &[f32], columns: usize) -> Matrix {
        let mut matrix = Matrix::zeros(numbers.len() / columns, columns.div_ceil(LANES));
        for (row, numbers) in numbers.chunks(columns).enumerate() {
            matrix.numbers_mut(row)[..columns].copy_from_slice(numbers);
        }
        matrix
    }

    /// The first `columns` numbers of each row.
    pub fn to_numbers(&self, columns: usize) -> Vec<f32> {
        let mut numbers = Vec::with_capacity(self.rows() * columns);
        for row in 0..self.rows() {
            numbers.extend_from_slice(&self.numbers(row)[..columns]);
        }
        numbers
    }

    /// Its rows must fill whole vectors too.
    pub fn transposed(&self) -> Matrix {
        let mut transposed = Matrix::zeros(self.width * LANES, self.rows() / LANES);

        for (block, rows) in self.vectors.chunks_exact(LANES * self.width).enumerate() {
            for vector in 0..self.width {
                let square: [F32x16; LANES] = std::array::from_fn(|row| rows[row * self.width + vector]);
                for lane in 0..LANES {
                    let column = F32x16(std::array::from_fn(|row| square[row].0[lane]));
                    transposed.vectors[(vector * LANES + lane) * transposed.width + block] = column;
                }
            }
        }
        transposed
    }
}

/// How a tensor is cut into matrices: one for each layer, and for each input that a layer reads.
pub struct Padding {
    rows: usize,
    padded_rows: usize,
    /// Each part of a row is padded by itself, and has so many columns.
    parts: usize,
    columns: usize,
}

impl Padding {
    pub fn of(spec: &TensorSpec) -> Padding {
        let [rows, columns] = spec.sides();
        let padded_rows = if spec.role.is_matrix() { rows.next_multiple_of(LANES) } else { rows };
        Padding { rows, padded_rows, parts: spec.parts, columns: columns / spec.parts }
    }

    /// One at a time, so that not all need be in memory.
    pub fn pad(&self, array: &Array) -> impl Iterator<Item = Matrix> {
        array.values.chunks(self.rows * self.parts * self.columns).map(|numbers| {
            let mut matrix = Matrix::from_numbers(numbers, self.columns);
            matrix.reshape(self.padded_rows, self.parts * matrix.width);
            matrix
        })
    }

    pub fn unpad<'a>(&self, matrices: impl Iterator<Item = &'a Matrix>) -> Vec<f32> {
        let mut values = Vec::new();
        for matrix in matrices {
            for part in matrix.rows_in(0..self.rows).chunks(matrix.width / self.parts) {
                values.extend_from_slice(&must_cast_slice(part)[..self.columns]);
            }
        }
        values
    }
}
