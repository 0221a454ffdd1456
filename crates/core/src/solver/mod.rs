//! Exact margins, for positions with at most 64 free lines.
//!
//! A position is boiled down to a small `graph` of junctions and chains. Graphs of the same shape have the
//! same `key`, wherever they lie and on whatever board, so one `transposition_table` serves every position and thread.
//! `alpha_beta` answers whether a graph's margin reaches a target, and [`Solver`] asks such questions until it
//! knows what it was asked.

mod alpha_beta;
mod graph;
mod key;
mod transposition_table;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use rand::seq::SliceRandom;

use self::alpha_beta::{NullWindowSearch, SearchState};
use self::graph::{Graph, Sacrifice};
pub use self::transposition_table::TranspositionTable;
use crate::game::{Bounds, Candidates, Line, Margin, Position, Value};
use crate::rng::Rng;
use crate::stop::{NEVER, ShouldStop, Stopped};

/// The most free lines that the solver takes on.
pub const MAX_FREE: usize = 64;
/// As many positions as take a few milliseconds to search.
const QUICK_ROUND: u64 = 4096;

/// How much to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Win, draw or loss, given the score. Much cheaper than the margin.
    Outcome,
    Margin,
}

/// One thread's way to the solver. Its results never depend on what the table already holds.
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
        Graph::compile(position).map(|(_, graph)| graph.difficulty())
    }

    /// Bounds on a position's margin. They meet `goal` unless it has too many lines or `stop` came first.
    pub fn bounds(&mut self, position: &Position, goal: Goal, stop: &dyn ShouldStop) -> Bounds {
        self.narrow(position, goal, if goal == Goal::Outcome { 1 - position.lead() } else { 0 }, stop)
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
        let guess =
            Value::new(position.mover(), position.lead() + guess).seen_by(after.mover()) - after.lead();
        let ending = self.narrow(&after, goal, guess, stop) + after.lead();
        Value::new(after.mover(), ending).seen_by(position.mover()) + -position.lead()
    }

    /// Bounds on the margin of every free line. They are exact unless `stop` came first.
    pub fn lines(&mut self, position: &Position, stop: &dyn ShouldStop) -> Vec<(Line, Bounds)> {
        let mut guess = 0;
        let solve = |line| {
            let bounds = self.line_bounds(position, line, Goal::Margin, guess, stop);
            guess = bounds.high;
            (line, bounds)
        };
        position.free_lines().map(solve).collect()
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
        let (sacrifice, graph) = Graph::compile(&position.after(line)).ok_or(Stopped)?;
        let target = target + ((target ^ position.open_boxes() as Margin) & 1);
        Ok(match position.gain(line) as Margin {
            0 => self.test(sacrifice, &graph, 2 - target, stop)? <= -target,
            gain => self.test(sacrifice, &graph, target - gain, stop)? >= target - gain,
        })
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
    /// The lines take turns with ever more work, so that none that is hard to refute holds up the one that an
    /// earlier proof went through. The first two rounds take milliseconds, and are made whatever `stop` says.
    pub fn line_reaching(
        &mut self,
        position: &Position,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Option<Line> {
        let mut lines: Vec<Line> = Candidates::of(position, true).lines().collect();
        lines.retain(|&line| Graph::compile(&position.after(line)).is_some());
        let mut work = 0;

        while !lines.is_empty() {
            let stop = if work <= QUICK_ROUND { NEVER } else { stop };
            let allowance = work / lines.len() as u64;
            for line in std::mem::take(&mut lines) {
                stop.check().ok()?;
                self.state.allowance = allowance;
                let reaches = self.line_reaches(position, line, target, stop);
                self.state.allowance = u64::MAX;
                match reaches {
                    Ok(true) => return Some(line),
                    Ok(false) => {}
                    Err(Stopped) => lines.push(line),
                }
            }
            work = work.saturating_mul(4).max(QUICK_ROUND);
        }
        None
    }

    /// Closes in on the margin from `guess`, one null-window test at a time: MTD(f).
    fn narrow(&mut self, position: &Position, goal: Goal, guess: Margin, stop: &dyn ShouldStop) -> Bounds {
        let mut bounds = Bounds::widest(position);
        let Some((sacrifice, graph)) = Graph::compile(position) else { return bounds };
        // Margins have the parity of the open boxes, so they come in steps of two.
        let guess = guess + ((guess ^ bounds.low) & 1);
        while bounds.exact().is_none()
            && (goal == Goal::Margin || (bounds + position.lead()).outcome().is_none())
        {
            let target = guess.clamp(bounds.low + 2, bounds.high);
            match self.test(sacrifice, &graph, target, stop) {
                Ok(found) if found >= target => bounds.low = found,
                Ok(found) => bounds.high = found,
                Err(Stopped) => break,
            }
        }
        bounds
    }

    fn test(
        &mut self,
        sacrifice: Sacrifice,
        graph: &Graph,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Result<Margin, Stopped> {
        NullWindowSearch::new(&self.table, &mut self.state, stop).test(sacrifice, graph, target, self.threads)
    }
}
