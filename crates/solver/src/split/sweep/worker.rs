//! One process's part in a sweep. It works in rounds: it looks which sheets there are, and makes some that can be made.

use std::thread::{self, Scope, ScopedJoinHandle};

use bytemuck::cast_slice;
use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashSet;

use super::grid::{Grid, PatchId};
use super::patch::{Listed, PatchScratch, PatchWork, TileWork};
use super::schedule::{Schedule, Step};
use super::store::{Patch, Store, read_sheet, write_sheet};
use super::tile::Tile;
use super::transposed::{StripWork, TransposedCopy, tiles_of_a_strip};
use crate::resources::Resources;
use crate::shelf::{Claim, Folder};
use crate::split::half::Unfinished;
use crate::split::product_table::TopLayers;
use crate::split::simd::Vector;
use crate::split::threads::for_each_tile;
use crate::split::transpose::TILE_ROWS;

/// What is no longer needed is removed between rounds.
const FEWEST_ROUNDS: usize = 64;
const MOST_MARGINS_A_ROUND: usize = 1 << 27;
/// Of the memory, for the moves that are listed, unless the sheets need it.
const SHARE_FOR_LISTS: f64 = 0.1;

pub struct Worker<'a> {
    pub grid: Grid<'a>,
    pub schedule: &'a Schedule,
    pub store: &'a mut Store,
    /// Without one, all that is needed must fit into the store.
    pub folder: Option<&'a dyn Folder>,
    pub memory: usize,
    pub resources: &'a Resources,
    pub stop: &'a dyn ShouldStop,
    /// Whether a sheet is written by another thread, while the next is worked out.
    pub writes_beside: bool,
    pub listed: Listed<'a>,
}

/// The sheet that another thread is writing, if any.
#[derive(Default)]
struct Writing<'scope>(Option<ScopedJoinHandle<'scope, Result<(), Stopped>>>);

impl Writing<'_> {
    fn finish(&mut self) -> Result<(), Stopped> {
        self.0.take().map_or(Ok(()), |thread| thread.join().unwrap_or(Err(Stopped)))
    }
}

impl<'a> Worker<'a> {
    pub fn run(mut self) -> Result<TopLayers, Unfinished> {
        let steps = &self.schedule.steps;
        let files = Vec::from_iter(steps.iter().map(|step| step.sheet.file()));
        let mut scratches = vec![PatchScratch::default(); self.resources.threads.max(1)];

        loop {
            self.stop.check()?;
            let mut is_done = match self.folder.map(|folder| FxHashSet::from_iter(folder.files())) {
                Some(found) => Vec::from_iter(files.iter().map(|file| found.contains(file))),
                None => Vec::from_iter(steps.iter().map(|step| self.store.sheets.contains(&step.sheet))),
            };
            let is_source = self.schedule.sources_to_come(&is_done);
            let is_needed = |index: usize| is_source[index] || steps[index].is_wanted;

            for (index, step) in steps.iter().enumerate().filter(|&(index, _)| !is_source[index]) {
                if !step.is_top
                    && self.store.sheets.contains(&step.sheet)
                    && (self.folder.is_some() || !step.is_wanted)
                {
                    self.store.forget(self.grid, step.sheet);
                }
                if let Some(folder) = self.folder.filter(|_| is_done[index] && !step.is_wanted) {
                    folder.remove(&files[index]);
                }
            }

            let pending =
                Vec::from_iter((0..steps.len()).filter(|&index| is_needed(index) && !is_done[index]));
            if pending.is_empty()
                && let Some(top_layers) = self.top_layers()
            {
                return Ok(top_layers);
            }

            let margins = thread::scope(|scope| self.round(&pending, &mut is_done, &mut scratches, scope))?;
            if margins == 0 {
                self.folder.ok_or(Unfinished::TooLarge)?.wait();
            }
        }
    }

    /// Returns how many margins it has worked out.
    fn round<'scope>(
        &mut self,
        pending: &[usize],
        is_done: &mut [bool],
        scratches: &mut [PatchScratch],
        scope: &'scope Scope<'scope, '_>,
    ) -> Result<usize, Stopped>
    where
        'a: 'scope,
    {
        let enough = (self.schedule.margins() / FEWEST_ROUNDS).min(MOST_MARGINS_A_ROUND);
        let mut writing = Writing::default();
        let mut margins = 0;

        for (place, &index) in pending.iter().enumerate() {
            let step = &self.schedule.steps[index];
            if margins > enough || (self.folder.is_none() && self.store.bytes + step.bytes > self.memory) {
                break;
            }
            if !step.sources.iter().all(|&source| is_done[source]) {
                continue;
            }

            let mut claim = None;
            if let Some(folder) = self.folder {
                claim = folder.claim(&step.sheet.file());
                if claim.is_none() {
                    continue;
                }
                if !self.load_sources(&pending[place..], folder, &mut writing)? {
                    break;
                }
            }

            // A stop may have left a part of it.
            self.store.forget(self.grid, step.sheet);
            let room = self.memory.saturating_sub(self.store.bytes + step.bytes);
            if self.listed.bytes > room.min((SHARE_FOR_LISTS * self.memory as f64) as usize) {
                self.listed = Listed::default();
            }

            // A copy's original may be a later patch of the same sheet.
            for patch in Vec::from_iter(self.grid.patches_of(step.sheet)).into_iter().rev() {
                let tiles = self.tiles_of(patch, scratches)?;
                self.store.keep(self.grid, patch, tiles);
            }
            self.store.sheets.insert(step.sheet);
            self.resources.table.count_searched(step.margins as u64);
            is_done[index] = true;
            margins += step.margins;

            if let Some(claim) = claim {
                self.write(step, claim, &mut writing, scope)?;
            }
        }
        writing.finish().map(|()| margins)
    }

    fn write<'scope>(
        &mut self,
        &Step { sheet, .. }: &Step,
        claim: Box<dyn Claim>,
        writing: &mut Writing<'scope>,
        scope: &'scope Scope<'scope, '_>,
    ) -> Result<(), Stopped>
    where
        'a: 'scope,
    {
        let grid = self.grid;
        let patches = Vec::from_iter(grid.patches_of(sheet).map(|patch| self.store.patches[&patch].clone()));
        let write = move || claim.write(&|out| write_sheet(grid, sheet, &patches, out));

        writing.finish()?;
        if !self.writes_beside {
            return write();
        }
        // If no thread can start, the claim lapses, and the next round makes the sheet again.
        writing.0 = thread::Builder::new().spawn_scoped(scope, write).ok();
        self.writes_beside = writing.0.is_some();
        Ok(())
    }

    /// Those of the first of the `upcoming` steps. Returns whether their files were all there, and whole.
    fn load_sources(
        &mut self,
        upcoming: &[usize],
        folder: &dyn Folder,
        writing: &mut Writing,
    ) -> Result<bool, Stopped> {
        let steps = &self.schedule.steps;
        let step = &steps[upcoming[0]];
        let sources = step.sources.iter().map(|&source| &steps[source]);
        let mut missing = Vec::from_iter(
            sources.filter(|source| !self.store.sheets.contains(&source.sheet)).map(|source| (source, None)),
        );

        let to_come = 2 * step.bytes + missing.iter().map(|(source, _)| source.bytes).sum::<usize>();
        if self.store.usual_bytes + to_come > self.memory_for_sheets() {
            self.make_room(upcoming);
        }
        if missing.is_empty() {
            return Ok(true);
        }

        writing.finish()?;
        let margins = missing.iter().map(|(source, _)| source.margins).sum();
        for_each_tile(
            missing.iter_mut(),
            margins,
            &mut vec![(); self.resources.threads.max(1)],
            self.stop,
            |(source, patches), ()| {
                *patches = read_sheet(self.grid, source.sheet, folder);
            },
        )?;

        for (source, patches) in missing {
            let Some(patches) = patches else { return Ok(false) };
            self.store.keep_sheet(self.grid, source.sheet, patches);
        }
        Ok(true)
    }

    /// Sheets that are not at work may fill it. The rest is for what is listed, and the gaps that the allocator leaves.
    ///
    /// It is in usual bytes, as the schedule counts. Where chains grow long, wide tiles take up to twice that.
    fn memory_for_sheets(&self) -> usize {
        let share = (self.store.usual_bytes + 1) as f64 / (self.store.bytes + 1) as f64;
        (0.8 * share * self.memory as f64) as usize
    }

    /// Keeps the sheets that the `upcoming` steps need soonest, which is the best that a cache can do (Belady, 1966).
    fn make_room(&mut self, upcoming: &[usize]) {
        let steps = &self.schedule.steps;
        let mut room =
            self.memory_for_sheets().saturating_sub(self.schedule.bytes_at_work(&steps[upcoming[0]]));
        let mut spare = self.store.sheets.clone();
        for &source in &steps[upcoming[0]].sources {
            spare.remove(&steps[source].sheet);
        }

        for source in upcoming.iter().flat_map(|&index| &steps[index].sources).map(|&source| &steps[source]) {
            if source.bytes <= room && spare.remove(&source.sheet) {
                room -= source.bytes;
            }
        }
        for sheet in spare {
            self.store.forget(self.grid, sheet);
        }
    }

    fn tiles_of(&mut self, patch: PatchId, scratches: &mut [PatchScratch]) -> Result<Patch, Stopped> {
        let Worker { grid, ref store, resources: &Resources { kernel, .. }, stop, .. } = *self;
        let mut tiles = vec![Tile::default(); grid.bands_of(patch)[0].states.len().div_ceil(TILE_ROWS)];
        let margins = grid.margin_count(patch);

        if let Some(copy) = TransposedCopy::new(grid, store, patch) {
            let length = tiles_of_a_strip(scratches.len());
            let strips = tiles.chunks_mut(length).zip((0..).step_by(length));

            for_each_tile(strips, margins, scratches, stop, |(tiles, first_tile), scratch| {
                kernel.run(StripWork { copy: &copy, first_tile, tiles, scratch });
            })?;
        } else {
            let work = PatchWork::new(grid, store, patch, &mut self.listed);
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
        Ok(tiles.into())
    }

    /// `None` if a file of theirs is damaged.
    fn top_layers(&mut self) -> Option<TopLayers> {
        let mut top_layers = TopLayers::default();

        for &Step { sheet, .. } in self.schedule.steps.iter().filter(|step| step.is_top) {
            if !self.store.sheets.contains(&sheet) {
                self.store.keep_sheet(self.grid, sheet, read_sheet(self.grid, sheet, self.folder?)?);
            }

            for patch in self.grid.patches_of(sheet) {
                let [rows, columns] = self.grid.bands_of(patch);
                let mut margins = vec![Vector::ZERO; columns.width() + 1];

                for (&first, row) in rows.states.iter().zip(0..) {
                    self.store.row(self.grid, patch, row).unpack(columns, &mut margins);
                    for (&second, &margin) in columns.states.iter().zip(cast_slice::<_, i8>(&margins)) {
                        top_layers
                            .insert(self.grid.reflections.least(sheet.ports, [first, second]).1, margin);
                    }
                }
            }
        }
        Some(top_layers)
    }
}
