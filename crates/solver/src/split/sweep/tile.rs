//! Margins in four bits each. A margin's parity is that of its boxes, so only its half is kept.

use std::io::{self, Read, Write};

use bytemuck::{cast_slice, cast_slice_mut};

use super::bands::Band;
use crate::memory::prefetch;
use crate::split::simd::{LANES, Vector};

/// Four bits hold the margins from here up.
const LEAST: i8 = -16;
const ROWS_AHEAD: usize = 6;
const VECTORS_TO_PREFETCH: usize = 12;

/// As many rows as are worked on side by side.
#[derive(Clone, Default)]
pub struct Tile {
    /// Row by row. Unless it is wide, each holds two vectors of margins.
    ///
    /// They are not aligned, since the system's allocator is poor at using freed room again for what is.
    vectors: Box<[[i8; LANES]]>,
    /// Whether a margin does not fit into four bits, so that all have a byte. That takes a chain of 16 boxes or so.
    is_wide: bool,
}

#[derive(Clone, Copy)]
pub struct PackedRow<'a> {
    vectors: &'a [[i8; LANES]],
    is_wide: bool,
    parity: i8,
    columns: &'a Band,
}

impl Tile {
    /// Of the tiles of a patch with these rows and columns, if none is wide.
    pub fn usual_bytes([rows, columns]: [&Band; 2]) -> usize {
        rows.states.len() * columns.width().div_ceil(2) * LANES
    }

    /// `rows` have a margin for each state of the band of `columns`.
    #[inline(always)]
    pub fn new(rows: &mut [Vector], columns: &Band) -> Tile {
        let width = columns.width();
        let mut vectors = Vec::with_capacity(rows.len() / width * width.div_ceil(2));
        let mut all_bits = [0u8; LANES];

        for row in rows.chunks_exact_mut(width) {
            cast_slice_mut::<_, i8>(row)[columns.states.len()..].fill(0);

            for pair in row.chunks(2) {
                let (low, high) = (&pair[0], pair.get(1).unwrap_or(&Vector::ZERO));
                let mut packed = [0; LANES];

                for (lane, bits) in all_bits.iter_mut().enumerate() {
                    let (low, high) =
                        (low.0[lane].wrapping_sub(LEAST) as u8, high.0[lane].wrapping_sub(LEAST) as u8);
                    *bits |= low | high;
                    packed[lane] = (low >> 1 | (high & 0x1e) << 3) as i8;
                }
                vectors.push(packed);
            }
        }

        let is_wide = all_bits.iter().fold(0, |all, bits| all | bits) >= 32;
        Tile { vectors: if is_wide { cast_slice(rows).into() } else { vectors.into() }, is_wide }
    }

    /// `parity` is that of the row's boxes.
    #[inline(always)]
    pub fn row<'a>(&'a self, row: usize, parity: i8, columns: &'a Band) -> PackedRow<'a> {
        let width = if self.is_wide { columns.width() } else { columns.width().div_ceil(2) };
        PackedRow { vectors: &self.vectors[row * width..][..width], is_wide: self.is_wide, parity, columns }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.vectors)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&[self.is_wide.into()])?;
        out.write_all(cast_slice(&self.vectors))
    }

    pub fn read(source: &mut dyn Read, rows: usize, columns: &Band) -> io::Result<Tile> {
        let mut flag = [0];
        source.read_exact(&mut flag)?;
        let is_wide = flag != [0];

        let width = if is_wide { columns.width() } else { columns.width().div_ceil(2) };
        let mut vectors = vec![[0; LANES]; rows * width];
        source.read_exact(cast_slice_mut(&mut vectors))?;
        Ok(Tile { vectors: vectors.into(), is_wide })
    }
}

impl PackedRow<'_> {
    /// Most rows are too short for the processor to see what comes next.
    #[inline(always)]
    pub fn prefetch(self) {
        for vector in 0..=self.vectors.len().min(VECTORS_TO_PREFETCH) {
            prefetch(self.vectors.as_ptr().wrapping_add(vector));
        }
    }

    /// To the start of `margins`. It may spoil the vector after the row.
    #[inline(always)]
    pub fn unpack(self, margins: &mut [Vector]) {
        if self.is_wide {
            return cast_slice_mut(&mut margins[..self.vectors.len()]).copy_from_slice(self.vectors);
        }

        let parities = self.columns.parities.as_chunks::<2>().0;
        let least = Vector::splat(LEAST + self.parity);

        for ((&packed, &[of_low, of_high]), pair) in
            self.vectors.iter().zip(parities).zip(margins.as_chunks_mut::<2>().0)
        {
            let [mut low, mut high] = [Vector::ZERO; 2];

            for lane in 0..LANES {
                let packed = packed[lane] as u8;
                low.0[lane] = ((packed << 1 & 0x1e) as i8).wrapping_add(least.0[lane] ^ of_low.0[lane]);
                high.0[lane] = ((packed >> 3 & 0x1e) as i8).wrapping_add(least.0[lane] ^ of_high.0[lane]);
            }
            *pair = [low, high];
        }
    }
}

/// Each of `items`, after the row of one a little further on is prefetched.
#[inline(always)]
pub fn prefetching<'a, T>(items: &'a [(PackedRow<'a>, T)]) -> impl Iterator<Item = &'a (PackedRow<'a>, T)> {
    items.iter().enumerate().map(
        #[inline(always)]
        move |(index, item)| {
            if let Some((row, _)) = items.get(index + ROWS_AHEAD) {
                row.prefetch();
            }
            item
        },
    )
}
