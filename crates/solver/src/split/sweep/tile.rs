//! Margins in four bits each. A margin's parity is that of its boxes, so only its half is kept.

use std::array::from_fn;
use std::io::{self, Read, Write};

use bytemuck::{cast_slice, cast_slice_mut};

use super::bands::Band;
use crate::memory::prefetch;
use crate::split::simd::{LANES, Simd, Vector};
use crate::split::transpose::{TILE_ROWS, rows_to_columns};

/// Four bits hold the margins from here up.
const LEAST: i8 = -16;
/// Where the four bits of each plane are in a margin's distance from [`LEAST`].
const LOWER: u32 = 1;
const UPPER: u32 = 5;
const VECTORS_TO_PREFETCH: usize = 12;
const VECTORS_AHEAD: usize = 2;

/// Four bits for each margin of two vectors. It is not aligned, since the system's allocator is poor at using freed room
/// again for what is.
type Packed = [i8; LANES];

/// As many rows as are worked on side by side.
#[derive(Clone, Default)]
pub struct Tile {
    /// Row by row.
    lower: Box<[Packed]>,
    /// Empty unless the tile is wide: a margin does not fit into four bits. That takes a chain of 16 boxes or so.
    upper: Box<[Packed]>,
}

#[derive(Clone, Copy, Default)]
pub struct PackedRow<'a> {
    lower: &'a [Packed],
    upper: &'a [Packed],
    /// Of its boxes.
    parity: i8,
}

impl Tile {
    /// Of the tiles of a patch with these rows and columns, if none is wide.
    pub fn usual_bytes([rows, columns]: [&Band; 2]) -> usize {
        rows.states.len() * columns.width().div_ceil(2) * LANES
    }

    /// `rows` have a margin for each state of the band of `columns`.
    #[inline(always)]
    pub fn new(rows: &mut [Vector], columns: &Band) -> Tile {
        for row in rows.chunks_exact_mut(columns.width()) {
            cast_slice_mut::<_, i8>(row)[columns.states.len()..].fill(0);
        }

        let (lower, is_wide) = pack::<LOWER>(rows, columns.width());
        let upper = if is_wide { pack::<UPPER>(rows, columns.width()).0 } else { Box::default() };
        Tile { lower, upper }
    }

    #[inline(always)]
    pub fn row(&self, row: usize, parity: i8, columns: &Band) -> PackedRow<'_> {
        let width = columns.width().div_ceil(2);
        let span = row * width..(row + 1) * width;
        PackedRow {
            lower: &self.lower[span.clone()],
            upper: self.upper.get(span).unwrap_or_default(),
            parity,
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lower) + size_of_val(&*self.upper)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[u8::from(!self.upper.is_empty())])?;
        out.write_all(cast_slice(&self.lower))?;
        out.write_all(cast_slice(&self.upper))
    }

    pub fn read(source: &mut dyn Read, rows: usize, columns: &Band) -> io::Result<Tile> {
        let mut is_wide = [0];
        source.read_exact(&mut is_wide)?;

        let mut read_plane = |rows: usize| {
            let mut plane = vec![[0; LANES]; rows * columns.width().div_ceil(2)];
            source.read_exact(cast_slice_mut(&mut plane)).map(|()| plane.into())
        };
        Ok(Tile { lower: read_plane(rows)?, upper: read_plane(if is_wide == [0] { 0 } else { rows })? })
    }
}

impl PackedRow<'_> {
    /// Most rows are too short for the processor to see what comes next.
    #[inline(always)]
    pub fn prefetch(self) {
        for vector in 0..=self.lower.len().min(VECTORS_TO_PREFETCH) {
            prefetch(self.lower.as_ptr().wrapping_add(vector));
        }
    }

    /// To the start of `margins`. It may spoil the vector after the row.
    #[inline(always)]
    pub fn unpack(self, columns: &Band, margins: &mut [Vector]) {
        let (pairs, _) = margins.as_chunks_mut::<2>();
        let (parities, _) = columns.parities.as_chunks::<2>();

        for ((&packed, &[first, second]), pair) in self.lower.iter().zip(parities).zip(&mut *pairs) {
            *pair = [
                plus_bits::<LOWER>(least_margins(first, self.parity), packed, 0),
                plus_bits::<LOWER>(least_margins(second, self.parity), packed, 1),
            ];
        }
        for (&packed, [first, second]) in self.upper.iter().zip(pairs) {
            *first = plus_bits::<UPPER>(*first, packed, 0);
            *second = plus_bits::<UPPER>(*second, packed, 1);
        }
    }
}

/// Unpacks a tile's worth of rows into a vector for each column of their `band`. They are transposed while they are
/// still packed, which is half the work.
#[inline(always)]
pub fn unpack_columns(simd: impl Simd, rows: &[PackedRow], band: &Band, columns: &mut [Vector]) {
    let row_parities = Vector(from_fn::<_, TILE_ROWS, _>(|row| rows.get(row).map_or(0, |row| row.parity)));
    let least = [least_margins(row_parities, 0), least_margins(row_parities, 1)];
    let is_wide = rows.iter().any(|row| !row.upper.is_empty());

    let (columns, _) = columns[..band.width() * LANES].as_chunks_mut::<LANES>();
    let mut square = [Vector::ZERO; LANES];

    for (index, (pair, parities)) in columns.chunks_mut(2).zip(band.parities.chunks(2)).enumerate() {
        for row in rows {
            prefetch(row.lower.as_ptr().wrapping_add(index + VECTORS_AHEAD));
        }

        rows_to_columns(
            simd,
            0..rows.len(),
            |row| rows[row].lower.get(index).unwrap_or(&[0; LANES]),
            &mut square,
        );
        for (half, (columns, parities)) in pair.iter_mut().zip(parities).enumerate() {
            for ((column, packed), parity) in columns.iter_mut().zip(&square).zip(&parities.0) {
                *column = plus_bits::<LOWER>(least[*parity as usize & 1], packed.0, half);
            }
        }

        if is_wide {
            rows_to_columns(
                simd,
                0..rows.len(),
                |row| rows[row].upper.get(index).unwrap_or(&[0; LANES]),
                &mut square,
            );
            for (half, columns) in pair.iter_mut().enumerate() {
                for (column, packed) in columns.iter_mut().zip(&square) {
                    *column = plus_bits::<UPPER>(*column, packed.0, half);
                }
            }
        }
    }
}

/// One plane of rows of `width` vectors, and whether any margin has bits of the upper one.
#[inline(always)]
fn pack<const PLANE: u32>(rows: &[Vector], width: usize) -> (Box<[Packed]>, bool) {
    let mut plane = Vec::with_capacity(rows.len() / width * width.div_ceil(2));
    let mut all_bits = [0u8; LANES];

    for row in rows.chunks_exact(width) {
        for pair in row.chunks(2) {
            let (first, second) = (&pair[0], pair.get(1).unwrap_or(&Vector::ZERO));
            let mut packed = [0; LANES];

            for (lane, bits) in all_bits.iter_mut().enumerate() {
                let (first, second) =
                    (first.0[lane].wrapping_sub(LEAST) as u8, second.0[lane].wrapping_sub(LEAST) as u8);
                *bits |= first | second;
                packed[lane] = (first >> PLANE & 0xf | second >> PLANE << 4) as i8;
            }
            plane.push(packed);
        }
    }
    (plane.into(), all_bits.iter().fold(0, |all, bits| all | bits) >> UPPER > 0)
}

/// What four bits of zero stand for, where the two halves have boxes of these parities.
#[inline(always)]
fn least_margins(mut parities: Vector, other: i8) -> Vector {
    for parity in &mut parities.0 {
        *parity ^= LEAST + other;
    }
    parities
}

/// Adds what `packed` has of the first or the second of its vectors.
#[inline(always)]
fn plus_bits<const PLANE: u32>(mut margins: Vector, packed: Packed, half: usize) -> Vector {
    for (margin, &both) in margins.0.iter_mut().zip(&packed) {
        let bits = if half == 0 { both as u8 & 0xf } else { both as u8 >> 4 };
        *margin = margin.wrapping_add((bits << PLANE) as i8);
    }
    margins
}
