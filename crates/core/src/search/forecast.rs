//! What a player wants to know of each of the root's lines, and a value mixes up: the chance to win, and by how much.

use rustc_hash::FxHashMap;

use super::LineStats;
use super::tree::{NodeId, ROOT, Tree};
use crate::game::{Bounds, Side};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Forecast {
    /// Of winning, where a draw counts as half.
    pub chance: f32,
    /// The mean of the lead at the end of the game. NaN if the evaluator knows no margins.
    pub final_lead: f32,
}

impl Forecast {
    /// For bounds on the final lead that settle the outcome. It has the closest ending that they allow.
    pub fn proven(ending: Bounds) -> Forecast {
        let closest = if ending.high < 0 { ending.high } else { ending.low };
        Forecast { chance: (1 + closest.signum()) as f32 / 2.0, final_lead: closest as f32 }
    }

    fn for_the_other(self) -> Forecast {
        Forecast { chance: 1.0 - self.chance, final_lead: -self.final_lead }
    }
}

/// By child of the root: the simulations through it, and the mean of their forecasts for the root's mover.
pub(super) type Forecasts = FxHashMap<NodeId, (u32, Forecast)>;

impl Tree {
    /// For one of the root's lines. `None` if it was never tried, or the search is not for analysis.
    pub fn forecast(&self, branch: &LineStats) -> Option<Forecast> {
        if branch.proven().is_some() {
            return Some(Forecast::proven(branch.ending));
        }
        self.forecasts.get(&branch.child?).map(|&(_, mean)| mean)
    }

    /// Counts a simulation that ended at `leaf`, with a forecast for `side`.
    #[inline]
    pub(super) fn note_forecast(&mut self, leaf: NodeId, side: Side, forecast: impl FnOnce() -> Forecast) {
        if !self.options.for_analysis || leaf == ROOT {
            return;
        }

        let mut child = leaf;
        while self.node(child).parent != ROOT {
            child = self.node(child).parent;
        }

        let found = if side == self.position.mover() { forecast() } else { forecast().for_the_other() };
        let (count, mean) = self.forecasts.entry(child).or_default();
        *count += 1;
        mean.chance += (found.chance - mean.chance) / *count as f32;
        mean.final_lead += (found.final_lead - mean.final_lead) / *count as f32;
    }
}

#[cfg(test)]
mod tests {
    use anyhow::Result;

    use crate::game::Position;
    use crate::search::{Evaluation, Evaluator, SearchOptions, Tree, grow};
    use crate::testing::{BruteForce, board, position};

    struct Oracle(BruteForce);

    impl Evaluator for Oracle {
        fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
            let evaluate = |position| Evaluation::new(position, |_| 0.0, [(self.0.margin(position), 1.0)]);
            Ok(positions.iter().map(evaluate).collect())
        }
    }

    #[test]
    fn with_a_perfect_evaluator_the_first_forecast_of_each_line_is_the_truth() {
        let mut oracle = Oracle(BruteForce::new(board("3x2")));
        let root = position("3x2:0,3,5,8,15");
        let mut tree = Tree::new(root, SearchOptions { for_analysis: true, ..SearchOptions::default() });

        grow(&mut tree, &mut oracle, 0).unwrap();
        let lines = tree.branches().len();
        grow(&mut tree, &mut oracle, lines as u32).unwrap();

        for branch in tree.branches() {
            let truth = root.lead() + oracle.0.line_margin(&root, branch.line);
            let forecast = tree.forecast(&branch).unwrap();
            assert_eq!(
                (forecast.final_lead, forecast.chance),
                (truth as f32, (1 + truth.signum()) as f32 / 2.0)
            );
        }
    }
}
