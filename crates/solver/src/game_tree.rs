//! What the alpha-beta search needs to know of the positions that it searches, whatever form they have.

use dotzero_core::game::{Bounds, Margin};

use crate::key::Key;
use crate::sacrifice::Sacrifice;
use crate::targets::round_up_to_parity;

pub trait GameTree: Sync {
    type Shape: Clone + Send + Sync;

    /// Shows `moves` every move that is worth making.
    fn generate_moves(&self, node: &Node<Self::Shape>, moves: &mut MoveList<Self::Shape>);
}

/// A position with nothing on offer, together with the sacrifice that its mover is handed first.
#[derive(Clone)]
pub struct Node<S> {
    pub sacrifice: Sacrifice,
    pub shape: S,
    pub key: Key,
    /// Those in `shape`, or more by an even number.
    pub boxes: Margin,
}

pub struct Move<S> {
    pub child: Node<S>,
    /// The lowest is tried first.
    pub rank: i16,
}

/// The moves from one node that may yet reach a target.
pub struct MoveList<'a, S> {
    pub target: Margin,
    /// Of the other moves, the best bound: a lower one if it reaches the target, and else an upper one.
    pub best: Margin,
    pub moves: &'a mut Vec<Move<S>>,
}

impl<S> MoveList<'_, S> {
    /// Whether a move that gives this away might reach the target. If not, it needs no more thought.
    #[inline]
    pub fn admits(&mut self, sacrifice: Sacrifice) -> bool {
        // The receiver of a long chain or a loop has the choice of sides, and so comes off no worse in the rest.
        let at_most = -round_up_to_parity(sacrifice.sure, self.target);
        let is_too_dear = sacrifice.declinable > 0 && at_most < self.target;

        if is_too_dear {
            self.best = self.best.max(at_most);
        }
        !is_too_dear
    }

    #[inline]
    pub fn push(&mut self, child: Node<S>, rank: i16) {
        self.moves.push(Move { child, rank });
    }

    /// Notes a move that leads to a known margin. Returns whether the target is reached.
    #[inline]
    pub fn settle(&mut self, sacrifice: Sacrifice, rest: Margin) -> bool {
        self.best = self.best.max(-sacrifice.receivers_margin(Bounds::exactly(rest)).low);
        self.best >= self.target
    }
}
