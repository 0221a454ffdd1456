//! A win or a draw that a player has proven, and must keep on every later move.
//!
//! The tree cannot be relied on for that: the solver's proofs are not in it, and the other player may draw a
//! line that it does not have.

use dotzero_core::game::{Margin, Position};
use dotzero_core::search::Tree;
use dotzero_solver::Solver;

use super::Decision;
use crate::host::Stop;

#[derive(Clone, Copy)]
pub struct Guarantee {
    /// Where it was proven.
    pub position: Position,
    /// The least lead that the mover there ends the game with.
    pub lead: Margin,
    /// Whether it was found under a clock. It may then have cost far more than a later move is allowed.
    pub was_timed: bool,
}

impl Guarantee {
    /// Whether `position` can have come from the proven one. If someone else drew a line for the player, the
    /// lead may be out of reach, and the solver finds that out.
    pub fn applies_to(&self, position: &Position) -> bool {
        position.board() == self.position.board()
            && position.mover() == self.position.mover()
            && position.free().is_subset(self.position.free())
    }

    /// A line that keeps the lead, from the last search's tree or else from the solver.
    pub fn keep(
        &self,
        position: &Position,
        tree: Option<&Tree>,
        solver: &mut Solver,
        stop: &Stop,
    ) -> Option<Decision> {
        let in_tree = tree.and_then(|tree| tree.line_securing(position, self.lead));
        let line = in_tree.or_else(|| solver.line_reaching(position, self.lead - position.lead(), stop))?;
        Some(Decision { secures: Some(self.lead), ..Decision::plain(line) })
    }
}
