//! What a split works out between the turns of its search, and in which order.

use std::collections::VecDeque;

use bytesize::ByteSize;
use dotzero_core::game::Position;
use dotzero_core::stop::{ShouldStop, Stopped};

use super::half::{Half, Unfinished};
use super::mirrors::Reflections;
use super::ports::{Ports, each_port};
use super::product_table::{Margins, ProductTable, TopLayers};
use super::retrograde::Retrograde;
use super::sweep::{Bands, Grid, Sweep};
use crate::plan::{LEAST_BYTES_TO_KEEP, Method, Needs, Plan};
use crate::resources::Resources;

/// The search gets a node for so many bytes that the next task takes. One that does not end soon needs the task.
const BYTES_FOR_A_NODE: usize = 8192;

pub enum AgendaItem {
    Block(Ports),
    Sweep(Box<Sweep>),
}

#[derive(Default)]
pub struct Agenda {
    pub plan: Plan,
    pub tasks: VecDeque<AgendaItem>,
    /// For blocks, or for a sweep.
    memory: usize,
    /// Of all that fit.
    bytes_of_blocks: usize,
    /// Since the last task.
    pub nodes_searched: u64,
    /// Whether a sweep has gone through the whole table. Nothing is then left to do.
    pub is_swept: bool,
    /// Only sweeps need them.
    bands: Option<[Bands; 2]>,
    /// Whether it is settled how every line is to be worked out.
    pub wants_all: bool,
}

/// What an agenda is about.
pub struct Subject<'a> {
    pub table: &'a mut ProductTable,
    pub halves: &'a [Half; 2],
    pub reflections: &'a Reflections,
    pub resources: &'a Resources,
}

impl<'a> Subject<'a> {
    fn grid(&self, bands: &'a mut Option<[Bands; 2]>, stop: &dyn ShouldStop) -> Result<Grid<'a>, Stopped> {
        let bands = match bands {
            Some(bands) => bands,
            None => bands.insert(Bands::of(self.table, self.halves, stop)?),
        };
        Ok(Grid {
            halves: self.halves,
            bands,
            reflections: self.reflections,
            fingerprint: self.table.fingerprint,
        })
    }
}

impl Agenda {
    /// The blocks that fit into `memory`. If those are not all, sweeps follow, and as a last resort the blocks again.
    ///
    /// The first sweep takes one line of the cut as drawn, which leaves about a third of the table. Early in a game many
    /// lines are equally good, so the search can often draw it with its first move. If the whole table is too large even
    /// for a sweep, each line of the cut gets such a turn.
    pub fn new(subject: Subject, memory: usize, stop: &dyn ShouldStop) -> Result<Agenda, Stopped> {
        let Subject { ref table, reflections, resources, .. } = subject;
        let mut blocks = table.order(|ports| reflections.least_ports(ports) == ports);
        let bytes_of = |ports: &Ports| table.block(*ports).bytes();
        let bytes: usize = blocks.iter().map(bytes_of).sum();

        let plan = Plan {
            method: Method::ProductTable,
            table: ByteSize(bytes as u64),
            needs: Needs::of_table(bytes),
            spare_memory: ByteSize(0),
        };
        let mut agenda = Agenda { plan, memory, bytes_of_blocks: bytes, ..Agenda::default() };
        while agenda.bytes_of_blocks > memory
            && let Some(last) = blocks.pop()
        {
            agenda.bytes_of_blocks -= bytes_of(&last);
        }
        agenda.tasks.extend(blocks.iter().copied().map(AgendaItem::Block));
        if bytes <= memory {
            return Ok(agenda);
        }

        let grid = subject.grid(&mut agenda.bands, stop)?;
        let fits = |sweep: &Sweep| sweep.fits(resources.shelf.as_deref(), memory);
        let whole = Sweep::new(grid, table.all_ports(), stop)?;
        let whole_fits = fits(&whole);

        let mut parts = Vec::from_iter(each_port(table.all_ports()).map(|port| table.all_ports() ^ port));
        parts.retain(|&ports| reflections.lessened(ports) == ports);
        parts.sort_by_key(bytes_of);
        if whole_fits {
            parts.truncate(1);
        }

        let mut sweeps: Vec<Sweep> =
            parts.into_iter().map(|ports| Sweep::new(grid, ports, stop)).collect::<Result<_, _>>()?;
        sweeps.retain(fits);
        agenda.plan = Plan { method: Method::SearchIntoTable, needs: whole.needs(), ..plan };

        if whole_fits {
            agenda.plan.method = Method::Sweep;
            agenda.plan.spare_memory = whole.spare_of(memory);
            agenda.plan.needs.time += sweeps.iter().map(|part| part.needs().time).sum();
            sweeps.push(whole);
        }

        agenda.tasks.extend(sweeps.into_iter().map(Box::new).map(AgendaItem::Sweep));
        agenda.tasks.extend(blocks.into_iter().map(AgendaItem::Block));
        Ok(agenda)
    }

    /// For every line's margin, a search would not save much, so a sweep need not wait for one. A large table is kept.
    pub fn want_all(
        &mut self,
        subject: Subject,
        root: &Position,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
        let is_large = self.plan.table.as_u64() >= LEAST_BYTES_TO_KEEP as u64;
        let shelf = subject.resources.shelf.as_deref().filter(|_| is_large && subject.resources.keeps_tables);
        if self.wants_all
            || self.tasks.is_empty()
            || (self.plan.method == Method::ProductTable && shelf.is_none())
        {
            return Ok(());
        }

        let grid = subject.grid(&mut self.bands, stop)?;
        let mut sweep = Sweep::new(grid, subject.table.all_ports(), stop)?;
        let is_kept = shelf.is_some_and(|shelf| {
            sweep.needs().memory.as_u64() <= self.memory as u64 && sweep.keep_if_it_fits(grid, root, shelf)
        });

        if is_kept || self.plan.method == Method::Sweep {
            let spare_memory = sweep.spare_of(self.memory);
            self.plan = Plan { method: Method::Sweep, needs: sweep.needs(), spare_memory, ..self.plan };
            self.tasks.retain(|task| matches!(task, AgendaItem::Block(_)));
            self.tasks.push_front(AgendaItem::Sweep(Box::new(sweep)));
        }
        self.wants_all = true;
        Ok(())
    }

    /// How many more nodes each thread may search before the next task.
    pub fn share_of_search(&self, table: &ProductTable, threads: usize) -> u64 {
        let bytes = match self.tasks.front() {
            None => return u64::MAX,
            Some(&AgendaItem::Block(ports)) => table.block(ports).bytes(),
            // Each restart searches this much again before the sweep goes on.
            Some(AgendaItem::Sweep(_)) => self.memory,
        };
        ((bytes / BYTES_FOR_A_NODE / threads.max(1)) as u64).saturating_sub(self.nodes_searched)
    }

    pub fn do_next_task(&mut self, subject: Subject, stop: &dyn ShouldStop) -> Result<(), Stopped> {
        match self.tasks.front_mut() {
            None => {}
            Some(&mut AgendaItem::Block(ports)) => self.work_out_block(ports, subject, stop)?,
            Some(AgendaItem::Sweep(sweep)) => {
                subject.table.forget_blocks();
                if sweep.ports == subject.table.all_ports() {
                    subject.table.top_layers = TopLayers::default();
                }

                match sweep.run(subject.grid(&mut self.bands, stop)?, self.memory, subject.resources, stop) {
                    Err(Unfinished::Stopped) => return Err(Stopped),
                    Err(Unfinished::TooLarge) => {}
                    Ok(top_layers) => {
                        self.is_swept = sweep.ports == subject.table.all_ports();
                        subject.table.top_layers.extend(top_layers);
                    }
                }
                self.tasks.drain(..if self.is_swept { self.tasks.len() } else { 1 });
            }
        }
        self.nodes_searched = 0;
        Ok(())
    }

    fn work_out_block(
        &mut self,
        ports: Ports,
        subject: Subject,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
        let Subject { table, halves, resources, .. } = subject;
        let bytes = table.block(ports).bytes();

        if !table.block(ports).is_worked_out() {
            if table.margins.bytes() < self.bytes_of_blocks {
                table.forget_blocks();
                let Some(margins) = Margins::zeroed(self.bytes_of_blocks, self.memory) else {
                    self.tasks.clear();
                    return Ok(());
                };
                table.margins = margins;
            }

            table.work_out(ports, |table, margins| {
                Retrograde::new(table, halves, ports).run(margins, resources, stop)
            })?;
            resources.table.count_searched(bytes as u64);
        }
        self.tasks.pop_front();
        Ok(())
    }
}
