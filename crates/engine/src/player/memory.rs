//! What a player remembers about one game, from step to step and from move to move.

use std::time::Duration;

use dotzero_core::game::{Margin, Position};
use dotzero_core::search::{SearchCost, Tree};

use super::guarantee::Guarantee;
use super::move_search::MoveSearch;
use super::{Budget, Decision};

/// How fast a tree is copied for the next move.
const TREE_BYTES_A_SECOND: f64 = 5e8;

#[derive(Default)]
pub struct GameMemory {
    pub(super) tree: Option<Tree>,
    /// One of the position to come, which the search goes on with.
    pub(super) resumed: Option<Tree>,
    /// The search under way in `tree`.
    pub(super) search: Option<MoveSearch>,
    /// Of both sides, which an engine may be asked for, and of all moves, which may be taken back.
    pub(crate) guarantees: Vec<Guarantee>,
    pub(super) has_moved: bool,
    /// Of the move under way.
    pub(super) cost: SearchCost,
    pub(super) time: Duration,
}

impl GameMemory {
    /// The tree of the search under way or just ended, if that was for `position`.
    pub fn tree(&self, position: &Position) -> Option<&Tree> {
        self.tree.as_ref().filter(|tree| tree.position() == position && tree.is_expanded())
    }

    /// Forgets the game.
    pub fn clear(&mut self) {
        drop_in_background(std::mem::take(self));
    }

    /// What the last search knows about `position`, unless copying it would take much of the move's time.
    pub(super) fn reuse_tree(&mut self, position: &Position, time: Option<Duration>) -> Option<Tree> {
        let old = self.tree.take()?;
        if time.is_some_and(|time| old.bytes() as f64 > TREE_BYTES_A_SECOND * time.as_secs_f64() / 2.0) {
            drop_in_background(old);
            return None;
        }
        Some(old.advance_to(*position))
    }

    pub(super) fn guarantee(&self, position: &Position) -> Option<Guarantee> {
        self.guarantees.iter().rfind(|guarantee| guarantee.applies_to(position)).copied()
    }

    /// Ends a move, and returns its decision with what it cost.
    pub(super) fn finish_move(
        &mut self,
        position: &Position,
        budget: Budget,
        decision: Decision,
    ) -> Decision {
        if let Some(lead) = decision.secures
            && budget.has_opponent
        {
            self.add_guarantee(position, lead, budget);
        }
        self.search = None;
        self.has_moved = true;

        Decision { cost: std::mem::take(&mut self.cost), time: std::mem::take(&mut self.time), ..decision }
    }

    fn add_guarantee(&mut self, position: &Position, lead: Margin, budget: Budget) {
        let was_timed = budget.time.is_some() || self.guarantee(position).is_some_and(|old| old.was_timed);
        self.guarantees.push(Guarantee { position: *position, lead, was_timed });
    }
}

/// Freeing a large tree takes long, which must not be on the clock. Where no thread can start, it is freed here.
fn drop_in_background(value: impl Send + 'static) {
    _ = std::thread::Builder::new().spawn(move || drop(value));
}
