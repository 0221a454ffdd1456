//! Works through a product table that is far larger than the memory, and keeps only its top layers: the positions
//! a few moves from the start.
//!
//! Every move takes one turn, so the pairs with equally many turns left form a layer that needs only the layer below.
//! The largest is a sixth of the table. States are sorted into `bands`, which divide the table into a `grid` of
//! patches. A `schedule` says when each is needed, the `store` keeps those in a compact `code`, and each is worked out
//! as a `patch` of its own, or `transposed` from its mirror image. A `checkpoint` saves the store.

mod bands;
mod checkpoint;
mod code;
mod grid;
mod patch;
mod schedule;
mod store;
mod transposed;

#[cfg(test)]
mod tests;

use std::io::Write;

use bytemuck::cast_slice;
use dotzero_core::stop::{ShouldStop, Stopped};

pub use self::checkpoint::CheckpointReader;
pub use self::grid::Grid;
use self::grid::PatchId;
use self::patch::{PatchScratch, PatchWork, TileWork};
use self::schedule::{Schedule, Step};
pub use self::store::Store;
use self::store::Tile;
use self::transposed::{StripWork, TILES_OF_A_STRIP, TransposedCopy};
use super::half::Unfinished;
use super::ports::Ports;
use super::product_table::TopLayers;
use super::simd::{Kernel, Portable, Vector};
use super::threads::for_each_tile;
use super::transpose::TILE_ROWS;
use crate::checkpoints::SweepCheckpoint;
use crate::resources::Resources;

/// Measured on whole boards. A sweep that takes more than its memory after all gives up.
const BITS_FOR_A_MARGIN: f64 = 2.8;
/// The top layers get a margin for so many bytes of the memory.
const BYTES_FOR_A_KEPT_MARGIN: usize = 4096;

pub struct Sweep<'a> {
    grid: &'a Grid<'a>,
    /// The patches nearest to the root, which are the result.
    top_layers: Vec<PatchId>,
    schedule: Schedule,
    memory: usize,
}

impl<'a> Sweep<'a> {
    /// One from what `store` has through the pairs with these ports or fewer, unless that takes more than `memory`.
    pub fn new(
        grid: &'a Grid,
        store: &Store,
        ports: Ports,
        memory: usize,
        stop: &dyn ShouldStop,
    ) -> Result<Sweep<'a>, Unfinished> {
        let lowest_layer = grid.lowest_layer_within(memory / BYTES_FOR_A_KEPT_MARGIN);
        let mut top_layers = grid.patches_within(ports);
        top_layers.retain(|&patch| grid.layer(patch) >= lowest_layer);

        let schedule = Schedule::new(grid, store, &top_layers, lowest_layer, stop)?;
        if schedule.peak as f64 * BITS_FOR_A_MARGIN / 8.0 > memory as f64 {
            return Err(Unfinished::TooLarge);
        }
        Ok(Sweep { grid, top_layers, schedule, memory })
    }

    /// However it ends, another sweep can carry on from `store`.
    pub fn run(
        &self,
        store: &mut Store,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<TopLayers, Unfinished> {
        let ending = self.take_steps(store, resources, stop);
        if !self.schedule.steps.is_empty() && ending != Err(Unfinished::TooLarge) {
            self.offer_checkpoint(store, resources, true);
        }
        ending.map(|()| self.top_layers(store))
    }

    fn take_steps(
        &self,
        store: &mut Store,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<(), Unfinished> {
        let mut scratches = vec![PatchScratch::default(); resources.threads.max(1)];
        store.forget(&self.schedule.first_forget);

        for Step { patch, then_forget } in &self.schedule.steps {
            let tiles = self.work_out(*patch, store, resources.kernel, &mut scratches, stop)?;
            store.keep(*patch, tiles);
            resources.table.count_searched(self.grid.margin_count(*patch) as u64);

            if store.bytes > self.memory {
                return Err(Unfinished::TooLarge);
            }
            store.forget(then_forget);
            self.offer_checkpoint(store, resources, false);
        }
        Ok(())
    }

    fn offer_checkpoint(&self, store: &Store, resources: &Resources, is_last: bool) {
        if let Some(checkpoints) = &resources.checkpoints {
            let write = &|out: &mut dyn Write| checkpoint::write(self.grid, store, out);
            checkpoints.offer(SweepCheckpoint { sweep: self.grid.id(), bytes: store.bytes, is_last, write });
        }
    }

    fn work_out(
        &self,
        patch: PatchId,
        store: &Store,
        kernel: Kernel,
        scratches: &mut [PatchScratch],
        stop: &dyn ShouldStop,
    ) -> Result<Vec<Tile>, Stopped> {
        let rows = self.grid.bands_of(patch)[0].states.len();
        let mut tiles = vec![Tile::default(); rows.div_ceil(TILE_ROWS)];
        let margins = self.grid.margin_count(patch);

        if let Some(copy) = TransposedCopy::new(self.grid, store, patch) {
            let strips = tiles.chunks_mut(TILES_OF_A_STRIP).enumerate();
            for_each_tile(strips, margins, scratches, stop, |(index, tiles), scratch| {
                kernel.run(StripWork { copy: &copy, strip: index, tiles, scratch });
            })?;
        } else {
            let work = PatchWork::new(self.grid, store, patch);
            for_each_tile(
                tiles.iter_mut().enumerate(),
                margins,
                scratches,
                stop,
                |(index, tile), scratch| {
                    *tile = kernel.run(TileWork { patch: &work, tile: index, scratch });
                },
            )?;
        }
        Ok(tiles)
    }

    fn top_layers(&self, store: &Store) -> TopLayers {
        let mut top_layers = TopLayers::default();

        for &patch in &self.top_layers {
            let bands @ [rows, columns] = self.grid.bands_of(patch);
            let mut margins = vec![Vector::ZERO; columns.width() + 1];

            for (&first, row) in rows.states.iter().zip(0..) {
                store.read(Portable, patch, bands, row, &mut margins);
                for (&second, &margin) in columns.states.iter().zip(cast_slice::<_, i8>(&margins)) {
                    top_layers
                        .insert(self.grid.reflections.least(rows.kind.ports, [first, second]).1, margin);
                }
            }
        }
        top_layers
    }
}
