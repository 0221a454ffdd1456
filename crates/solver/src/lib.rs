//! Exact margins, for positions with at most 64 links and 120 open boxes.
//!
//! - `compile` reduces a position to a `compact_graph` of its junctions and chains, and `key` hashes that by its
//!   shape, wherever it lies and on whatever board. So one `transposition_table` serves every position and thread.
//! - `alpha_beta` answers whether a margin reaches a target, with the help of `move_ordering`, and of `abdada` where
//!   there are several threads. For small positions, its `game_tree` is that of `whole_graph`s.
//! - A larger position is `split` into two halves, whose product is worked out in bulk. Most of the speed is there.
//! - `mtdf` asks such questions until [`Solver`] knows what it was asked, and `method` chooses who answers each.
//!
//! [`nimstring`] uses the same graphs for the simpler game.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

mod abdada;
mod alpha_beta;
mod checkpoints;
mod claims;
mod compact_graph;
mod compile;
mod game_tree;
mod key;
mod memory;
mod method;
mod move_ordering;
mod mtdf;
pub mod nimstring;
mod resources;
mod sacrifice;
mod split;
mod targets;
mod transposition_table;
mod whole_graph;

#[cfg(test)]
mod solver_tests;

use std::sync::Arc;

use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Candidates, Line, LineSet, Margin, Position, StringsAndCoins, Value};
use dotzero_core::rng::Rng;
use dotzero_core::stop::{NEVER, ShouldStop, Stopped};
use rand::seq::SliceRandom;

pub use self::checkpoints::{Checkpoint, Checkpoints};
pub use self::compact_graph::{MAX_BOXES, MAX_LINKS};
pub use self::compile::Excess;
use self::compile::take_offer;
use self::resources::Resources;
use self::split::Split;
use self::targets::{refuting_target, round_up_to_parity};
pub use self::transposition_table::{Proof, TranspositionTable};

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
/// use dotzero_solver::{Goal, Solver, TranspositionTable};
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
    resources: Resources,
    /// That of the last large position. It serves for those that follow from it.
    split: Option<Box<Split>>,
    /// A position whose halves did not fit into the memory.
    too_large: Option<Position>,
    /// While there is one, a test searches at most so many nodes, and begins no other work.
    node_budget: Option<u64>,
}

impl Solver {
    /// A solver that spreads hard positions over `threads` threads. It may take as much memory again as the table has.
    pub fn new(table: Arc<TranspositionTable>, threads: usize) -> Solver {
        let memory = table.size();
        Solver::with_memory(table, memory, threads)
    }

    /// One that may take `memory` besides the table.
    pub fn with_memory(table: Arc<TranspositionTable>, memory: ByteSize, threads: usize) -> Solver {
        let resources = Resources { table, memory: memory.as_u64() as usize, threads, checkpoints: None };
        Solver { resources, split: None, too_large: None, node_budget: None }
    }

    /// Lets work that is too large for the memory be saved, and carried on.
    pub fn save_to(&mut self, checkpoints: Arc<dyn Checkpoints>) {
        self.resources.checkpoints = Some(checkpoints);
    }

    /// Whether a position is within [`MAX_LINKS`] and [`MAX_BOXES`]. All that follow from it then are too.
    pub fn takes(position: &Position) -> bool {
        take_offer(position).is_ok()
    }

    /// Why it does not take a position.
    pub fn excess(position: &Position) -> Option<Excess> {
        take_offer(position).err()
    }

    /// A measure of the work that a position takes: the safe lines, and the chains that end in a junction.
    pub fn difficulty(position: &Position) -> Option<usize> {
        let (_, quiet) = take_offer(position).ok()?;
        let mut links = 0;
        StringsAndCoins::of(&quiet)
            .visit_links(|link| links += usize::from(link.ends.iter().any(|end| end.cell().is_some())));
        Some(links)
    }

    /// Bounds on a position's margin. They meet `goal` unless it is too large or `stop` came first.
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
        self.focus_on(position);
        self.bounds_after(position, line, goal, guess, stop)
    }

    fn bounds_after(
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
        let mut lines = self.work_out_lines(position, stop);
        let known: LineSet = lines.iter().map(|&(line, _)| line).collect();
        let candidates = Candidates::of(position, true);
        let mut guess = 0;

        for line in position.free_lines().filter(|&line| !known.contains(line)) {
            let equals = candidates.equals(line);
            let bounds = match lines.iter().find(|(earlier, _)| equals.contains(earlier)) {
                Some(&(_, bounds)) => bounds,
                None => self.bounds_after(position, line, Goal::Margin, guess, stop),
            };
            guess = bounds.high;
            lines.push((line, bounds));
        }

        lines.sort_unstable_by_key(|&(line, _)| line);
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

        self.focus_on(position);
        let margin = self.bounds(position, Goal::Margin, stop).exact().ok_or(Stopped)?;
        for line in lines {
            if self.test_line(position, line, margin, stop)? {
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
        self.focus_on(position);
        self.test_line(position, line, target, stop)
    }

    fn test_line(
        &mut self,
        position: &Position,
        line: Line,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Result<bool, Stopped> {
        let after = self.question(&position.after(line)).ok_or(Stopped)?;
        let target = round_up_to_parity(target, position.open_boxes() as Margin);
        let gain = position.gain(line) as Margin;

        if gain > 0 {
            let found = self.null_window_test(&after, target - gain, stop)?;
            Ok(gain + found >= target)
        } else {
            let found = self.null_window_test(&after, refuting_target(target), stop)?;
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
    /// First the lines take turns with a few nodes each, in case an earlier proof went through one of them. That takes
    /// milliseconds, and is done whatever `stop` says.
    pub fn line_reaching(
        &mut self,
        position: &Position,
        target: Margin,
        stop: &dyn ShouldStop,
    ) -> Option<Line> {
        let mut lines: Vec<Line> = Candidates::of(position, true).lines().collect();
        lines.retain(|&line| Solver::takes(&position.after(line)));

        for round_nodes in [0, QUICK_ROUND_NODES] {
            self.node_budget = Some(round_nodes / lines.len().max(1) as u64);
            let found = lines
                .iter()
                .copied()
                .find(|&line| self.line_reaches(position, line, target, NEVER) == Ok(true));
            self.node_budget = None;

            if found.is_some() {
                return found;
            }
        }
        lines.into_iter().find(|&line| self.line_reaches(position, line, target, stop) == Ok(true))
    }
}
