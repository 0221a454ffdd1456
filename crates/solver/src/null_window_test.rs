//! Whether a position's margin reaches a target: by the transposition table, by a split, or by a search of whole graphs.

use std::sync::Arc;

use dotzero_core::game::{Bounds, Line, Margin, Position};
use dotzero_core::stop::{ShouldStop, Stopped};

use crate::alpha_beta::NullWindowSearch;
use crate::compact_graph::CompactGraph;
use crate::compile::{compile, take_offer};
use crate::game_tree::Node;
use crate::plan::{LEAST_TO_LOOK_UP, is_worth_a_split};
use crate::resources::Resources;
use crate::split::{KeptTable, Unfinished};
use crate::whole_graph::WholeGraphs;
use crate::{Goal, Solver};

/// A position, made ready for any number of tests.
pub enum Question {
    /// The last split has its margin, or a table that was kept.
    Answered(Margin),
    Open(Box<OpenQuestion>),
}

pub struct OpenQuestion {
    /// What is left once the offer is taken.
    quiet: Position,
    node: Node<CompactGraph>,
}

impl Solver {
    /// `None` if it is too large.
    pub(super) fn question(&self, position: &Position, stop: &dyn ShouldStop) -> Option<Question> {
        let (sacrifice, quiet) = take_offer(position).ok()?;

        if let Some(split) = self.last_split.get()
            && split.contains(&quiet)
            && let Some(rest) = split.look_up(&quiet)
        {
            return Some(Question::Answered(sacrifice.receivers_margin(Bounds::exactly(rest)).low));
        }

        if let Some(margin) = self.kept_table(&quiet, stop).and_then(|table| table.margin(position)) {
            return Some(Question::Answered(margin));
        }

        let node = WholeGraphs { seed: self.resources.table.seed }.node(sacrifice, compile(&quiet));
        Some(Question::Open(Box::new(OpenQuestion { quiet, node })))
    }

    /// One that has a position with nothing on offer, unless solving that is quicker.
    pub(super) fn kept_table(&self, quiet: &Position, stop: &dyn ShouldStop) -> Option<Arc<KeptTable>> {
        let tables =
            self.resources.kept.as_ref().filter(|_| compile(quiet).difficulty() >= LEAST_TO_LOOK_UP)?;
        tables.table_for(quiet, stop)
    }

    /// What the transposition table says of a position's margin.
    pub fn known_bounds(&self, position: &Position) -> Bounds {
        match self.question(position, &|| true) {
            None => Bounds::widest(position),
            Some(Question::Answered(margin)) => Bounds::exactly(margin),
            Some(Question::Open(open)) => {
                let Node { sacrifice, key, boxes, .. } = open.node;
                sacrifice.receivers_margin(self.resources.table.probe(key, boxes))
            }
        }
    }

    /// A lower bound on the margin if it reaches `target`, and otherwise an upper bound.
    ///
    /// With a `node_budget` each kind of search takes at most so many nodes, and it begins no other work.
    pub(super) fn null_window_test(
        &mut self,
        question: &Question,
        target: Margin,
        node_budget: Option<u64>,
        stop: &dyn ShouldStop,
    ) -> Result<Margin, Stopped> {
        let OpenQuestion { quiet, node } = match question {
            Question::Answered(margin) => return Ok(*margin),
            Question::Open(open) => &**open,
        };

        let known = self.resources.table.probe(node.key, node.boxes);
        node.sacrifice
            .test(known, target, |known, target| self.narrow(quiet, node, known, target, node_budget, stop))
    }

    /// Sees to it that one split serves for all the lines of a position.
    pub fn focus_on(&mut self, position: &Position) {
        if let Ok((_, quiet)) = take_offer(position) {
            let is_worth_one = || is_worth_a_split(compile(&quiet).difficulty(), Goal::Margin);
            self.last_split.for_position(&quiet, is_worth_one, &self.resources);
        }
    }

    /// Prepares for the exact margin of every line, and returns those that then come cheaply.
    pub(super) fn work_out_lines(
        &mut self,
        position: &Position,
        stop: &dyn ShouldStop,
    ) -> Vec<(Line, Bounds)> {
        let Ok((_, quiet)) = take_offer(position) else { return Vec::new() };
        if let Some(table) = self.kept_table(&quiet, stop) {
            let margin_of = |line| {
                let (gain, after) = (position.gain(line) as Margin, table.margin(&position.after(line))?);
                Some((line, Bounds::exactly(if gain > 0 { gain + after } else { -after })))
            };
            // If a file is damaged, the sweep below makes it again.
            if let Some(lines) = position.free_lines().map(margin_of).collect() {
                return lines;
            }
        }

        let is_worth_one = || is_worth_a_split(compile(&quiet).difficulty(), Goal::EveryLine);
        let resources = &self.resources;
        let Some(split) = self.last_split.for_position(&quiet, is_worth_one, resources) else {
            return Vec::new();
        };

        if !split.has_margin_of(&quiet) {
            // The tests that follow meet the same trouble, and deal with it.
            _ = split.work_out_all(resources, stop);
        }
        if quiet == *position { split.look_up_lines(position) } else { Vec::new() }
    }

    /// Narrows what is `known` of the margin of a position with nothing on offer, until it is on one side of `target`.
    fn narrow(
        &mut self,
        position: &Position,
        node: &Node<CompactGraph>,
        known: Bounds,
        target: Margin,
        node_budget: Option<u64>,
        stop: &dyn ShouldStop,
    ) -> Result<Bounds, Stopped> {
        let resources = &self.resources;
        let difficulty = node.shape.difficulty();
        let split = match node_budget {
            Some(_) => self.last_split.containing(position),
            None => self.last_split.for_position(
                position,
                || is_worth_a_split(difficulty, Goal::Margin),
                resources,
            ),
        };

        if let Some(split) = split {
            match split.narrow(position, known, target, node_budget, resources, stop) {
                Ok(bounds) => {
                    // Under the key of its shape, other solvers and other cuts find it too.
                    resources.table.store(node.key, bounds, 1 << (difficulty / 2));
                    return Ok(bounds);
                }
                // The split may be only begun, or the earlier proof may have been one of whole graphs.
                Err(Unfinished::Stopped) if node_budget.is_some() => {}
                Err(Unfinished::Stopped) => return Err(Stopped),
                Err(Unfinished::TooLarge) => self.last_split.give_up(),
            }
        }

        let Resources { table, threads, .. } = &self.resources;
        let tree = WholeGraphs { seed: table.seed };
        NullWindowSearch::new(&tree, table, node_budget.unwrap_or(u64::MAX), stop)
            .search_on(*threads, node, known, target)
    }
}
