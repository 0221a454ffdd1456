//! Works through a product table that is far larger than the memory, and keeps only its summit.
//!
//! Every move takes one turn, so the pairs with equally many turns left form a layer that needs only the layer below.
//! The largest is a sixth of the table. States are sorted into `bands`, which divide the table into a `grid` of
//! patches. A `plan` says when each is needed, the `store` keeps those in a compact `code`, and each is worked out
//! as a `patch` of its own, or `transposed` from its mirror image.

mod bands;
mod code;
mod grid;
mod patch;
mod plan;
mod store;
mod transposed;

use bytemuck::cast_slice;
use rustc_hash::FxHashMap;
use wide::i8x16;

use self::bands::Bands;
use self::code::Code;
pub use self::grid::Grid;
use self::grid::PatchId;
use self::patch::{PatchWork, Scratch};
use self::plan::{Plan, Step};
use self::store::{Store, Tile};
use self::transposed::{TILES_OF_A_STRIP, TransposedCopy};
use super::half::{Half, Unfinished};
use super::mirrors::Reflections;
use super::pair_tree::Pair;
use super::ports::Ports;
use super::threads::for_each_tile;
use super::transpose::TILE_ROWS;
use crate::solver::Resources;
use crate::stop::{ShouldStop, Stopped};

/// Measured on whole boards. A sweep that takes more than its memory after all gives up.
const BITS_FOR_A_MARGIN: f64 = 2.8;
/// The summit gets a margin for so many bytes of the memory.
const BYTES_FOR_A_MARGIN_OF_THE_SUMMIT: usize = 4096;

/// The margins of pairs near the root, each under its least image.
pub type Summit = FxHashMap<Pair, i8>;

impl<'a> Grid<'a> {
    /// Of the first so many states of each half.
    pub fn new(
        halves: &'a [Half; 2],
        counts: [usize; 2],
        reflections: &'a Reflections,
        stop: &dyn ShouldStop,
    ) -> Result<Grid<'a>, Stopped> {
        let bands = |side: usize| Bands::new(halves, side, counts[side], reflections, stop);
        Ok(Grid { bands: [bands(0)?, bands(1)?], reflections })
    }
}

pub struct Sweep<'a> {
    grid: &'a Grid<'a>,
    plan: Plan,
    memory: usize,
}

impl<'a> Sweep<'a> {
    /// One through the pairs with these ports or fewer, unless that would take more than `memory`.
    pub fn new(
        grid: &'a Grid,
        ports: Ports,
        memory: usize,
        stop: &dyn ShouldStop,
    ) -> Result<Sweep<'a>, Unfinished> {
        let plan = Plan::new(grid, ports, memory / BYTES_FOR_A_MARGIN_OF_THE_SUMMIT, stop)?;
        let peak = plan.peak(|patch| grid.margin_count(patch));

        if peak as f64 * BITS_FOR_A_MARGIN / 8.0 > memory as f64 {
            return Err(Unfinished::TooLarge);
        }
        Ok(Sweep { grid, plan, memory })
    }

    pub fn run(&self, resources: &Resources, stop: &dyn ShouldStop) -> Result<Summit, Unfinished> {
        let mut store = Store::new(Code::new(self.grid.most_boxes()));
        let mut scratches = vec![Scratch::default(); resources.threads.max(1)];

        for Step { patch, then_forget } in &self.plan.steps {
            let tiles = self.work_out(*patch, &store, &mut scratches, stop)?;
            store.keep(*patch, tiles);
            resources.table.count_searched(self.grid.margin_count(*patch) as u64);

            if store.bytes > self.memory {
                return Err(Unfinished::TooLarge);
            }
            for &patch in then_forget {
                store.forget(patch);
            }
        }
        Ok(self.summit(&store))
    }

    fn work_out(
        &self,
        patch: PatchId,
        store: &Store,
        scratches: &mut [Scratch],
        stop: &dyn ShouldStop,
    ) -> Result<Vec<Tile>, Stopped> {
        let rows = self.grid.bands_of(patch)[0].states.len();
        let mut tiles = vec![Tile::default(); rows.div_ceil(TILE_ROWS)];
        let margins = self.grid.margin_count(patch);

        if let Some(copy) = TransposedCopy::new(self.grid, store, patch) {
            let strips = tiles.chunks_mut(TILES_OF_A_STRIP).enumerate();
            for_each_tile(strips, margins, scratches, stop, |(index, tiles), scratch| {
                copy.strip(index, tiles, scratch);
            })?;
        } else {
            let work = PatchWork::new(self.grid, store, patch);
            for_each_tile(
                tiles.iter_mut().enumerate(),
                margins,
                scratches,
                stop,
                |(index, tile), scratch| {
                    *tile = work.tile(index, scratch);
                },
            )?;
        }
        Ok(tiles)
    }

    fn summit(&self, store: &Store) -> Summit {
        let mut summit = Summit::default();

        for &patch in &self.plan.summit {
            let bands @ [rows, columns] = self.grid.bands_of(patch);
            let mut margins = vec![i8x16::ZERO; columns.width() + 1];

            for (&first, row) in rows.states.iter().zip(0..) {
                store.read(patch, bands, row, &mut margins);
                for (&second, &margin) in columns.states.iter().zip(cast_slice::<_, i8>(&margins)) {
                    summit.insert(self.grid.reflections.least(rows.kind.ports, [first, second]).1, margin);
                }
            }
        }
        summit
    }
}
