//! Makes a patch as the transposed copy of another, where a mirror swaps the halves.

use bytemuck::cast_slice;

use super::grid::{Grid, PatchId};
use super::patch::PatchScratch;
use super::store::Store;
use super::tile::Tile;
use crate::split::mirrors::Reflection;
use crate::split::simd::{LANES, Simd, Work};
use crate::split::step::room;
use crate::split::transpose::{TILE_ROWS, columns_to_tile};

/// The whole original is unpacked once for so many tiles of the copy.
pub const TILES_OF_A_STRIP: usize = 16;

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
    fn strip(&self, simd: impl Simd, strip: usize, tiles: &mut [Tile], scratch: &mut PatchScratch) {
        let column_band = self.grid.bands_of(self.patch)[1];
        let original_bands = self.grid.bands_of(self.original);
        let rows = self.images[0][strip * TILES_OF_A_STRIP * TILE_ROWS..].chunks(TILE_ROWS);

        let tile_columns = column_band.width() * LANES;
        let columns = room(&mut scratch.source_columns, tiles.len() * tile_columns);
        let source_row = room(&mut scratch.source_row, original_bands[1].width() + 1);

        for (column, &image) in self.images[1].iter().enumerate() {
            self.store.read(self.grid, self.original, image, source_row);
            let source: &[i8] = cast_slice(source_row);

            for (columns, rows) in columns.chunks_exact_mut(tile_columns).zip(rows.clone()) {
                for (margin, &image) in columns[column].0.iter_mut().zip(rows) {
                    *margin = source[image as usize];
                }
            }
        }

        for ((tile, columns), rows) in tiles.iter_mut().zip(columns.chunks_exact(tile_columns)).zip(rows) {
            let margins = room(&mut scratch.rows, rows.len() * column_band.width());
            columns_to_tile(simd, columns, margins);
            *tile = Tile::new(margins, column_band);
        }
    }
}

pub struct StripWork<'a> {
    pub copy: &'a TransposedCopy<'a>,
    pub strip: usize,
    pub tiles: &'a mut [Tile],
    pub scratch: &'a mut PatchScratch,
}

impl Work for StripWork<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, simd: impl Simd) {
        self.copy.strip(simd, self.strip, self.tiles, self.scratch);
    }
}
