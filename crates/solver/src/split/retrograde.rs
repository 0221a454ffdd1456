//! Works out one block of the product table by retrograde analysis: from the end of the game back.
//!
//! A move within the first half does the same in every column, so it is one operation on two whole rows. A move
//! within the second half does the same in every row. So rows are taken a tile at a time, and transposed for those.

use dotzero_core::stop::{ShouldStop, Stopped};

use super::crossings::Crossings;
use super::half::{Half, StateId};
use super::ports::Ports;
use super::product_table::{Block, ProductTable};
use super::simd::{LANES, Simd, Vector, Work};
use super::step::{MoveLists, NO_MOVE, room};
use super::threads::for_each_tile;
use super::transpose::{TILE_ROWS, columns_to_tile, tile_to_columns};
use crate::resources::Resources;

pub struct Retrograde<'a> {
    table: &'a ProductTable,
    block: &'a Block,
    row_half: &'a Half,
    ports: Ports,
    crossings: Crossings<'a>,
    column_moves: MoveLists,
}

/// One thread's room for a tile.
#[derive(Clone, Default)]
pub struct Scratch {
    columns: Vec<Vector>,
    source_columns: Vec<Vector>,
}

/// Rows that do not lead to one another.
struct TileWork<'a> {
    retrograde: &'a Retrograde<'a>,
    ids: &'a [StateId],
    /// The margins of the blocks before this one, and of its rows that are nearer to the end.
    earlier: &'a [Vector],
    tile: &'a mut [Vector],
    scratch: &'a mut Scratch,
}

impl<'a> Retrograde<'a> {
    pub fn new(table: &'a ProductTable, halves: &'a [Half; 2], ports: Ports) -> Retrograde<'a> {
        let block = table.block(ports);
        let column_moves = MoveLists::new(&halves[1], &block.columns, |id| table.place(1, id));
        let crossings = Crossings::new(table, halves, ports);
        Retrograde { table, block, row_half: &halves[0], ports, crossings, column_moves }
    }

    /// `margins` are those of the whole table. The blocks of all fewer ports must be worked out already.
    pub fn run(
        &self,
        margins: &mut [Vector],
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
        let width = self.block.width();
        let height = |id: &StateId| self.row_half.state(*id).height;
        let mut scratches = vec![Scratch::default(); resources.threads.max(1)];
        let mut finished = self.block.start;

        for level in self.block.rows.chunk_by(|a, b| height(a) == height(b)).filter(|_| width > 0) {
            let (earlier, later) = margins.split_at_mut(finished);
            finished += level.len() * width;

            let tiles =
                level.chunks(TILE_ROWS).zip(later[..level.len() * width].chunks_mut(TILE_ROWS * width));

            for_each_tile(
                tiles,
                level.len() * width * LANES,
                &mut scratches,
                stop,
                |(ids, tile), scratch| {
                    resources.kernel.run(TileWork { retrograde: self, ids, earlier, tile, scratch });
                },
            )?;
        }
        Ok(())
    }
}

impl Work for TileWork<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, simd: impl Simd) {
        let TileWork { retrograde, ids, earlier, tile, scratch } = self;
        let Retrograde { table, block, row_half, ports, crossings, column_moves } = retrograde;
        let width = block.width();

        let row_moves = MoveLists::new(row_half, ids, |id| table.place(0, id) * width as u32);
        for (moves, row) in row_moves.by_state().zip(tile.chunks_exact_mut(width)) {
            for (vector, least) in (block.start..).zip(row) {
                *least =
                    moves.try_all(simd, Vector::splat(NO_MOVE), earlier.get(vector..).unwrap_or_default());
            }
        }
        if *ports == 0 && earlier.len() == block.start {
            // The empty state of each half comes first, since all others lead to it. The game is over there.
            tile[0].0[0] = 0;
        }

        let columns = room(&mut scratch.columns, width * LANES);
        tile_to_columns(simd, tile, columns);
        crossings.apply(simd, ids, earlier, columns, &mut scratch.source_columns);

        // A finished column turns from the receiver's margins into the mover's.
        for (column, moves) in column_moves.by_state().enumerate() {
            columns[column] = simd.sub(Vector::ZERO, moves.try_all(simd, columns[column], columns));
        }
        columns_to_tile(simd, columns, tile);
    }
}
