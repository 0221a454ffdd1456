//! The order in which a sweep works out its sheets, what each is made from, and the room that this takes.

use std::cmp::Reverse;

use dotzero_core::stop::{ShouldStop, Stopped};
use rustc_hash::FxHashMap;

use super::grid::{Grid, Sheet};
use super::tile::Tile;
use crate::split::ports::Ports;

/// The top layers have about one margin in so many.
const MARGINS_FOR_A_TOP_ONE: usize = 1024;
const FEWEST_TOP_MARGINS: usize = 1 << 12;
const MOST_TOP_MARGINS: usize = 1 << 22;
const PARTS_TOGETHER: u16 = 2;

pub struct Step {
    pub sheet: Sheet,
    /// Earlier steps.
    pub sources: Vec<usize>,
    pub margins: usize,
    /// In memory.
    pub bytes: usize,
    /// Whether it lies in the top layers, which are the result.
    pub is_top: bool,
    /// Whether it stays once no step needs it.
    pub is_wanted: bool,
}

#[derive(Default)]
pub struct Schedule {
    pub steps: Vec<Step>,
}

impl Schedule {
    /// For the top layers of the blocks with these ports or fewer.
    pub fn new(grid: Grid, ports: Ports, stop: &dyn ShouldStop) -> Result<Schedule, Stopped> {
        let mut sheets = grid.sheets_within(ports);
        // In this order, the layer below is forgotten about as fast as the new one grows. A copy is made as late as it can be.
        sheets.sort_by_key(|sheet| {
            let [rows, columns] = sheet.groups;
            // A few parts of the rows go through the columns together, so that they read their sources once.
            let parts = (rows.part / PARTS_TOGETHER, columns.part, rows.part);
            (sheet.layer(), Reverse(sheet.ports), Reverse(rows.turns), rows.loops, columns.loops, parts)
        });

        let mut schedule = Schedule::default();
        let mut indices = FxHashMap::default();
        for &sheet in &sheets {
            stop.check()?;
            schedule.add(grid, sheet, &mut indices);
        }

        let mut room =
            (schedule.margins() / MARGINS_FOR_A_TOP_ONE).clamp(FEWEST_TOP_MARGINS, MOST_TOP_MARGINS);
        for layer in sheets.chunk_by(|a, b| a.layer() == b.layer()).rev() {
            let margins = layer.iter().map(|sheet| schedule.steps[indices[sheet]].margins).sum();
            let Some(left) = room.checked_sub(margins) else { break };
            room = left;

            for sheet in layer {
                let step = &mut schedule.steps[indices[sheet]];
                (step.is_top, step.is_wanted) = (true, true);
            }
        }
        Ok(schedule)
    }

    /// Adds a sheet after its sources, and returns the index of its step.
    fn add(&mut self, grid: Grid, sheet: Sheet, indices: &mut FxHashMap<Sheet, usize>) -> usize {
        if let Some(&index) = indices.get(&sheet) {
            return index;
        }

        let sources = grid.sources(sheet).into_iter().map(|source| self.add(grid, source, indices)).collect();

        let margins = grid.patches_of(sheet).map(|patch| grid.margin_count(patch)).sum();
        let bytes = grid.patches_of(sheet).map(|patch| Tile::usual_bytes(grid.bands_of(patch))).sum();
        indices.insert(sheet, self.steps.len());
        self.steps.push(Step { sheet, sources, margins, bytes, is_top: false, is_wanted: false });
        self.steps.len() - 1
    }

    pub fn margins(&self) -> usize {
        self.steps.iter().map(|step| step.margins).sum()
    }

    /// For each step, whether one that is still to be done is made from it.
    pub fn sources_to_come(&self, is_done: &[bool]) -> Vec<bool> {
        let mut is_source = vec![false; self.steps.len()];

        for (index, step) in self.steps.iter().enumerate().rev() {
            if (step.is_wanted || is_source[index]) && !is_done[index] {
                for &source in &step.sources {
                    is_source[source] = true;
                }
            }
        }
        is_source
    }

    /// The most of `size` that is needed at one time.
    pub fn peak(&self, size: impl Fn(&Step) -> usize) -> usize {
        self.peak_keeping(|step| step.is_wanted, size)
    }

    /// The same where other steps stay to the end.
    pub fn peak_keeping(&self, stays: impl Fn(&Step) -> bool, size: impl Fn(&Step) -> usize) -> usize {
        let mut uses_left = Vec::from_iter(self.steps.iter().map(|step| usize::from(stays(step))));
        for &source in self.steps.iter().flat_map(|step| &step.sources) {
            uses_left[source] += 1;
        }

        let (mut now, mut peak) = (0, 0);
        for step in &self.steps {
            now += size(step);
            peak = peak.max(now);

            for &source in &step.sources {
                uses_left[source] -= 1;
                now -= if uses_left[source] == 0 { size(&self.steps[source]) } else { 0 };
            }
        }
        peak
    }

    /// The memory that a step takes, while the sheet before it is still being written.
    pub fn bytes_at_work(&self, step: &Step) -> usize {
        2 * step.bytes + step.sources.iter().map(|&source| self.steps[source].bytes).sum::<usize>()
    }
}
