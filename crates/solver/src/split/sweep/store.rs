//! The patches that a sweep keeps, packed row by row.

use bytemuck::{cast_slice, cast_slice_mut};
use rustc_hash::FxHashMap;

use super::bands::Band;
use super::code::Code;
use super::grid::{Grid, PatchId};
use crate::split::simd::{Simd, Vector};
use crate::split::transpose::TILE_ROWS;

/// As many rows as are worked on side by side.
#[derive(Clone, Default)]
pub struct Tile {
    pub words: Box<[u8]>,
    /// Where each row starts, and where the last ends.
    pub starts: Box<[u32]>,
}

impl Tile {
    /// `rows` have a margin for each state of the band of `columns`.
    pub fn new(rows: &[Vector], columns: &Band, code: &Code, scratch: &mut Vec<u8>) -> Tile {
        scratch.clear();
        let mut starts = vec![0];

        for row in rows.chunks_exact(columns.width()) {
            code.pack(&cast_slice(row)[..columns.states.len()], scratch);
            starts.push(scratch.len() as u32);
        }
        Tile { words: scratch.as_slice().into(), starts: starts.into() }
    }

    fn bytes(&self) -> usize {
        size_of::<Tile>() + size_of_val(&*self.words) + size_of_val(&*self.starts)
    }
}

pub struct Store {
    pub code: Code,
    pub patches: FxHashMap<PatchId, Vec<Tile>>,
    pub bytes: usize,
}

impl Store {
    pub fn new(grid: &Grid) -> Store {
        Store { code: Code::new(grid.most_boxes()), patches: FxHashMap::default(), bytes: 0 }
    }

    pub fn keep(&mut self, patch: PatchId, tiles: Vec<Tile>) {
        self.bytes += tiles.iter().map(Tile::bytes).sum::<usize>();
        self.patches.insert(patch, tiles);
    }

    pub fn forget(&mut self, patches: &[PatchId]) {
        for patch in patches {
            self.bytes -= self.patches.remove(patch).iter().flatten().map(Tile::bytes).sum::<usize>();
        }
    }

    /// Unpacks a row of a patch to the start of `margins`, and may spoil the vector after it.
    #[inline(always)]
    pub fn read(
        &self,
        simd: impl Simd,
        patch: PatchId,
        [rows, columns]: [&Band; 2],
        row: u32,
        margins: &mut [Vector],
    ) {
        let row = row as usize;
        let Tile { words, starts } = &self.patches[&patch][row / TILE_ROWS];
        let [start, end] = [0, 1].map(|next| starts[row % TILE_ROWS + next] as usize);
        self.code.unpack(&words[start..end], cast_slice_mut(margins));

        let row_parity = Vector::splat(cast_slice(&rows.parities)[row]);
        for (margin, &column_parity) in margins.iter_mut().zip(&columns.parities) {
            let parity = simd.max(simd.sub(row_parity, column_parity), simd.sub(column_parity, row_parity));
            *margin = simd.add(simd.add(*margin, *margin), parity);
        }
    }
}
