//! Turns the rows of a tile into columns and back. A column is one vector, with a lane for each row.

use std::ops::Range;
use std::slice;

use bytemuck::{
    Zeroable, cast_slice, cast_slice_mut, must_cast_mut, must_cast_ref, must_cast_slice, must_cast_slice_mut,
    pod_read_unaligned,
};

use super::simd::{LANES, Simd, Vector};

/// The rows that are worked on side by side.
pub const TILE_ROWS: usize = LANES;
/// Processors shuffle bytes only within sixteen lanes, so that is the side of the squares that are transposed.
const SIDE: usize = 16;

type Quarters = [[i8; SIDE]; LANES / SIDE];

/// An array with `$value` for each `$index` below [`SIDE`]. The compiler would not unroll a loop, and the squares
/// would then leave the registers at every step.
macro_rules! unrolled {
    (|$index:ident| $value:expr) => {
        unrolled!($index, $value, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($index:ident, $value:expr, $($number:literal)+) => {
        [$({ let $index: usize = $number; $value }),+]
    };
}

/// Makes 64 `columns` of one vector from each of these `rows`. The lanes of other rows may be spoiled.
#[inline(always)]
pub fn rows_to_columns<'a, S: Simd>(
    simd: S,
    rows: Range<usize>,
    vector_of_row: impl Fn(usize) -> &'a [i8; LANES],
    columns: &mut [Vector; LANES],
) {
    let width = size_of::<S::Register>();

    for quarter in rows.start / SIDE..rows.end.div_ceil(SIDE).min(LANES / SIDE) {
        for (register, columns) in columns.chunks_exact_mut(width).enumerate() {
            let squares = unrolled!(|row| {
                let vector = vector_of_row((quarter * SIDE + row).min(rows.end - 1));
                pod_read_unaligned::<S::Register>(must_cast_slice(&vector[register * width..][..width]))
            });

            let squares = transposed(simd, squares);
            unrolled!(|column| {
                for (square, &lanes) in cast_slice(slice::from_ref(&squares[column])).iter().enumerate() {
                    must_cast_mut::<_, Quarters>(&mut columns[column + square * SIDE])[quarter] = lanes;
                }
            });
        }
    }
}

/// Of whole rows, which lie end to end, each with a lane for each of the `columns`.
#[inline(always)]
pub fn tile_to_columns(simd: impl Simd, rows: &[Vector], columns: &mut [Vector]) {
    let width = columns.len() / LANES;

    for (vector, columns) in columns.as_chunks_mut().0.iter_mut().enumerate() {
        rows_to_columns(simd, 0..rows.len() / width, |row| &rows[row * width + vector].0, columns);
    }
}

#[inline(always)]
pub fn columns_to_tile<S: Simd>(simd: S, columns: &[Vector], rows: &mut [Vector]) {
    let width = size_of::<S::Register>();
    let row_length = columns.len() / width;
    let rows: &mut [S::Register] = must_cast_slice_mut(rows);

    for (register, columns) in columns.chunks_exact(width).enumerate() {
        for (quarter, rows) in (0..LANES / SIDE).zip(rows.chunks_mut(SIDE * row_length)) {
            let squares = unrolled!(|column| {
                let mut lanes = S::Register::zeroed();
                for (square, lanes) in cast_slice_mut(slice::from_mut(&mut lanes)).iter_mut().enumerate() {
                    *lanes = must_cast_ref::<_, Quarters>(&columns[column + square * SIDE])[quarter];
                }
                lanes
            });

            let squares = transposed(simd, squares);
            unrolled!(|row| {
                if let Some(place) = rows.get_mut(row * row_length + register) {
                    *place = squares[row];
                }
            });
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
    unrolled!(|row| simd.interleave(rows[row / 2], rows[(row + SIDE) / 2])[row % 2])
}
