//! Exact margins, for positions with at most 64 free lines.
//!
//! - `compact_graph` reduces a position to its junctions and chains.
//! - `key` hashes such a graph by its shape, wherever it lies and on whatever board. So one
//!   `transposition_table` serves every position and thread.
//! - `alpha_beta` answers whether a graph's margin reaches a target, with the help of `move_ordering`, and of
//!   `abdada` where there are several threads.
//! - `mtdf` asks such questions until [`Solver`] knows what it was asked.

mod abdada;
mod alpha_beta;
mod compact_graph;
mod key;
mod move_ordering;
mod mtdf;
mod sacrifice;
mod transposition_table;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rand::seq::SliceRandom;

use self::alpha_beta::{NullWindowSearch, SearchState};
use self::compact_graph::CompactGraph;
use self::sacrifice::Sacrifice;
pub use self::transposition_table::TranspositionTable;
use crate::game::{Bounds, Candidates, Line, Margin, Position, Value};
use crate::rng::Rng;
use crate::stop::{NEVER, ShouldStop, Stopped};

/// The most free lines that the solver takes on.
pub const MAX_FREE: usize = 64;
/// As many nodes as take a few milliseconds to search.
const QUICK_ROUND_NODES: u64 = 4096;

/// How much to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Win, draw or loss, given the score. Much cheaper than the margin.
    Outcome,
    /// The exact margin.
    Margin,
}

/// Solves positions. Each thread needs its own, and all may share one table.
///
/// Its results never depend on what the table already holds.
///
/// ```
/// use bytesize::ByteSize;
/// use dotzero_core::solver::{Goal, Solver, TranspositionTable};
/// use dotzero_core::stop::NEVER;
///
/// let table = TranspositionTable::new(ByteSize::mib(16))?;
/// let mut solver = Solver::new(table, 1);
///
/// // Whoever begins on 3x3 loses by three boxes.
/// let bounds = solver.bounds(&"3x3".parse()?, Goal::Margin, NEVER);
/// assert_eq!(bounds.exact(), Some(-3));
/// # anyhow::Ok(())
/// ```
pub struct Solver {
    table: Arc<TranspositionTable>,
    state: SearchState,
    threads: usize,
}

impl Solver {
    /// A solver that spreads hard positions over `threads` threads.
    pub fn new(table: Arc<TranspositionTable>, threads: usize) -> Solver {
        Solver { table, state: SearchState::default(), threads }
    }

    /// A measure of the work that a position takes: each step up costs about twice as much.
    pub fn difficulty(position: &Position) -> Option<usize> {
        let (_, graph) = CompactGraph::compile(position)?;
        Some(graph.difficulty())
    }

    /// Bounds on a position's margin. They meet `goal` unless it has too many lines or `stop` came first.
    pub fn bounds(&mut self, position: &Position, goal: Goal, stop: &dyn ShouldStop) -> Bounds {
        let guess = match goal {
            // The least margin that wins.
            Goal::Outcome => 1 - position.lead(),
            Goal::Margin => 0,
        };
        self.mtdf(position, goal, guess, stop)
    }

    /// Bounds on the margin of drawing `line`, which is expected to be about `guess`.
    pub fn line_bounds(
        &mut self,
        position: &Position,
        line: Line,
        goal: Goal,
        guess: Margin,
        stop: &dyn ShouldStop,
    ) -> Bounds {
        let after = position.after(line);

        // The line changes the score or the mover, so margins are converted by way of the final lead.
        let guessed_ending = Value::new(position.mover(), position.lead() + guess);
        let guess_after = guessed_ending.seen_by(after.mover()) - after.lead();

        let margin_after = self.mtdf(&after, goal, guess_after, stop);
        let ending = Value::new(after.mover(), margin_after + after.lead());
        ending.seen_by(position.mover()) + -position.lead()
    }

    /// Bounds on the margin of every free line. They are exact unless `stop` came first.
    pub fn lines(&mut self, position: &Position, stop: &dyn ShouldStop) -> Vec<(Line, Bounds)> {
        let mut lines = Vec::new();
        let mut guess = 0;

        for line in position.free_lines() {
            let bounds = self.line_bounds(position, line, Goal::Margin, guess, stop);
            guess = bounds.high;
            lines.push((line, bounds));
        }
        lines
    }

    /// The exact margin of every free line.
    pub fn margins(
        &mut self,
        position: &Position,
        stop: &dyn ShouldStop,
    ) -> Result<Vec<(Line, Margin)>, Stopped> {
        let exact = |(line, bounds): (Line, Bounds)| Ok((line, bounds.exact().ok_or(Stopped)?));
        self.lines(position, stop).into_iter().map(exact).collect()
    }

    /// A line with the best margin, at random among equals, and that margin.
    pub fn best_line(
        &mut self,
        position: &Position,
        rng: &mut Rng,
        stop: &dyn ShouldStop,
    ) -> Result<(Line, Margin), Stopped> {
        let mut lines: Vec<Line> = Candidates::of(position, true).lines().collect();
        lines.shuffle(rng);

        let margin = self.bounds(position, Goal::Margin, stop).exact().ok_or(Stopped)?;
        for line in lines {
            if self.line_reaches(position, line, margin, stop)? {
                return Ok((line, margin));
            }
        }
        Err(Stopped)
    }

    /// Whether drawing `line` gets a margin of at least `target`.
    pub fn line_reaches(
        &mut self,
        position: &Position,
        line: Line,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Result<bool, Stopped> {
        let (sacrifice, graph) = CompactGraph::compile(&position.after(line)).ok_or(Stopped)?;
        let target = round_up_to_parity(target, position.open_boxes() as Margin);
        let gain = position.gain(line) as Margin;

        if gain > 0 {
            let found = self.null_window_test(sacrifice, &graph, target - gain, stop)?;
            Ok(gain + found >= target)
        } else {
            let found = self.null_window_test(sacrifice, &graph, refuting_target(target), stop)?;
            Ok(-found >= target)
        }
    }

    /// Whether no line has a better margin than `line`.
    pub fn keeps_margin(
        &mut self,
        position: &Position,
        line: Line,
        stop: &dyn ShouldStop,
    ) -> Result<bool, Stopped> {
        let margin = self.bounds(position, Goal::Margin, stop).exact().ok_or(Stopped)?;
        self.line_reaches(position, line, margin, stop)
    }

    /// The line that is quickest shown to reach `target`. Unlike other results, that goes by what the table holds.
    ///
    /// The lines take turns with ever more nodes, so that none that is hard to refute holds up the one that an
    /// earlier proof went through. The first two rounds take milliseconds, and are made whatever `stop` says.
    pub fn line_reaching(
        &mut self,
        position: &Position,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Option<Line> {
        let mut lines: Vec<Line> = Candidates::of(position, true).lines().collect();
        lines.retain(|&line| CompactGraph::compile(&position.after(line)).is_some());
        let mut round_nodes = 0;

        while !lines.is_empty() {
            let stop = if round_nodes <= QUICK_ROUND_NODES { NEVER } else { stop };
            let nodes_a_line = round_nodes / lines.len() as u64;

            for line in std::mem::take(&mut lines) {
                if stop.should_stop() {
                    return None;
                }

                self.state.node_budget = nodes_a_line;
                let reaches = self.line_reaches(position, line, target, stop);
                self.state.node_budget = u64::MAX;

                match reaches {
                    Ok(true) => return Some(line),
                    Ok(false) => {}
                    Err(Stopped) => lines.push(line),
                }
            }
            round_nodes = round_nodes.saturating_mul(4).max(QUICK_ROUND_NODES);
        }
        None
    }

    /// A lower bound on the margin if it reaches `target`, and otherwise an upper bound.
    fn null_window_test(
        &mut self,
        sacrifice: Sacrifice,
        graph: &CompactGraph,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Result<Margin, Stopped> {
        NullWindowSearch::new(&self.table, &mut self.state, stop).run(sacrifice, graph, target, self.threads)
    }
}

/// Margins have the parity of the open boxes, so they come in steps of two.
fn round_up_to_parity(margin: Margin, parity: Margin) -> Margin {
    margin + ((margin ^ parity) & 1)
}

/// The least margin with which the other player keeps the mover below `target`.
fn refuting_target(target: Margin) -> Margin {
    2 - target
}
