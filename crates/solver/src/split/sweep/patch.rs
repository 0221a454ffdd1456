//! Works out a patch from its sources, by the same steps as `retrograde` does a block.
//!
//! No move leads from a patch into itself, so all its tiles can be worked out at once.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bands::{BandId, BandPlace};
use super::grid::{Grid, PatchId};
use super::store::Store;
use super::tile::{PackedRow, Tile, unpack_columns};
use crate::split::half::StateId;
use crate::split::ports::Ports;
use crate::split::simd::{LANES, Simd, Vector, Work};
use crate::split::step::{Move, MoveLists, NO_MOVE, Remainder, room, try_crossing};
use crate::split::transpose::{TILE_ROWS, columns_to_tile, tile_to_columns};

const ROWS_AHEAD: usize = 6;

/// One thread's room for a tile.
#[derive(Clone, Default)]
pub struct PatchScratch {
    pub rows: Vec<Vector>,
    /// For each place, the least margin that any move so far leaves the receiver.
    pub least: Vec<Vector>,
    pub source_row: Vec<Vector>,
    pub source_columns: Vec<Vector>,
}

/// The bands that the columns lead to by one kind of move, laid end to end.
struct Spread<'a> {
    bands: &'a [BandId],
    /// Where each starts, and where the last ends, in vectors.
    starts: Vec<usize>,
}

/// Where a chain through the cut leads from a row, and the row's boxes in it. There is no such move where it is a noose.
type RowRemainder = Option<(BandPlace, i8)>;

/// The same for each column, within the spread.
type ColumnRemainders<'a> = (Vec<Remainder>, Spread<'a>);

/// A move within the first half, from a row of a tile to one of a `band`.
#[derive(Clone, Copy)]
struct RowMove {
    row: u32,
    band: BandId,
    next: Move,
}

/// The move that opens one chain through the cut.
struct Crossing<'a> {
    is_loop: bool,
    rows: Arc<Vec<RowRemainder>>,
    columns: Arc<ColumnRemainders<'a>>,
}

/// Where the states of each band lead. A band has many patches, so that is listed once for as many as the memory allows.
#[derive(Default)]
pub struct Listed<'a> {
    /// By band and chain.
    rows: FxHashMap<(BandId, Ports), Arc<Vec<RowRemainder>>>,
    columns: FxHashMap<(BandId, Ports), Arc<ColumnRemainders<'a>>>,
    /// By band, and then by tile.
    row_moves: FxHashMap<BandId, Arc<Vec<Vec<RowMove>>>>,
    column_moves: FxHashMap<BandId, Arc<(MoveLists, Spread<'a>)>>,
    pub bytes: usize,
}

pub struct PatchWork<'a> {
    grid: Grid<'a>,
    store: &'a Store,
    patch: PatchId,
    row_moves: Arc<Vec<Vec<RowMove>>>,
    /// They lead to columns of the spread.
    column_moves: Arc<(MoveLists, Spread<'a>)>,
    crossings: Vec<Crossing<'a>>,
}

impl<'a> Spread<'a> {
    fn new(grid: Grid<'a>, columns: BandId, chain: Ports) -> Spread<'a> {
        let bands = grid.followers(1, columns, chain);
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

impl RowMove {
    fn of_tile(grid: Grid, ids: &[StateId]) -> Vec<RowMove> {
        let inner_moves = |&id| grid.halves[0].inner_moves(id);
        let mut moves = Vec::with_capacity(ids.iter().map(|id| inner_moves(id).len()).sum());

        for (id, row) in ids.iter().zip(0..) {
            moves.extend(inner_moves(id).iter().map(|next| {
                let BandPlace { band, index } = grid.bands[0].place(next.to);
                RowMove { row, band, next: Move::new(index, next.sacrifice()) }
            }));
        }
        moves
    }
}

impl<'a> PatchWork<'a> {
    pub fn new<'g: 'a>(
        grid: Grid<'g>,
        store: &'a Store,
        patch @ [rows, columns]: PatchId,
        listed: &mut Listed<'g>,
    ) -> PatchWork<'a> {
        let [row_band, column_band] = grid.bands_of(patch);

        let row_moves = listed.row_moves.entry(rows).or_insert_with(|| {
            let tiles =
                Vec::from_iter(row_band.states.chunks(TILE_ROWS).map(|ids| RowMove::of_tile(grid, ids)));
            listed.bytes += tiles.iter().map(|moves| size_of_val(&**moves)).sum::<usize>();
            Arc::new(tiles)
        });

        let column_moves = listed.column_moves.entry(columns).or_insert_with(|| {
            let spread = Spread::new(grid, columns, 0);
            let column_of = |id| spread.column(grid.bands[1].place(id));
            let moves = MoveLists::new(&grid.halves[1], &column_band.states, column_of);

            listed.bytes += moves.bytes();
            Arc::new((moves, spread))
        });

        let crossing = |(chain, is_loop)| {
            let of_columns = listed.columns.entry((columns, chain)).or_insert_with(|| {
                let spread = Spread::new(grid, columns, chain);
                let within_spread = |after: Option<_>| {
                    after.map_or(Remainder::NONE, |(place, boxes)| Remainder {
                        to: spread.column(place),
                        boxes,
                    })
                };

                listed.bytes += column_band.states.len() * size_of::<Remainder>();
                Arc::new((grid.after_crossing(1, columns, chain).map(within_spread).collect(), spread))
            });
            let of_rows = listed.rows.entry((rows, chain)).or_insert_with(|| {
                listed.bytes += row_band.states.len() * size_of::<RowRemainder>();
                Arc::new(grid.after_crossing(0, rows, chain).collect())
            });
            Crossing { is_loop, rows: of_rows.clone(), columns: of_columns.clone() }
        };
        let crossings = grid.crossing_chains(patch).map(crossing).collect();
        PatchWork {
            grid,
            store,
            patch,
            row_moves: row_moves.clone(),
            column_moves: column_moves.clone(),
            crossings,
        }
    }

    #[inline(always)]
    fn tile(&self, simd: impl Simd, tile: usize, scratch: &mut PatchScratch) -> Tile {
        let [row_band, column_band] = self.grid.bands_of(self.patch);
        let rows = tile * TILE_ROWS..row_band.states.len().min((tile + 1) * TILE_ROWS);
        let width = column_band.width();

        self.apply_row_moves(simd, rows.clone(), scratch);
        for crossing in self.crossings.iter().filter(|crossing| crossing.columns.1.width() > 0) {
            self.apply_crossing(simd, crossing, &crossing.rows[rows.clone()], scratch);
        }
        // The first bands have the empty states alone. The game is over there.
        if self.patch == [0, 0] {
            scratch.least[0] = Vector::ZERO;
        }
        self.finish_columns(simd, rows.clone(), scratch);

        let margins = room(&mut scratch.rows, rows.len() * width);
        columns_to_tile(simd, &scratch.least[..width * LANES], margins);
        Tile::new(margins, column_band)
    }

    #[inline(always)]
    fn apply_row_moves(
        &self,
        simd: impl Simd,
        rows: Range<usize>,
        PatchScratch { rows: tile, least, source_row, .. }: &mut PatchScratch,
    ) {
        let [_, column_band] = self.grid.bands_of(self.patch);
        let width = column_band.width();
        let tile = room(tile, rows.len() * width);
        let source_row = room(source_row, width + 1);
        tile.fill(Vector::splat(NO_MOVE));

        let moves = &self.row_moves[rows.start / TILE_ROWS];
        let source = |&RowMove { band, next, .. }| self.store.row(self.grid, [band, self.patch[1]], next.to);
        let sources = Vec::from_iter(moves.iter().map(source));

        for (index, (source, &RowMove { row, next, .. })) in sources.iter().zip(moves).enumerate() {
            if let Some(later) = sources.get(index + ROWS_AHEAD) {
                later.prefetch();
            }
            source.unpack(column_band, source_row);
            next.try_in_row(simd, &mut tile[row as usize * width..][..width], source_row);
        }
        tile_to_columns(simd, tile, room(least, width * LANES));
    }

    /// Applies the moves within the second half, and turns the receiver's margins into the mover's.
    #[inline(always)]
    fn finish_columns(&self, simd: impl Simd, rows: Range<usize>, scratch: &mut PatchScratch) {
        let places = rows.map(|row| Some(BandPlace { band: self.patch[0], index: row as u32 }));
        let (moves, spread) = &*self.column_moves;
        self.read_columns(simd, places, spread, scratch);

        for (least, moves) in scratch.least.iter_mut().zip(moves.by_state()) {
            *least = simd.sub(Vector::ZERO, moves.try_all(simd, *least, &scratch.source_columns));
        }
    }

    #[inline(always)]
    fn apply_crossing(
        &self,
        simd: impl Simd,
        Crossing { is_loop, columns, .. }: &Crossing,
        rows: &[RowRemainder],
        scratch: &mut PatchScratch,
    ) {
        let (columns, spread) = &**columns;
        self.read_columns(simd, rows.iter().map(|row| row.map(|(place, _)| place)), spread, scratch);

        let mut row_boxes = Vector::ZERO;
        for (boxes, row) in row_boxes.0.iter_mut().zip(rows) {
            *boxes = row.map_or(NO_MOVE, |(_, boxes)| boxes);
        }
        try_crossing(simd, &mut scratch.least, columns, row_boxes, *is_loop, &scratch.source_columns);
    }

    /// Unpacks these rows across a spread, into `source_columns`.
    #[inline(always)]
    fn read_columns(
        &self,
        simd: impl Simd,
        rows: impl Iterator<Item = Option<BandPlace>> + Clone,
        spread: &Spread,
        scratch: &mut PatchScratch,
    ) {
        let columns = room(&mut scratch.source_columns, spread.width() * LANES);

        for (&band, start) in spread.bands.iter().zip(&spread.starts) {
            let packed = |row: BandPlace| self.store.row(self.grid, [row.band, band], row.index);
            let rows = Vec::from_iter(rows.clone().map(|row| row.map_or(PackedRow::default(), packed)));
            unpack_columns(simd, &rows, self.grid.bands[1].band(band), &mut columns[start * LANES..]);
        }
    }
}

pub struct TileWork<'a> {
    pub patch: &'a PatchWork<'a>,
    pub tile: usize,
    pub scratch: &'a mut PatchScratch,
}

impl Work for TileWork<'_> {
    type Output = Tile;

    #[inline(always)]
    fn run(self, simd: impl Simd) -> Tile {
        self.patch.tile(simd, self.tile, self.scratch)
    }
}
