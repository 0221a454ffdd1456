//! The order in which a sweep works out its patches, and when it forgets each.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::grid::{Grid, PatchId};
use crate::solver::split::ports::Ports;
use crate::stop::{ShouldStop, Stopped};

pub struct Step {
    pub patch: PatchId,
    /// Those that no later step needs.
    pub then_forget: Vec<PatchId>,
}

pub struct Plan {
    pub steps: Vec<Step>,
    /// The patches nearest to the root. They are the result, and never forgotten.
    pub summit: Vec<PatchId>,
}

impl Plan {
    /// For the patches with these ports or fewer. The summit is as many whole layers as have at most so many margins.
    pub fn new(
        grid: &Grid,
        ports: Ports,
        most_in_summit: usize,
        stop: &dyn ShouldStop,
    ) -> Result<Plan, Stopped> {
        let mut patches = grid.patches_within(ports);
        // In this order, the layer below is forgotten about as fast as the new one grows.
        patches.sort_by_cached_key(|&patch| {
            let [rows, columns] = grid.bands_of(patch).map(|band| band.kind);
            (grid.layer(patch), Reverse(rows.ports), Reverse(rows.turns), Reverse(columns.loops), patch)
        });

        let mut margins = 0;
        let fits_into_summit = |layer: &&[PatchId]| {
            margins += layer.iter().map(|&patch| grid.margin_count(patch)).sum::<usize>();
            margins <= most_in_summit
        };
        let layers = patches.chunk_by(|&a, &b| grid.layer(a) == grid.layer(b));
        let summit_length: usize = layers.rev().take_while(fits_into_summit).map(<[_]>::len).sum();
        let summit = patches.split_off(patches.len() - summit_length);

        // Below the summit, a copy is made only as the source of another patch.
        patches.retain(|&patch| grid.original(patch).is_none());
        let mut planner = Planner { grid, order: Vec::new(), last_use: FxHashMap::default() };
        for &patch in patches.iter().chain(&summit) {
            stop.check()?;
            planner.add(patch);
        }

        let Planner { order, mut last_use, .. } = planner;
        for patch in &summit {
            last_use.remove(patch);
        }
        let mut steps: Vec<Step> =
            order.into_iter().map(|patch| Step { patch, then_forget: Vec::new() }).collect();
        for (patch, step) in last_use {
            steps[step].then_forget.push(patch);
        }
        Ok(Plan { steps, summit })
    }

    /// The most that the patches weigh which are kept at one time.
    pub fn peak(&self, weight: impl Fn(PatchId) -> usize) -> usize {
        let mut kept = 0;
        let mut peak = 0;

        for Step { patch, then_forget } in &self.steps {
            kept += weight(*patch);
            peak = peak.max(kept);
            kept -= then_forget.iter().map(|&patch| weight(patch)).sum::<usize>();
        }
        peak
    }
}

struct Planner<'a> {
    grid: &'a Grid<'a>,
    order: Vec<PatchId>,
    /// For each patch in `order`, the last step so far that needs it.
    last_use: FxHashMap<PatchId, usize>,
}

impl Planner<'_> {
    /// Adds a patch after its sources.
    fn add(&mut self, patch: PatchId) {
        if self.last_use.contains_key(&patch) {
            return;
        }

        let sources = self.grid.sources(patch);
        for &source in &sources {
            self.add(source);
        }

        let step = self.order.len();
        self.last_use.extend(sources.into_iter().chain([patch]).map(|used| (used, step)));
        self.order.push(patch);
    }
}
