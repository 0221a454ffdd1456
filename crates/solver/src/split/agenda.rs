//! What a split works out between the turns of its search, and in which order.

use std::collections::VecDeque;

use dotzero_core::stop::{ShouldStop, Stopped};

use super::half::{Half, Unfinished};
use super::mirrors::Reflections;
use super::ports::{Ports, each_port};
use super::product_table::{Margins, ProductTable};
use super::retrograde::Retrograde;
use super::sweep::{CheckpointReader, Grid, Store, Sweep};
use crate::plan::{Method, Plan};
use crate::resources::Resources;

/// The search gets a node for so many bytes that the next task takes. That is about a fifth of a block's time.
const BYTES_FOR_A_NODE: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AgendaItem {
    Block(Ports),
    /// Through the block with these ports, and all below it.
    Sweep(Ports),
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
    /// What one sweep leaves for the next.
    store: Option<Store>,
}

impl Agenda {
    /// The blocks that fit into `memory`. If those are not all, sweeps follow, and as a last resort the blocks again.
    ///
    /// If the table is too large even for a sweep, there is one for each line of the cut, as if that were drawn. Early
    /// in a game many lines are equally good, so the search can often get there with its first moves.
    pub fn new(table: &ProductTable, reflections: &Reflections, memory: usize) -> Agenda {
        let order = table.order(|ports| reflections.least_ports(ports) == ports);
        let bytes_of = |ports: &Ports| table.block(*ports).bytes();
        let plan = Plan::for_table(order.iter().map(bytes_of).sum(), memory);

        let mut tasks = Vec::new();
        let mut bytes_of_blocks = 0;
        for ports in &order {
            if bytes_of_blocks + bytes_of(ports) > memory {
                break;
            }
            bytes_of_blocks += bytes_of(ports);
            tasks.push(AgendaItem::Block(*ports));
        }

        if plan.method == Method::Sweep {
            let all_ports = table.all_ports();
            let mut parts: Vec<Ports> = each_port(all_ports).map(|port| all_ports ^ port).collect();
            parts.retain(|&ports| reflections.lessened(ports) == ports);
            parts.sort_by_key(bytes_of);

            let blocks = ..tasks.len();
            tasks.extend([all_ports].into_iter().chain(parts).map(AgendaItem::Sweep));
            tasks.extend_from_within(blocks);
        }
        Agenda { plan, tasks: tasks.into(), memory, bytes_of_blocks, ..Agenda::default() }
    }

    /// How many more nodes each thread may search before the next task.
    pub fn share_of_search(&self, table: &ProductTable, threads: usize) -> u64 {
        let bytes = match self.tasks.front() {
            None => return u64::MAX,
            Some(&AgendaItem::Block(ports)) => table.block(ports).bytes(),
            Some(AgendaItem::Sweep(_)) => self.memory,
        };
        ((bytes / BYTES_FOR_A_NODE / threads.max(1)) as u64).saturating_sub(self.nodes_searched)
    }

    pub fn do_next_task(
        &mut self,
        table: &mut ProductTable,
        halves: &[Half; 2],
        reflections: &Reflections,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
        match self.tasks.front() {
            None => {}
            Some(&AgendaItem::Block(ports)) => self.work_out_block(ports, table, halves, resources, stop)?,
            Some(AgendaItem::Sweep(_)) => {
                let grid = Grid::new(table, halves, reflections, stop)?;
                self.sweep(&grid, table, resources, stop)?;
            }
        }
        self.nodes_searched = 0;
        Ok(())
    }

    fn work_out_block(
        &mut self,
        ports: Ports,
        table: &mut ProductTable,
        halves: &[Half; 2],
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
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

    /// Does the next sweep that fits into the memory, if there is one.
    fn sweep(
        &mut self,
        grid: &Grid,
        table: &mut ProductTable,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<(), Stopped> {
        let mut store = match self.store.take() {
            Some(store) => store,
            None => self.saved_store(grid, table, resources, stop)?.unwrap_or_else(|| Store::new(grid)),
        };

        while let Some(&AgendaItem::Sweep(ports)) = self.tasks.front() {
            let top_layers = Sweep::new(grid, &store, ports, self.memory, stop).and_then(|sweep| {
                table.forget_blocks();
                sweep.run(&mut store, resources, stop)
            });

            match top_layers {
                Err(Unfinished::Stopped) => {
                    self.store = Some(store);
                    return Err(Stopped);
                }
                Err(Unfinished::TooLarge) => _ = self.tasks.pop_front(),
                Ok(top_layers) => {
                    table.top_layers.extend(top_layers);
                    self.is_swept = ports == table.all_ports();
                    self.tasks.drain(..if self.is_swept { self.tasks.len() } else { 1 });
                    break;
                }
            }
        }

        if let Some(AgendaItem::Sweep(_)) = self.tasks.front() {
            self.store = Some(store);
        }
        Ok(())
    }

    fn saved_store(
        &self,
        grid: &Grid,
        table: &mut ProductTable,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<Option<Store>, Stopped> {
        let saved = resources.checkpoints.as_ref().and_then(|checkpoints| checkpoints.load(grid.id()));
        let Some(reader) = saved.and_then(|saved| CheckpointReader::open(saved, grid)) else {
            return Ok(None);
        };

        table.forget_blocks();
        let store = reader.store(grid, self.memory, stop);
        stop.check().map(|()| store)
    }
}
