//! The order in which a sweep works out its patches, and when it forgets each.

use std::cmp::Reverse;

use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grid::{Grid, PatchId};
use super::store::Store;

pub struct Step {
    pub patch: PatchId,
    /// Those that no later step needs.
    pub then_forget: Vec<PatchId>,
}

pub struct Schedule {
    /// What the store has, and no step needs.
    pub first_forget: Vec<PatchId>,
    pub steps: Vec<Step>,
    /// The most margins that are kept at one time.
    pub peak: usize,
}

impl Schedule {
    /// For the `wanted` patches, from whatever `store` has. The layers from `lowest_kept` up are never forgotten.
    pub fn new(
        grid: &Grid,
        store: &Store,
        wanted: &[PatchId],
        lowest_kept: u8,
        stop: &dyn ShouldStop,
    ) -> Result<Schedule, Stopped> {
        let mut missing = missing_patches(grid, store, wanted, stop)?;
        // A copy is made as late as it can be, as the source of another patch.
        missing.retain(|&patch| grid.original(patch).is_none());
        // In this order, the layer below is forgotten about as fast as the new one grows.
        missing.sort_by_cached_key(|&patch| {
            let [rows, columns] = grid.bands_of(patch).map(|band| band.kind);
            (grid.layer(patch), Reverse(rows.ports), Reverse(rows.turns), Reverse(columns.loops), patch)
        });

        let last_use = store.patches.keys().map(|&patch| (patch, None)).collect();
        let mut scheduler = Scheduler { grid, steps: Vec::new(), last_use };
        for &patch in missing.iter().chain(wanted) {
            stop.check()?;
            scheduler.add(patch);
        }

        let mut schedule = Schedule { first_forget: Vec::new(), steps: scheduler.steps, peak: 0 };
        for (patch, step) in
            scheduler.last_use.into_iter().filter(|&(patch, _)| grid.layer(patch) < lowest_kept)
        {
            match step {
                Some(step) => schedule.steps[step].then_forget.push(patch),
                None => schedule.first_forget.push(patch),
            }
        }
        schedule.measure_peak(grid, store);
        Ok(schedule)
    }

    fn measure_peak(&mut self, grid: &Grid, store: &Store) {
        let margins_of = |&patch: &PatchId| grid.margin_count(patch);
        let mut kept: usize = store.patches.keys().map(margins_of).sum();
        kept -= self.first_forget.iter().map(margins_of).sum::<usize>();

        for Step { patch, then_forget } in &self.steps {
            kept += margins_of(patch);
            self.peak = self.peak.max(kept);
            kept -= then_forget.iter().map(margins_of).sum::<usize>();
        }
    }
}

/// All that lie between the store and the wanted patches.
fn missing_patches(
    grid: &Grid,
    store: &Store,
    wanted: &[PatchId],
    stop: &dyn ShouldStop,
) -> Result<Vec<PatchId>, Stopped> {
    let mut missing = FxHashSet::default();
    let mut pending = wanted.to_vec();

    while let Some(patch) = pending.pop() {
        if !store.patches.contains_key(&patch) && missing.insert(patch) {
            stop.check()?;
            pending.extend(grid.sources(patch));
        }
    }
    Ok(missing.into_iter().collect())
}

struct Scheduler<'a> {
    grid: &'a Grid<'a>,
    steps: Vec<Step>,
    /// For each patch that is stored or planned, the last step so far that needs it.
    last_use: FxHashMap<PatchId, Option<usize>>,
}

impl Scheduler<'_> {
    /// Adds a patch after its sources.
    fn add(&mut self, patch: PatchId) {
        if self.last_use.contains_key(&patch) {
            return;
        }

        let sources = self.grid.sources(patch);
        for &source in &sources {
            self.add(source);
        }

        let step = Some(self.steps.len());
        self.last_use.extend(sources.into_iter().chain([patch]).map(|used| (used, step)));
        self.steps.push(Step { patch, then_forget: Vec::new() });
    }
}
