//! Which method answers a question: the transposition table, a search of whole graphs, or a split.

use dotzero_core::game::{Bounds, Line, Margin, Position};
use dotzero_core::stop::{ShouldStop, Stopped};

use crate::Solver;
use crate::alpha_beta::NullWindowSearch;
use crate::compact_graph::CompactGraph;
use crate::compile::{compile, take_offer};
use crate::game_tree::Node;
use crate::resources::Resources;
use crate::split::{Split, Unfinished};
use crate::whole_graph::WholeGraphs;

/// Below this difficulty, a search of whole graphs finds most of what it needs in the transposition table.
const LEAST_TO_SPLIT: usize = 14;
/// The same where every line's margin is wanted.
const LEAST_TO_SPLIT_FOR_ALL_LINES: usize = 6;
/// A split whose table lacks a position still serves for it, if it has at most so many lines fewer than the root.
const LINES_BELOW_THE_ROOT: usize = 6;

/// A position, made ready for any number of tests.
pub enum Question {
    /// The last split has its margin.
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
    pub(super) fn question(&self, position: &Position) -> Option<Question> {
        let (sacrifice, quiet) = take_offer(position).ok()?;

        if let Some(split) = &self.split
            && split.contains(&quiet)
            && let Some(rest) = split.look_up(&quiet)
        {
            return Some(Question::Answered(sacrifice.receivers_margin(Bounds::exactly(rest)).low));
        }

        let node = WholeGraphs { seed: self.resources.table.seed }.node(sacrifice, compile(&quiet));
        Some(Question::Open(Box::new(OpenQuestion { quiet, node })))
    }

    /// What the transposition table says of a position's margin.
    pub fn known_bounds(&self, position: &Position) -> Bounds {
        match self.question(position) {
            None => Bounds::widest(position),
            Some(Question::Answered(margin)) => Bounds::exactly(margin),
            Some(Question::Open(open)) => {
                let Node { sacrifice, key, boxes, .. } = open.node;
                sacrifice.receivers_margin(self.resources.table.probe(key, boxes))
            }
        }
    }

    /// A lower bound on the margin if it reaches `target`, and otherwise an upper bound.
    pub(super) fn null_window_test(
        &mut self,
        question: &Question,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Result<Margin, Stopped> {
        let OpenQuestion { quiet, node } = match question {
            Question::Answered(margin) => return Ok(*margin),
            Question::Open(open) => &**open,
        };

        let known = self.resources.table.probe(node.key, node.boxes);
        node.sacrifice.test(known, target, |known, target| self.narrow(quiet, node, known, target, stop))
    }

    /// Sees to it that one split serves for all the lines of a position.
    pub fn focus_on(&mut self, position: &Position) {
        if let Ok((_, quiet)) = take_offer(position) {
            self.split_for(&quiet, || compile(&quiet).difficulty() >= LEAST_TO_SPLIT);
        }
    }

    /// Prepares for the exact margin of every line, and returns those that then come cheaply.
    pub(super) fn work_out_lines(
        &mut self,
        position: &Position,
        stop: &dyn ShouldStop,
    ) -> Vec<(Line, Bounds)> {
        let Ok((_, quiet)) = take_offer(position) else { return Vec::new() };
        let is_worth_a_split = || compile(&quiet).difficulty() >= LEAST_TO_SPLIT_FOR_ALL_LINES;
        let Some((split, resources)) = self.split_for(&quiet, is_worth_a_split) else { return Vec::new() };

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
        stop: &dyn ShouldStop,
    ) -> Result<Bounds, Stopped> {
        let node_budget = self.node_budget;
        let difficulty = node.shape.difficulty();

        if let Some((split, resources)) = self.split_for(position, || difficulty >= LEAST_TO_SPLIT) {
            match split.narrow(position, known, target, node_budget, resources, stop) {
                Ok(bounds) => {
                    // Under the key of its shape, other solvers and other cuts find it too.
                    resources.table.store(node.key, bounds, 1 << (difficulty / 2));
                    return Ok(bounds);
                }
                Err(Unfinished::Stopped) => return Err(Stopped),
                Err(Unfinished::TooLarge) => self.too_large = self.split.take().map(|split| *split.root()),
            }
        }

        let Resources { table, threads, .. } = &self.resources;
        let tree = WholeGraphs { seed: table.seed };
        NullWindowSearch::new(&tree, table, node_budget.unwrap_or(u64::MAX), stop)
            .search_on(*threads, node, known, target)
    }

    /// The split to use for a position with nothing on offer, if any. That is the last one, or else a new one.
    fn split_for(
        &mut self,
        position: &Position,
        is_worth_one: impl Fn() -> bool,
    ) -> Option<(&mut Split, &Resources)> {
        let is_near =
            |root: &Position| root.free_count().abs_diff(position.free_count()) <= LINES_BELOW_THE_ROOT;
        let may_begin_work = self.node_budget.is_none();

        let last_serves = self.split.as_ref().is_some_and(|split| {
            split.contains(position)
                && (split.has_margin_of(position)
                    || is_near(split.root()) && !split.is_swept()
                    || !may_begin_work)
        });
        if !last_serves {
            let is_too_large =
                self.too_large.is_some_and(|root| root.board() == position.board() && is_near(&root));
            if is_too_large || !may_begin_work || !is_worth_one() {
                return None;
            }
            self.split = Some(Box::new(Split::new(position, &self.resources)));
        }
        Some((self.split.as_mut()?, &self.resources))
    }
}
