//! Solves a position as the product of two halves.
//!
//! A `cut` of a few lines divides the board. Each `half` has few states, which are listed once with their moves.
//! Every position to come is then a pair of such states, and `retrograde` analysis fills a `product_table` with the
//! margins of all pairs, up to 64 with each instruction. That is hundreds of times as fast as searching them.
//!
//! The table has a block for each set of the cut's lines that are free, and those with few come first. So part of a
//! table is an endgame database, for a search of the `pair_tree` that draws the cut's lines first. The two take turns:
//! whenever the search has had its share of the time, the next task of an `agenda` is done.
//!
//! A table that is far too large for the memory is worked through in a `sweep`, which forgets as it goes.
//! One that forgets nothing leaves a table that is `kept`.

mod agenda;
mod bisection;
mod crossings;
mod cut;
mod half;
mod kept;
mod look_up;
mod mirrors;
mod origin_cache;
mod pair_tree;
mod ports;
mod product_table;
mod retrograde;
mod simd;
mod step;
mod sweep;
mod threads;
mod transpose;

#[cfg(test)]
mod tests;

use std::thread;

use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Margin, Position};
use dotzero_core::stop::{ShouldStop, Stopped};

use self::agenda::{Agenda, Subject};
use self::cut::Cut;
pub use self::half::Unfinished;
use self::half::{Half, Pair};
pub use self::kept::{KeptTable, KeptTables};
use self::mirrors::Reflections;
use self::pair_tree::PairTree;
use self::ports::Ports;
use self::product_table::{Margins, ProductTable};
pub use self::simd::Kernel;
use crate::alpha_beta::NullWindowSearch;
use crate::answer::Goal;
use crate::key::Key;
use crate::plan::{LEAST_BYTES_TO_KEEP, Method, Needs, Plan};
use crate::resources::Resources;
use crate::sacrifice::Sacrifice;

/// From this many links on, a half is worth a thread of its own.
const LINKS_FOR_A_THREAD: usize = 14;
/// For each state, its places in the table, among the mirror images and in the bands of a sweep.
const BYTES_BESIDE_A_STATE: usize = 40;

pub struct Split {
    /// The position that was cut. It has nothing on offer.
    root: Position,
    cut: Cut,
    halves: [Half; 2],
    /// There is none until the root's halves are listed.
    table: Option<ProductTable>,
    reflections: Reflections,
    agenda: Agenda,
    /// An earlier split's, until there is a table to take it.
    spare_margins: Margins,
}

impl Split {
    /// Only cuts `root`, which has nothing on offer. All other work waits until it is needed.
    pub fn new(root: &Position, seed: u64, memory: usize) -> Split {
        let cut = Cut::best(root);
        let halves = [(); 2].map(|()| Half::new(seed, memory / 3));
        Split {
            root: *root,
            cut,
            halves,
            table: None,
            reflections: Reflections::default(),
            agenda: Agenda::default(),
            spare_margins: Margins::default(),
        }
    }

    /// Takes over the memory of a split that is done with, since fresh pages cost a good part of what filling them does.
    pub fn recycle(&mut self, earlier: Split, resources: &Resources) {
        let margins = earlier.table.map_or(earlier.spare_margins, |table| table.margins);

        // The halves may take the other two thirds.
        if margins.bytes_touched() <= resources.memory / 3 {
            self.spare_margins = margins;
        }
    }

    pub fn root(&self) -> &Position {
        &self.root
    }

    /// Whether `position` can follow from the root.
    pub fn contains(&self, position: &Position) -> bool {
        position.board() == self.root.board() && position.free().is_subset(self.root.free())
    }

    /// Whether the table has the margin of a position that it contains.
    pub fn has_margin_of(&self, position: &Position) -> bool {
        let ports = self
            .cut
            .lines
            .iter()
            .rev()
            .fold(0, |ports, &line| ports << 1 | Ports::from(position.is_free(line)));
        self.table.as_ref().is_some_and(|table| {
            table.block(self.reflections.least_ports(ports)).is_worked_out()
                || !table.top_layers.is_empty() && self.look_up(position).is_some()
        })
    }

    /// Whether it has forgotten all but the margins near its root, and can find no others.
    pub fn is_swept(&self) -> bool {
        self.agenda.is_swept
    }

    /// Narrows what is `known` of the margin of a position that it contains, until it lies on one side of `target`.
    ///
    /// With a `node_budget` it only searches, and is stopped when that is spent or its states are not yet listed.
    pub fn narrow(
        &mut self,
        position: &Position,
        known: Bounds,
        target: Margin,
        node_budget: Option<u64>,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<Bounds, Unfinished> {
        if node_budget.is_none() {
            self.list_states(resources, stop)?;
        } else if self.table.is_none() {
            return Err(Unfinished::Stopped);
        }
        let pair = self.pair_of(position, 1, stop)?;

        if node_budget.is_none() && self.has_outgrown_table(resources.memory) {
            self.spare_margins = self.table.take().map(|table| table.margins).unwrap_or_default();
            self.list_states(resources, stop)?;
            // It must not be kept, since the root alone does not lead to its states.
            self.agenda.wants_all = true;
        }

        loop {
            let Some(table) = &self.table else { return Err(Unfinished::Stopped) };
            let [first, second] = self.halves.each_ref().map(|half| half.fingerprint);
            let tree = PairTree {
                halves: &self.halves,
                table,
                reflections: &self.reflections,
                salt: Key { bucket: first, check: second },
            };

            let (ports, pair) = self.reflections.least(tree.ports(pair), pair);
            if let Some(margin) = table.margin(ports, pair) {
                return Ok(Bounds::exactly(margin));
            }

            let node = tree.node(Sacrifice::default(), pair, position.open_boxes() as Margin);
            let known = known.and(resources.table.probe(node.key, node.boxes));
            if known.low >= target || known.high < target {
                return Ok(known);
            }

            let share = self.agenda.share_of_search(table, resources.threads);
            let mut search =
                NullWindowSearch::new(&tree, &resources.table, node_budget.unwrap_or(share), stop);
            let found = search.search_on(resources.threads, &node, known, target);
            self.agenda.nodes_searched += search.nodes_searched;

            if found.is_ok() || node_budget.is_some() || stop.should_stop() {
                return Ok(found?);
            }
            self.do_next_task(resources, stop)?;
        }
    }

    pub fn plan(
        &mut self,
        goal: Goal,
        resources: &Resources,
        stop: &dyn ShouldStop,
    ) -> Result<Plan, Unfinished> {
        self.list_states(resources, stop)?;

        if let Some(table) = self.table.as_mut().filter(|_| goal == Goal::EveryLine) {
            let subject = Subject { table, halves: &self.halves, reflections: &self.reflections, resources };
            self.agenda.want_all(subject, &self.root, stop)?;
        }

        let [first, second] = &self.halves;
        let plan = self.agenda.plan;
        let needs = plan.needs.with_halves(first.states.len() + second.states.len(), self.bytes_of_states());
        // A half may take only a third of the memory.
        let for_halves = ByteSize(3 * first.bytes().max(second.bytes()) as u64);
        Ok(Plan { needs: Needs { memory: needs.memory.max(for_halves), ..needs }, ..plan })
    }

    /// Works out all that it can. When every line's margin is wanted, a search would not save much.
    pub fn work_out_all(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Unfinished> {
        self.plan(Goal::EveryLine, resources, stop)?;
        while !self.agenda.tasks.is_empty() {
            self.do_next_task(resources, stop)?;
        }
        Ok(())
    }

    /// Whether a small table that is whole lacks so many states that a new one is quicker than a search. That happens once
    /// one of two twin chains is opened, since the root has neither.
    fn has_outgrown_table(&self, memory: usize) -> bool {
        let Some(table) = &self.table else { return false };
        let Agenda { plan, tasks, .. } = &self.agenda;

        let growths = self.halves.iter().zip(table.state_counts());
        let growth: f64 = growths.map(|(half, count)| half.states.len() as f64 / count as f64).product();
        // The new states may spoil all three mirrors.
        let most_bytes = (4.0 * growth * plan.table.as_u64() as f64) as usize;

        let is_whole = plan.method == Method::ProductTable && tasks.is_empty();
        is_whole && growth > 1.5 && most_bytes < LEAST_BYTES_TO_KEEP.min(memory / 2)
    }

    fn bytes_of_states(&self) -> usize {
        self.halves.iter().map(|half| half.bytes() + half.states.len() * BYTES_BESIDE_A_STATE).sum()
    }

    fn list_states(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Unfinished> {
        if self.table.is_some() {
            return Ok(());
        }
        let mut table = self.empty_table(resources.threads, stop)?;
        if !table.is_countable() {
            return Err(Unfinished::TooLarge);
        }

        let memory = resources.memory.saturating_sub(self.bytes_of_states());
        let subject =
            Subject { table: &mut table, halves: &self.halves, reflections: &self.reflections, resources };
        self.agenda = Agenda::new(subject, memory, stop)?;
        table.margins = std::mem::take(&mut self.spare_margins);
        self.table = Some(table);
        Ok(())
    }

    /// Lists the states of the root's halves, and finds their mirror images.
    fn empty_table(&mut self, threads: usize, stop: &dyn ShouldStop) -> Result<ProductTable, Unfinished> {
        let root = self.root;
        self.pair_of(&root, threads, stop)?;

        self.reflections =
            Reflections::new(&self.cut.mirrors(&root), &self.halves, self.cut.lines.len(), stop)?;
        Ok(ProductTable::new(&self.halves, self.cut.lines.len()))
    }

    /// The states of a position's halves. Now and then a shape has a second key, and is added as a new state.
    fn pair_of(
        &mut self,
        position: &Position,
        threads: usize,
        stop: &dyn ShouldStop,
    ) -> Result<Pair, Unfinished> {
        let graphs = self.cut.halves(position);
        let [first, second] = &mut self.halves;

        thread::scope(|scope| {
            if threads > 1 && graphs[1].links().len() >= LINKS_FOR_A_THREAD {
                // The state is looked up again below, so neither a failure nor a thread that cannot start is lost.
                _ = thread::Builder::new().spawn_scoped(scope, || second.state_of(&graphs[1], stop));
            }
            first.state_of(&graphs[0], stop)
        })
        .and_then(|first| Ok([first, self.halves[1].state_of(&graphs[1], stop)?]))
    }

    fn do_next_task(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Stopped> {
        let Some(table) = &mut self.table else { return Ok(()) };
        self.agenda.do_next_task(
            Subject { table, halves: &self.halves, reflections: &self.reflections, resources },
            stop,
        )
    }
}
