//! Turns the rows of a tile into columns and back. A column is one vector, with a lane for each row.

use std::ops::Range;

use bytemuck::{Zeroable, must_cast_mut, must_cast_ref, must_cast_slice, must_cast_slice_mut};

use super::simd::{LANES, Simd, Vector};

/// The rows that are worked on side by side.
pub const TILE_ROWS: usize = LANES;
/// Processors shuffle bytes only within sixteen lanes, so that is the side of the squares that are transposed.
const SIDE: usize = 16;

type Quarters = [[i8; SIDE]; LANES / SIDE];

/// Makes 64 `columns` of one vector from each of these `rows`. The lanes of other rows may be spoiled.
#[inline(always)]
pub fn rows_to_columns<'a, S: Simd>(
    simd: S,
    rows: Range<usize>,
    vector_of_row: impl Fn(usize) -> &'a Vector,
    columns: &mut [Vector; LANES],
) {
    let width = size_of::<S::Register>();

    for quarter in rows.start / SIDE..rows.end.div_ceil(SIDE).min(LANES / SIDE) {
        let mut vectors = [&Vector::ZERO; SIDE];
        for (row, vector) in (quarter * SIDE..).zip(&mut vectors) {
            *vector = vector_of_row(row.min(rows.end - 1));
        }

        for register in 0..LANES / width {
            let mut squares = [S::Register::zeroed(); SIDE];
            for (lanes, vector) in squares.iter_mut().zip(vectors) {
                *lanes = must_cast_slice(std::slice::from_ref(vector))[register];
            }

            for (column, lanes) in (register * width..).zip(&transposed(simd, squares)) {
                for (square, &lanes) in bytemuck::bytes_of(lanes).as_chunks::<SIDE>().0.iter().enumerate() {
                    must_cast_mut::<_, Quarters>(&mut columns[column + square * SIDE])[quarter] =
                        bytemuck::must_cast(lanes);
                }
            }
        }
    }
}

/// Of whole rows, which lie end to end, each with a lane for each of the `columns`.
#[inline(always)]
pub fn tile_to_columns(simd: impl Simd, rows: &[Vector], columns: &mut [Vector]) {
    let width = columns.len() / LANES;

    for (vector, columns) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        rows_to_columns(simd, 0..rows.len() / width, |row| &rows[row * width + vector], columns);
    }
}

#[inline(always)]
pub fn columns_to_tile<S: Simd>(simd: S, columns: &[Vector], rows: &mut [Vector]) {
    let width = size_of::<S::Register>();
    let row_length = columns.len() / width;
    let rows: &mut [S::Register] = must_cast_slice_mut(rows);

    for (register, columns) in columns.chunks_exact(width).enumerate() {
        for (quarter, rows) in (0..LANES / SIDE).zip(rows.chunks_mut(SIDE * row_length)) {
            let mut squares = [S::Register::zeroed(); SIDE];
            for (column, lanes) in squares.iter_mut().enumerate() {
                for (square, lanes) in
                    bytemuck::bytes_of_mut(lanes).as_chunks_mut::<SIDE>().0.iter_mut().enumerate()
                {
                    *lanes = bytemuck::must_cast(
                        must_cast_ref::<_, Quarters>(&columns[column + square * SIDE])[quarter],
                    );
                }
            }

            for (row, lanes) in transposed(simd, squares).into_iter().enumerate() {
                if let Some(place) = rows.get_mut(row * row_length + register) {
                    *place = lanes;
                }
            }
        }
    }
}

/// Four perfect shuffles of their rows transpose the squares that lie side by side in these registers.
#[inline(always)]
fn transposed<S: Simd>(simd: S, rows: [S::Register; SIDE]) -> [S::Register; SIDE] {
    shuffled(simd, shuffled(simd, shuffled(simd, shuffled(simd, rows))))
}

#[inline(always)]
fn shuffled<S: Simd>(simd: S, rows: [S::Register; SIDE]) -> [S::Register; SIDE] {
    let mut shuffled = rows;
    for row in 0..SIDE / 2 {
        [shuffled[2 * row], shuffled[2 * row + 1]] = simd.interleave(rows[row], rows[row + SIDE / 2]);
    }
    shuffled
}
