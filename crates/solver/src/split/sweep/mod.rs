//! Works through a product table that is far larger than the memory, and keeps only its top layers: the positions
//! a few moves from the start.
//!
//! Every move takes one turn, so the pairs with equally many turns left form a layer that needs only the layer below.
//! The largest is a sixth of the table. States are sorted into `bands`, which divide the table into a `grid` of
//! patches. Each is worked out as a `patch` of its own, or `transposed` from its mirror image, and packed `tile` by tile.
//!
//! Patches are grouped into sheets, in the order of a `schedule`. A `worker` makes one sheet after another, each a file,
//! and holds those at work in its `store`. The files are all that a sweep has to say for itself: whoever finds them can
//! carry on, or help.

mod bands;
mod grid;
mod patch;
mod schedule;
mod store;
mod tile;
mod transposed;
mod worker;

#[cfg(test)]
mod tests;

use bytesize::ByteSize;
use dotzero_core::game::Position;
use dotzero_core::stop::{ShouldStop, Stopped};

pub use self::bands::Bands;
pub use self::grid::Grid;
use self::schedule::Schedule;
pub use self::store::{Store, read_sheet};
use self::worker::Worker;
use super::half::Unfinished;
use super::ports::Ports;
use super::product_table::TopLayers;
use crate::plan::Needs;
use crate::resources::Resources;
use crate::shelf::{Label, Shelf};

/// Of the files, and of the order of bands.
const VERSION: u32 = 2;
/// On disk, measured on whole boards.
const BITS_FOR_A_MARGIN: f64 = 2.4;

pub struct Sweep {
    pub ports: Ports,
    /// Of its folder.
    name: String,
    schedule: Schedule,
    /// If the whole table is to be kept.
    label: Option<Label>,
    /// It outlasts a stop.
    store: Store,
}

/// A table that is to be kept has a folder of its own, since any other sweep would delete its lower layers.
pub fn name_if_kept(grid: Grid) -> String {
    format!("{VERSION}-{:016x}-kept", grid.fingerprint)
}

pub fn is_of_this_version(name: &str) -> bool {
    name.starts_with(&format!("{VERSION}-"))
}

impl Sweep {
    /// Through the pairs with these ports or fewer.
    pub fn new(grid: Grid, ports: Ports, stop: &dyn ShouldStop) -> Result<Sweep, Stopped> {
        let schedule = Schedule::new(grid, ports, stop)?;
        let name = format!("{VERSION}-{:016x}-{ports}", grid.fingerprint);
        Ok(Sweep { ports, name, schedule, label: None, store: Store::default() })
    }

    /// Has it forget nothing, if the shelf has room for that.
    pub fn keep_if_it_fits(&mut self, grid: Grid, root: &Position, shelf: &dyn Shelf) -> bool {
        let name = name_if_kept(grid);
        let fits = on_disk(self.schedule.margins()) <= shelf.room_to_keep().min(shelf.room(&name));

        if fits {
            let size = [root.board().width(), root.board().height()];
            let free = root.free_lines().map(|line| line.index()).collect();
            self.label = Some(Label { table: name.clone(), size, free });
            self.name = name;

            for step in &mut self.schedule.steps {
                step.is_wanted = grid.original_sheet(step.sheet).is_none();
            }
        }
        fits
    }

    /// With a shelf. It takes more memory if there is some, and then reads less.
    pub fn needs(&self) -> Needs {
        let at_work = self.schedule.steps.iter().map(|step| self.schedule.bytes_at_work(step));
        Needs::of_sweep(
            self.schedule.margins(),
            at_work.max().unwrap_or(0),
            on_disk(self.schedule.peak(|step| step.margins)),
        )
    }

    /// With no shelf, or to read nothing back.
    pub fn most_memory(&self) -> usize {
        self.schedule.peak(|step| step.bytes)
    }

    /// What it takes of `memory` beyond its needs.
    pub fn spare_of(&self, memory: usize) -> ByteSize {
        let most = self.schedule.peak_keeping(|step| step.is_top, |step| step.bytes);
        ByteSize((most.min(memory) as u64).saturating_sub(self.needs().memory.as_u64()))
    }

    pub fn fits_on(&self, shelf: &dyn Shelf, memory: usize) -> bool {
        let needs = self.needs();
        needs.memory.as_u64() <= memory as u64 && needs.disk <= shelf.room(&self.name)
    }

    pub fn fits(&self, shelf: Option<&dyn Shelf>, memory: usize) -> bool {
        self.most_memory() <= memory || shelf.is_some_and(|shelf| self.fits_on(shelf, memory))
    }

    /// However it ends, it can be run again, and carries on.
    pub fn run(
        &mut self,
        grid: Grid,
        memory: usize,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<TopLayers, Unfinished> {
        let shelf = resources.shelf.as_deref().filter(|&shelf| self.fits_on(shelf, memory));
        let folder = shelf.and_then(|shelf| shelf.folder(&self.name));

        let (schedule, store) = (&self.schedule, &mut self.store);
        let top_layers = Worker {
            grid,
            schedule,
            store,
            folder: folder.as_deref(),
            memory,
            resources,
            stop,
            writes_beside: resources.threads > 1,
            listed: Default::default(),
        }
        .run()?;

        if let Some((folder, label)) = folder.zip(self.label.as_ref()) {
            folder.keep(label);
        }
        Ok(top_layers)
    }
}

fn on_disk(margins: usize) -> ByteSize {
    ByteSize((margins as f64 * BITS_FOR_A_MARGIN / 8.0) as u64)
}
