//! Works out a patch from its sources, by the same steps as `retrograde` does a block.
//!
//! No move leads from a patch into itself, so all its tiles can be worked out at once.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use wide::i8x16;

use super::bands::{BandId, BandPlace};
use super::grid::{Grid, PatchId};
use super::store::{Store, Tile};
use crate::split::ports::Ports;
use crate::split::step::{ColumnMoves, NO_MOVE, Replies, try_column_moves, try_move};
use crate::split::transpose::{Column, LANES, TILE_ROWS, columns_to_rows, rows_to_columns};

/// One thread's room for a tile.
#[derive(Clone, Default)]
pub struct PatchScratch {
    pub rows: Vec<i8x16>,
    /// For each place, the least margin that any move so far leaves the receiver.
    pub least: Vec<Column>,
    pub source_row: Vec<i8x16>,
    pub source_columns: Vec<Column>,
    pub words: Vec<u8>,
}

/// The bands that the columns lead to by one kind of move, laid end to end.
struct Spread<'a> {
    bands: &'a [BandId],
    /// Where each starts, and where the last ends, in vectors.
    starts: Vec<usize>,
}

/// The move that opens one chain through the cut.
struct Crossing<'a> {
    is_loop: bool,
    /// For each row, where it leads and its boxes in the chain. There is no such move where the chain is a noose.
    rows: Vec<Option<(BandPlace, i8)>>,
    /// The same for each column, within `spread`.
    columns: Vec<Option<(u32, i8)>>,
    spread: Spread<'a>,
}

pub struct PatchWork<'a> {
    grid: &'a Grid<'a>,
    store: &'a Store,
    patch: PatchId,
    /// They lead to columns of `spread`.
    column_moves: ColumnMoves,
    spread: Spread<'a>,
    crossings: Vec<Crossing<'a>>,
}

impl<'a> Spread<'a> {
    fn new(grid: &'a Grid, columns: BandId, chain: Ports) -> Spread<'a> {
        let bands = grid.bands[1].followers(columns, chain);
        let mut starts = vec![0];
        for &band in bands {
            starts.push(starts[starts.len() - 1] + grid.bands[1].band(band).width());
        }
        Spread { bands, starts }
    }

    fn width(&self) -> usize {
        self.starts[self.bands.len()]
    }

    fn column(&self, BandPlace { band, index }: BandPlace) -> u32 {
        (self.starts[self.bands.partition_point(|&other| other < band)] * LANES) as u32 + index
    }
}

impl<'a> PatchWork<'a> {
    pub fn new(grid: &'a Grid, store: &'a Store, patch @ [rows, columns]: PatchId) -> PatchWork<'a> {
        let [row_bands, column_bands] = &grid.bands;
        let spread = Spread::new(grid, columns, 0);
        let column_of = |id| spread.column(column_bands.place(id));
        let column_moves = ColumnMoves::new(column_bands.half, &column_bands.band(columns).states, column_of);

        let crossing = |(chain, is_loop)| {
            let spread = Spread::new(grid, columns, chain);
            let within_spread = |after: Option<_>| after.map(|(place, boxes)| (spread.column(place), boxes));
            let columns = column_bands.after_crossing(columns, chain).map(within_spread).collect();
            Crossing { is_loop, rows: row_bands.after_crossing(rows, chain).collect(), columns, spread }
        };
        let crossings = grid.crossing_chains(patch).map(crossing).collect();
        PatchWork { grid, store, patch, column_moves, spread, crossings }
    }

    pub fn tile(&self, tile: usize, scratch: &mut PatchScratch) -> Tile {
        let [row_band, column_band] = self.grid.bands_of(self.patch);
        let rows = tile * TILE_ROWS..row_band.states.len().min((tile + 1) * TILE_ROWS);
        let width = column_band.width();

        self.apply_row_moves(rows.clone(), scratch);
        self.apply_column_moves(rows.clone(), scratch);
        for crossing in &self.crossings {
            self.apply_crossing(crossing, &crossing.rows[rows.clone()], scratch);
        }

        // The first bands have the empty states alone. The game is over there.
        let is_over = self.patch == [0, 0];
        for least in scratch.least.as_flattened_mut() {
            *least = if is_over { i8x16::ZERO } else { -*least };
        }

        let margins = room(&mut scratch.rows, rows.len() * width);
        columns_to_rows(&scratch.least, margins);
        Tile::new(margins, column_band, &self.store.code, &mut scratch.words)
    }

    fn apply_row_moves(
        &self,
        rows: Range<usize>,
        PatchScratch { rows: tile, least, source_row, .. }: &mut PatchScratch,
    ) {
        let [row_band, column_band] = self.grid.bands_of(self.patch);
        let bands = &self.grid.bands[0];
        let width = column_band.width();
        let tile = room(tile, rows.len().next_multiple_of(LANES) * width);
        let source_row = room(source_row, width + 1);

        for (&id, row) in row_band.states[rows].iter().zip(tile.chunks_exact_mut(width)) {
            row.fill(i8x16::splat(NO_MOVE));

            for next in bands.half.inner_moves(id) {
                self.read(bands.place(next.to), self.patch[1], source_row);
                try_move(row, Replies::to(next.sacrifice()), source_row);
            }
        }

        least.resize(width * LANES, Column::default());
        rows_to_columns(tile, least);
    }

    fn apply_column_moves(&self, rows: Range<usize>, scratch: &mut PatchScratch) {
        let places = rows.map(|row| Some(BandPlace { band: self.patch[0], index: row as u32 }));
        self.read_columns(places, &self.spread, scratch);

        for (least, moves) in scratch.least.iter_mut().zip(self.column_moves.by_column()) {
            *least = try_column_moves(*least, moves, &scratch.source_columns);
        }
    }

    fn apply_crossing(
        &self,
        crossing: &Crossing,
        rows: &[Option<(BandPlace, i8)>],
        scratch: &mut PatchScratch,
    ) {
        self.read_columns(rows.iter().map(|row| row.map(|(place, _)| place)), &crossing.spread, scratch);

        let mut row_boxes = Column::default();
        for (boxes, row) in cast_slice_mut(&mut row_boxes).iter_mut().zip(rows) {
            *boxes = row.map_or(NO_MOVE, |(_, boxes)| boxes);
        }

        for (least, &column) in scratch.least.iter_mut().zip(&crossing.columns) {
            let Some((to, column_boxes)) = column else { continue };

            for ((least, &rest), boxes) in
                least.iter_mut().zip(&scratch.source_columns[to as usize]).zip(row_boxes)
            {
                let boxes = boxes.saturating_add(i8x16::splat(column_boxes));
                *least = Replies::to_each(boxes, crossing.is_loop).margin(rest).min(*least);
            }
        }
    }

    /// Unpacks these rows across a spread, into `source_columns`.
    fn read_columns(
        &self,
        rows: impl ExactSizeIterator<Item = Option<BandPlace>>,
        spread: &Spread,
        scratch: &mut PatchScratch,
    ) {
        let width = spread.width();
        let length = rows.len().next_multiple_of(LANES) * width;
        let tile = room(&mut scratch.rows, length + 1);

        for (row, place) in rows.enumerate() {
            let Some(place) = place else {
                tile[row * width..][..width].fill(i8x16::ZERO);
                continue;
            };
            for (&columns, start) in spread.bands.iter().zip(&spread.starts) {
                self.read(place, columns, &mut tile[row * width + start..]);
            }
        }

        if width > 0 {
            rows_to_columns(&tile[..length], room(&mut scratch.source_columns, width * LANES));
        }
    }

    #[inline]
    fn read(&self, row: BandPlace, columns: BandId, margins: &mut [i8x16]) {
        let patch = [row.band, columns];
        self.store.read(patch, self.grid.bands_of(patch), row.index, margins);
    }
}

/// So many places of a buffer, with whatever they held.
pub fn room<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}
