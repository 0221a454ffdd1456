//! Makes a patch as the transposed copy of another, where a mirror swaps the halves.

use super::grid::{Grid, PatchId};
use super::patch::PatchScratch;
use super::store::Store;
use super::tile::{Tile, unpack_columns};
use crate::split::mirrors::Reflection;
use crate::split::simd::{LANES, Simd, Work};
use crate::split::step::room;
use crate::split::transpose::TILE_ROWS;

/// The whole original is unpacked once for so many tiles of the copy. Each thread holds its strip unpacked.
pub fn tiles_of_a_strip(threads: usize) -> usize {
    (64 / threads).max(16)
}

pub struct TransposedCopy<'a> {
    grid: Grid<'a>,
    store: &'a Store,
    patch: PatchId,
    original: PatchId,
    /// For each row its column in the original, and for each column its row.
    images: [Vec<u32>; 2],
}

impl<'a> TransposedCopy<'a> {
    /// `None` if the patch is no copy.
    pub fn new(grid: Grid<'a>, store: &'a Store, patch: PatchId) -> Option<TransposedCopy<'a>> {
        let (original, Reflection { images, .. }) = grid.original(patch)?;
        let images = [0, 1].map(|side| {
            let states = &grid.bands_of(patch)[side].states;
            states.iter().map(|&id| grid.bands[1 - side].place(images[side][id as usize]).index).collect()
        });
        Some(TransposedCopy { grid, store, patch, original, images })
    }

    #[inline(always)]
    fn strip(&self, simd: impl Simd, first_tile: usize, tiles: &mut [Tile], scratch: &mut PatchScratch) {
        let column_band = self.grid.bands_of(self.patch)[1];
        let original_band = self.grid.bands_of(self.original)[1];
        let rows = &self.images[0][first_tile * TILE_ROWS..];
        let rows = &rows[..rows.len().min(tiles.len() * TILE_ROWS)];

        let width = column_band.width();
        let copy = room(&mut scratch.least, rows.len() * width);
        let original_columns = room(&mut scratch.source_columns, original_band.width() * LANES);

        // A column of the original is a row of the copy.
        for (vector, images) in self.images[1].chunks(LANES).enumerate() {
            let sources = images.iter().map(|&image| self.store.row(self.grid, self.original, image));
            unpack_columns(simd, &Vec::from_iter(sources), original_band, original_columns);

            for (row, &image) in copy.chunks_exact_mut(width).zip(rows) {
                row[vector] = original_columns[image as usize];
            }
        }

        for (tile, rows) in tiles.iter_mut().zip(copy.chunks_mut(TILE_ROWS * width)) {
            *tile = Tile::new(rows, column_band);
        }
    }
}

pub struct StripWork<'a> {
    pub copy: &'a TransposedCopy<'a>,
    pub first_tile: usize,
    pub tiles: &'a mut [Tile],
    pub scratch: &'a mut PatchScratch,
}

impl Work for StripWork<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, simd: impl Simd) {
        self.copy.strip(simd, self.first_tile, self.tiles, self.scratch);
    }
}
