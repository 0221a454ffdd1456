//! Turns rows of margins into columns and back, sixteen by sixteen.

use bytemuck::must_cast;
use wide::{i8x16, u8x16};

/// The margins in a vector.
pub const LANES: usize = 16;
/// The vectors in a column.
const GROUPS: usize = 4;
/// The rows that are worked on side by side.
pub const TILE_ROWS: usize = GROUPS * LANES;

/// One place in each row of a tile.
pub type Column = [i8x16; GROUPS];

/// `rows` is whole groups of sixteen rows, each as long as `columns`.
pub fn rows_to_columns(rows: &[i8x16], columns: &mut [Column]) {
    let width = columns.len() / LANES;

    for (group, rows) in rows.chunks_exact(LANES * width).enumerate().take(GROUPS) {
        for (vector, columns) in columns.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
            let square = transposed(std::array::from_fn(|row| rows[row * width + vector]));
            for (column, lanes) in columns.iter_mut().zip(square) {
                column[group] = lanes;
            }
        }
    }
}

pub fn columns_to_rows(columns: &[Column], rows: &mut [i8x16]) {
    let width = columns.len() / LANES;

    for (group, rows) in rows.chunks_mut(LANES * width).enumerate().take(GROUPS) {
        for (vector, columns) in columns.as_chunks::<LANES>().0.iter().enumerate() {
            let square = transposed(std::array::from_fn(|column| columns[column][group]));
            for (row, lanes) in square.into_iter().enumerate() {
                if let Some(place) = rows.get_mut(row * width + vector) {
                    *place = lanes;
                }
            }
        }
    }
}

/// Four perfect shuffles of its rows transpose a square of sixteen.
#[inline(always)]
fn transposed(square: [i8x16; LANES]) -> [i8x16; LANES] {
    must_cast(shuffled(shuffled(shuffled(shuffled(must_cast(square))))))
}

#[inline(always)]
fn shuffled(rows: [u8x16; LANES]) -> [u8x16; LANES] {
    let mut shuffled = rows;
    for row in 0..LANES / 2 {
        shuffled[2 * row] = u8x16::interleave_low(rows[row], rows[row + LANES / 2]);
        shuffled[2 * row + 1] = u8x16::interleave_high(rows[row], rows[row + LANES / 2]);
    }
    shuffled
}
