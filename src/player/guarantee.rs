//! A win or a draw that a player has proven, and must keep on every later move.
//!
//! The tree cannot be relied on for that: the solver's proofs are not in it, and the other player may draw a
//! line that it does not have.

use crate::game::{Margin, Position};

#[derive(Clone, Copy)]
pub struct Guarantee {
    /// Where it was proven.
    pub position: Position,
    /// The least lead that the mover there ends the game with.
    pub lead: Margin,
    /// Whether a clock paid for the proof, which may then be far beyond a later move's budget.
    pub was_timed: bool,
}

impl Guarantee {
    /// Whether `position` can have come from the proven one. If someone else drew a line for the player, the
    /// lead may be out of reach, and the solver finds that out.
    pub fn applies_to(&self, position: &Position) -> bool {
        position.board() == self.position.board()
            && position.mover() == self.position.mover()
            && position.free_lines().all(|line| self.position.is_free(line))
    }
}
