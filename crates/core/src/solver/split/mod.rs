//! Solves a position as the product of two halves.
//!
//! A `cut` of a few lines divides the board. Each `half` has few states, which are listed once with their moves.
//! Every position to come is then a pair of such states, and `retrograde` analysis fills a `product_table` with the
//! margins of all pairs, sixteen with each instruction. That is hundreds of times as fast as searching them.
//!
//! The table has a block for each set of the cut's lines that are free, and those with few come first. So part of a
//! table is an endgame database, for a search of the `pair_tree` that draws the cut's lines first. The two take turns:
//! whenever the search has had its share of the time, the next block is worked out.

mod crossings;
mod cut;
mod half;
mod look_up;
mod mirrors;
mod pair_tree;
mod ports;
mod product_table;
mod reply;
mod retrograde;
mod transpose;

#[cfg(test)]
mod tests;

use std::thread;

use self::cut::Cut;
use self::half::Half;
pub use self::half::Unfinished;
use self::mirrors::Images;
use self::pair_tree::{Pair, PairTree};
use self::ports::Ports;
use self::product_table::{Margins, ProductTable};
use self::retrograde::Retrograde;
use super::Resources;
use super::alpha_beta::NullWindowSearch;
use super::key::Key;
use super::sacrifice::Sacrifice;
use crate::game::{Bounds, Margin, Position};
use crate::stop::{ShouldStop, Stopped};

/// The search gets a node for so many bytes of the next block. That is about a fifth of the time.
const BYTES_FOR_A_NODE: usize = 2048;
/// From this many links on, a half is worth a thread of its own.
const LINKS_FOR_A_THREAD: usize = 14;

pub struct Split {
    /// The position that was cut. It has nothing on offer.
    root: Position,
    cut: Cut,
    halves: [Half; 2],
    /// There is none until the root's halves are listed.
    table: Option<ProductTable>,
    images: Images,
    /// The blocks that are still to be worked out and fit into the memory, the next one last.
    missing: Vec<Ports>,
    /// Since the last block was worked out.
    nodes_searched: u64,
}

impl Split {
    /// Only cuts `root`, which has nothing on offer. All other work waits until it is needed.
    pub fn new(root: &Position, Resources { table, memory, .. }: &Resources) -> Split {
        let cut = Cut::best(root);
        let mirrors = cut.mirrors(root);
        let halves = [(); 2].map(|()| Half::new(table.seed, memory / 3, &mirrors));
        Split {
            root: *root,
            cut,
            halves,
            table: None,
            images: Images::default(),
            missing: Vec::new(),
            nodes_searched: 0,
        }
    }

    pub fn root(&self) -> &Position {
        &self.root
    }

    /// Whether `position` can follow from the root.
    pub fn contains(&self, position: &Position) -> bool {
        position.board() == self.root.board() && position.free().is_subset(self.root.free())
    }

    /// Whether the table has the block for a position that it contains.
    pub fn has_block_for(&self, position: &Position) -> bool {
        let ports = self
            .cut
            .lines
            .iter()
            .rev()
            .fold(0, |ports, &line| ports << 1 | Ports::from(position.is_free(line)));
        self.table.as_ref().is_some_and(|table| table.block(self.images.least_ports(ports)).is_worked_out())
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

        loop {
            let Some(table) = &self.table else { return Err(Unfinished::Stopped) };
            let [first, second] = self.halves.each_ref().map(|half| half.fingerprint);
            let tree = PairTree {
                halves: &self.halves,
                table,
                images: &self.images,
                salt: Key { bucket: first, check: second },
            };

            let (ports, pair) = self.images.least(tree.ports(pair), pair);
            if let Some(margin) = table.margin(ports, pair) {
                return Ok(Bounds::exactly(margin));
            }

            let node = tree.node(Sacrifice::default(), pair, position.open_boxes() as Margin);
            let known = known.and(resources.table.probe(node.key, node.boxes));
            if known.low >= target || known.high < target {
                return Ok(known);
            }

            let share = self.missing.last().map_or(u64::MAX, |&ports| {
                let nodes = table.block(ports).bytes() / BYTES_FOR_A_NODE / resources.threads.max(1);
                (nodes as u64).saturating_sub(self.nodes_searched)
            });
            let mut search =
                NullWindowSearch::new(&tree, &resources.table, node_budget.unwrap_or(share), stop);
            let found = search.search_on(resources.threads, &node, known, target);
            self.nodes_searched += search.nodes_searched;

            if found.is_ok() || node_budget.is_some() || stop.should_stop() {
                return Ok(found?);
            }
            self.work_out_next_block(resources, stop)?;
        }
    }

    /// Works out the whole table if that fits. When every line's margin is wanted, a search would not save much.
    pub fn work_out_all(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Unfinished> {
        self.list_states(resources, stop)?;
        while !self.missing.is_empty() {
            self.work_out_next_block(resources, stop)?;
        }
        Ok(())
    }

    fn list_states(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Unfinished> {
        if self.table.is_some() {
            return Ok(());
        }
        let root = self.root;
        self.pair_of(&root, resources.threads, stop)?;

        let table = ProductTable::new(&self.halves, self.cut.lines.len());
        self.images = Images::new(&self.cut.mirrors(&root), &mut self.halves, self.cut.lines.len());

        let mut bytes: usize = self.halves.iter().map(Half::bytes).sum();
        for ports in table.order(|ports| self.images.least_ports(ports) == ports) {
            bytes += table.block(ports).bytes();
            if bytes > resources.memory {
                break;
            }
            self.missing.insert(0, ports);
        }

        self.table = Some(table);
        Ok(())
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

    fn work_out_next_block(&mut self, resources: &Resources, stop: &dyn ShouldStop) -> Result<(), Stopped> {
        let (Some(table), Some(&ports)) = (&mut self.table, self.missing.last()) else { return Ok(()) };
        let bytes = table.block(ports).bytes();

        let Some(mut margins) = Margins::zeroed(bytes) else {
            self.missing.clear();
            return Ok(());
        };
        Retrograde::new(table, &self.halves, ports).run(margins.vectors_mut(), resources.threads, stop)?;

        table.set_margins(ports, margins);
        resources.table.count_searched(bytes as u64);
        self.missing.pop();
        self.nodes_searched = 0;
        Ok(())
    }
}
