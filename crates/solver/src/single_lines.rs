//! What a player asks about one line of a position, or to find one line.

use dotzero_core::game::{Bounds, Candidates, Line, Margin, Position};
use dotzero_core::rng::Rng;
use dotzero_core::stop::{NEVER, ShouldStop, Stopped};
use rand::seq::SliceRandom;

use crate::targets::{refuting_target, round_up_to_parity};
use crate::{Goal, Solver};

/// As many nodes as take a few milliseconds to search.
const QUICK_ROUND_NODES: u64 = 4096;

impl Solver {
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
        if self.resources.proofs.is_some() {
            lines.sort_by_cached_key(|&line| self.recall_line(position, line).low < margin);
        }

        for line in lines {
            if self.test_line(position, line, margin, None, stop)? {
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
        self.test_line(position, line, target, None, stop)
    }

    fn test_line(
        &mut self,
        position: &Position,
        line: Line,
        target: Margin,
        node_budget: Option<u64>,
        stop: &dyn ShouldStop,
    ) -> Result<bool, Stopped> {
        let target = round_up_to_parity(target, position.open_boxes() as Margin);
        let gain = position.gain(line) as Margin;

        let known = self.recall_line(position, line);
        if known.low >= target || known.high < target {
            return Ok(known.low >= target);
        }

        // With a budget of nodes, it does not wait for a kept table to open.
        let has_waited = || node_budget.is_some() || stop.should_stop();
        let after = self.question(&position.after(line), &has_waited).ok_or(Stopped)?;
        let found = if gain > 0 {
            gain + self.null_window_test(&after, target - gain, node_budget, stop)?
        } else {
            -self.null_window_test(&after, refuting_target(target), node_budget, stop)?
        };

        let proven =
            if found >= target { Bounds { low: found, ..known } } else { Bounds { high: found, ..known } };
        self.keep_line(position, line, proven);
        Ok(found >= target)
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
            let budget = Some(round_nodes / lines.len().max(1) as u64);
            let found = lines
                .iter()
                .copied()
                .find(|&line| self.test_line(position, line, target, budget, NEVER) == Ok(true));

            if found.is_some() {
                return found;
            }
        }
        lines.into_iter().find(|&line| self.line_reaches(position, line, target, stop) == Ok(true))
    }
}
