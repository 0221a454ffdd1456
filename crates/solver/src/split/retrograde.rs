//! Works out one block of the product table by retrograde analysis: from the end of the game back.
//!
//! A move within the first half does the same in every column, so it is one operation on two whole rows. A move
//! within the second half does the same in every row. So rows are taken a tile at a time, and transposed for those.

use bytemuck::cast_slice_mut;
use dotzero_core::stop::{ShouldStop, Stopped};
use wide::i8x16;

use super::crossings::Crossings;
use super::half::{Half, StateId};
use super::ports::Ports;
use super::product_table::{Block, ProductTable};
use super::step::{ColumnMoves, NO_MOVE, Replies, try_column_moves, try_move};
use super::threads::for_each_tile;
use super::transpose::{Column, LANES, TILE_ROWS, columns_to_rows, rows_to_columns};

/// The blocks of all fewer ports must be worked out already.
pub struct Retrograde<'a> {
    table: &'a ProductTable,
    block: &'a Block,
    row_half: &'a Half,
    ports: Ports,
    crossings: Crossings<'a>,
    column_moves: ColumnMoves,
}

/// One thread's room for a tile.
#[derive(Clone, Default)]
struct Scratch {
    rows: Vec<i8x16>,
    columns: Vec<Column>,
    gathered: Vec<i8x16>,
}

impl<'a> Retrograde<'a> {
    pub fn new(table: &'a ProductTable, halves: &'a [Half; 2], ports: Ports) -> Retrograde<'a> {
        let block = table.block(ports);
        let column_moves = ColumnMoves::new(&halves[1], &block.columns, |id| table.place(1, id));
        let crossings = Crossings::new(table, halves, ports);
        Retrograde { table, block, row_half: &halves[0], ports, crossings, column_moves }
    }

    pub fn run(&self, margins: &mut [i8x16], threads: usize, stop: &dyn ShouldStop) -> Result<(), Stopped> {
        let width = self.block.width();
        let height = |id: &StateId| self.row_half.state(*id).height;
        let mut scratches = vec![Scratch::default(); threads.max(1)];
        let mut finished = 0;

        for level in self.block.rows.chunk_by(|a, b| height(a) == height(b)).filter(|_| width > 0) {
            let (earlier, later) = margins.split_at_mut(finished);
            let rows = &mut later[..level.len() * width];
            finished += rows.len();

            let margins = rows.len() * LANES;
            let tiles = level.chunks(TILE_ROWS).zip(rows.chunks_mut(TILE_ROWS * width));
            for_each_tile(tiles, margins, &mut scratches, stop, |(ids, tile), scratch| {
                self.work_out_tile(ids, earlier, tile, scratch);
            })?;
        }
        Ok(())
    }

    fn work_out_tile(&self, ids: &[StateId], earlier: &[i8x16], tile: &mut [i8x16], scratch: &mut Scratch) {
        let Scratch { rows, columns, gathered } = scratch;
        let width = self.block.width();
        rows.resize(ids.len().next_multiple_of(LANES) * width, i8x16::ZERO);
        columns.resize(width * LANES, Column::default());
        gathered.resize(width, i8x16::ZERO);

        for (&id, row) in ids.iter().zip(rows.chunks_exact_mut(width)) {
            self.apply_row_moves(id, earlier, row);
            self.crossings.apply(id, row, gathered);
        }
        if self.ports == 0 && earlier.is_empty() {
            // The empty state of each half comes first, since all others lead to it. The game is over there.
            cast_slice_mut::<_, i8>(rows)[0] = 0;
        }

        rows_to_columns(rows, columns);
        self.finish_columns(columns);
        columns_to_rows(columns, tile);
    }

    fn apply_row_moves(&self, id: StateId, earlier: &[i8x16], row: &mut [i8x16]) {
        let width = row.len();
        row.fill(i8x16::splat(NO_MOVE));

        for next in self.row_half.inner_moves(id) {
            let source = &earlier[self.table.place(0, next.to) as usize * width..][..width];
            try_move(row, Replies::to(next.sacrifice()), source);
        }
    }

    /// Applies the moves within the second half, and turns the receiver's margins into the mover's.
    fn finish_columns(&self, columns: &mut [Column]) {
        for (column, moves) in self.column_moves.by_column().enumerate() {
            columns[column] = try_column_moves(columns[column], moves, columns).map(|margin| -margin);
        }
    }
}
