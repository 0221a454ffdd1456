//! All that is known of a position's lines: a search's estimates, and over them whatever is proven.

use std::cmp::Reverse;

use dotzero_core::game::{Bounds, Line, Outcome, Position};
use dotzero_core::search::{Forecast, Tree, worth};
use dotzero_solver::Solver;
use serde::Serialize;
use ts_rs::TS;

use super::analyse::{RankedLine, ranked_lines};
use super::explain::oddness;

#[derive(Clone, Default, Serialize, TS)]
pub struct Snapshot {
    pub sims: u32,
    /// The candidates, best first.
    pub lines: Vec<RankedLine>,
}

impl Snapshot {
    /// With the proofs that `solver` recalls.
    pub fn of(tree: &Tree, solver: &Solver) -> Snapshot {
        let position = tree.position();
        let mut snapshot = Snapshot { sims: tree.sims(), lines: ranked_lines(tree) };

        snapshot.take_in(position, |ranked| {
            let equals = ranked.same_as.iter().map(|&line| solver.recall_line(position, line));
            equals.fold(solver.recall_line(position, ranked.line), Bounds::and)
        });
        snapshot
    }

    /// `margin` gives what is proven of a line's margin.
    pub fn take_in(&mut self, position: &Position, margin: impl Fn(&RankedLine) -> Bounds) {
        for ranked in self.lines.iter_mut().filter(|ranked| !ranked.exact) {
            let ending = margin(ranked) + position.lead();
            let Some(outcome) = ending.outcome() else { continue };
            let Forecast { chance, final_lead } = Forecast::proven(ending);

            ranked.value = worth(final_lead as i32).into();
            ranked.was_tried = true;
            ranked.proven = Some(outcome);
            ranked.chance = Some(chance.into());
            ranked.final_lead = Some(final_lead.into());
            ranked.exact = ending.exact().is_some();
        }

        // Wins come first and losses last, in the order in which perfect play prefers them.
        let is_solved = self.lines.iter().all(|ranked| ranked.exact);
        self.lines.sort_by_cached_key(|ranked| {
            let lead = ranked.final_lead.filter(|_| ranked.proven.is_some()).unwrap_or(0.0) as i32;
            (Reverse(lead), is_solved.then(|| (oddness(position, ranked.line), ranked.line)))
        });
    }

    pub fn best(&self) -> Option<Line> {
        Some(self.lines.first()?.line)
    }

    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.lines.iter().filter_map(|ranked| ranked.proven)
    }
}
