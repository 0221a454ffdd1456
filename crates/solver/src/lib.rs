//! Exact margins, for positions with at most 64 links and 120 open boxes.
//!
//! [`Solver::solve`] is the way in. It takes a position and a [`Goal`], and returns the [`Answer`] that it could prove.
//! Which method it uses is decided in `plan`, and [`Solver::plan`] tells that beforehand.
//!
//! - `compile` reduces a position to a `compact_graph` of its junctions and chains, and `key` hashes that by its
//!   shape, wherever it lies and on whatever board. So one `transposition_table` serves every position and thread.
//! - `mtdf` closes in on a margin by asking whether it reaches one target after another: a `null_window_test`.
//! - `alpha_beta` answers that, with the help of `move_ordering`, and of `abdada` where there are several threads. For
//!   small positions, its `game_tree` is that of `whole_graph`s.
//! - A larger position is `split` into two halves, whose product is worked out in bulk. Most of the speed is there.
//! - What does not fit into the memory, or is worth keeping, lies on a `shelf`.
//! - What was proven of whole positions may be among the `kept_proofs`.
//! - A player needs less than a whole answer, and asks about `single_lines`.
//!
//! [`nimstring`] uses the same graphs for the simpler game.
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

mod abdada;
mod alpha_beta;
mod answer;
mod claims;
mod compact_graph;
mod compile;
pub mod cost;
mod game_tree;
mod kept_proofs;
mod key;
mod last_split;
mod memory;
mod move_ordering;
mod mtdf;
pub mod nimstring;
mod null_window_test;
mod plan;
mod resources;
mod sacrifice;
mod shelf;
mod single_lines;
mod split;
mod targets;
mod transposition_table;
mod whole_graph;

#[cfg(test)]
mod solver_tests;

use std::sync::Arc;

use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Candidates, Line, LineSet, Margin, Position, StringsAndCoins, Value};
use dotzero_core::stop::{ShouldStop, Stopped};

pub use self::answer::{Answer, Goal};
pub use self::compact_graph::{MAX_BOXES, MAX_LINKS};
pub use self::compile::Excess;
use self::compile::{compile, take_offer};
pub use self::kept_proofs::KeptProofs;
use self::last_split::LastSplit;
use self::plan::is_worth_a_split;
pub use self::plan::{Method, Needs, Plan};
use self::resources::Resources;
pub use self::shelf::{Claim, Folder, Label, Shelf};
pub use self::split::{KeptTable, KeptTables};
use self::split::{Kernel, Unfinished};
pub use self::transposition_table::{Proof, TranspositionTable};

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
/// let answer = solver.solve(&"3x3".parse()?, Goal::Margin, NEVER);
/// assert_eq!(answer.margin.exact(), Some(-3));
/// # anyhow::Ok(())
/// ```
pub struct Solver {
    resources: Resources,
    /// All that it keeps between calls, besides the transposition table.
    last_split: LastSplit,
}

impl Solver {
    /// A solver that spreads hard positions over `threads` threads. It may take as much memory again as the table has.
    pub fn new(table: Arc<TranspositionTable>, threads: usize) -> Solver {
        let memory = table.size();
        Solver::with_memory(table, memory, threads)
    }

    /// One that may take `memory` besides the table.
    pub fn with_memory(table: Arc<TranspositionTable>, memory: ByteSize, threads: usize) -> Solver {
        let resources = Resources {
            table,
            memory: memory.as_u64() as usize,
            threads,
            kernel: Kernel::chosen(),
            shelf: None,
            keeps_tables: false,
            kept: None,
            proofs: None,
        };
        Solver { resources, last_split: LastSplit::default() }
    }

    /// Gives it a place for tables that are too large for the memory, or worth keeping.
    pub fn with_shelf(mut self, shelf: Option<Arc<dyn Shelf>>) -> Solver {
        self.resources.shelf = shelf;
        self
    }

    /// Whether it leaves a large table of every line on its shelf.
    pub fn keeping_tables(mut self, keeps_tables: bool) -> Solver {
        self.resources.keeps_tables = keeps_tables;
        self
    }

    /// Lets it read these.
    pub fn with_kept(mut self, tables: Option<Arc<KeptTables>>) -> Solver {
        self.resources.kept = tables;
        self
    }

    /// Lets it read these, and add to them.
    pub fn with_proofs(mut self, proofs: Option<Arc<dyn KeptProofs>>) -> Solver {
        self.resources.proofs = proofs;
        self
    }

    /// Whether it can solve a position in the time of this many evaluations.
    pub fn can_afford(&self, position: &Position, evaluations: f64) -> bool {
        cost::is_affordable(position, evaluations, ByteSize(self.resources.memory as u64))
            || self.resources.kept.as_ref().is_some_and(|tables| tables.have(position))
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

    /// Proves what it can before `stop`.
    pub fn solve(&mut self, position: &Position, goal: Goal, stop: &dyn ShouldStop) -> Answer {
        // The whole table is needed anyway, so a search for the margin beside it would be wasted.
        if goal == Goal::EveryLine
            && !self.recalls_every_line(position)
            && self.plan(position, goal, stop).is_some_and(|plan| {
                matches!(plan.method, Method::ProductTable | Method::Sweep | Method::KeptTable)
            })
        {
            self.work_out_lines(position, stop);
        }

        let margin = self.bounds(position, goal, stop);
        let mut answer = Answer { margin, lines: Vec::new(), best_line: None };

        if goal == Goal::EveryLine {
            if margin.exact().is_some() {
                answer.lines = self.lines(position, stop);
            }
        } else if answer.has_values_for(goal, position) {
            answer.best_line = self.line_reaching(position, margin.low, stop);
        }
        answer
    }

    /// The plan that [`Solver::solve`] will follow. To know a product table's size it lists the halves' states, which
    /// the solve then need not do. `None` if the position is too large, or `stop` came first.
    pub fn plan(&mut self, position: &Position, goal: Goal, stop: &dyn ShouldStop) -> Option<Plan> {
        let (_, quiet) = take_offer(position).ok()?;
        if self.kept_table(&quiet, stop).is_some() {
            return Some(Plan::without_table(Method::KeptTable));
        }
        let is_worth_a_split = || is_worth_a_split(compile(&quiet).difficulty(), goal);

        let Some(split) = self.last_split.for_position(&quiet, is_worth_a_split, &self.resources) else {
            return Some(Plan::without_table(Method::WholeGraphs));
        };
        match split.plan(goal, &self.resources, stop) {
            Ok(plan) => Some(plan),
            Err(Unfinished::Stopped) => None,
            Err(Unfinished::TooLarge) => {
                self.last_split.give_up();
                Some(Plan::without_table(Method::WholeGraphs))
            }
        }
    }

    /// Whether a position's table fits into the memory. Difficulty alone does not tell: a search beside a table that
    /// is far too large for the memory can take a thousand times as long as is usual.
    pub fn has_room_for(&mut self, position: &Position, stop: &dyn ShouldStop) -> bool {
        let memory = ByteSize(self.resources.memory as u64);

        (Solver::takes(position) && !cost::is_hard(position))
            || self
                .plan(position, Goal::Outcome, stop)
                .is_some_and(|plan| plan.method != Method::WholeGraphs && plan.table <= memory)
    }

    /// Bounds on a position's margin. They meet `goal` unless it is too large or `stop` came first.
    pub fn bounds(&mut self, position: &Position, goal: Goal, stop: &dyn ShouldStop) -> Bounds {
        let guess = match goal {
            // The least margin that wins.
            Goal::Outcome => 1 - position.lead(),
            Goal::Margin | Goal::EveryLine => 0,
        };
        self.mtdf(position, goal, guess, stop)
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
    fn lines(&mut self, position: &Position, stop: &dyn ShouldStop) -> Vec<(Line, Bounds)> {
        let mut lines =
            if self.recalls_every_line(position) { Vec::new() } else { self.work_out_lines(position, stop) };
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

        if let Some(best) = lines.iter().map(|&(_, margin)| margin).reduce(Bounds::or) {
            self.keep(position, best);
        }
        for &(line, margin) in &lines {
            self.keep_line(position, line, margin);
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
}
