//! What was proven of whole positions before, perhaps by another process.

use dotzero_core::game::{Bounds, Line, Margin, Position};

use crate::Solver;

/// An easier position is solved in about the millisecond that keeping its proof takes.
const LEAST_TO_KEEP: usize = 19;

/// Bounds on the margins of positions.
pub trait KeptProofs: Send + Sync {
    fn recall(&self, position: &Position) -> Option<Bounds>;

    fn keep(&self, position: &Position, margin: Bounds);
}

fn is_worth_keeping(position: &Position) -> bool {
    Solver::difficulty(position) >= Some(LEAST_TO_KEEP)
}

impl Solver {
    fn proofs_for(&self, position: &Position) -> Option<&dyn KeptProofs> {
        self.resources.proofs.as_deref().filter(|_| is_worth_keeping(position))
    }

    /// The widest bounds, if nothing is kept.
    pub fn recall(&self, position: &Position) -> Bounds {
        let kept = self.proofs_for(position).and_then(|proofs| proofs.recall(position));
        kept.unwrap_or(Bounds::widest(position))
    }

    /// The same for the margin of drawing `line`.
    pub fn recall_line(&self, position: &Position, line: Line) -> Bounds {
        let gain = position.gain(line) as Margin;
        let after = self.recall(&position.after(line));
        if gain > 0 { after + gain } else { -after }
    }

    pub(super) fn keep(&self, position: &Position, margin: Bounds) {
        if let Some(proofs) = self.proofs_for(position) {
            proofs.keep(position, margin.and(Bounds::widest(position)));
        }
    }

    pub(super) fn keep_line(&self, position: &Position, line: Line, margin: Bounds) {
        let gain = position.gain(line) as Margin;
        self.keep(&position.after(line), if gain > 0 { margin + -gain } else { -margin });
    }

    /// Whether it takes no work to find the margin of every line.
    pub fn recalls_every_line(&self, position: &Position) -> bool {
        let is_known = |line| {
            !is_worth_keeping(&position.after(line)) || self.recall_line(position, line).exact().is_some()
        };
        self.proofs_for(position).is_some()
            && self.recall(position).exact().is_some()
            && position.free_lines().all(is_known)
    }
}
