//! The boxes that opening a chain or a loop gives away, and what they are worth to the receiver.

use crate::game::{Bounds, Margin};

/// The boxes that a player is handed before moving in a graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sacrifice {
    /// Those that are taken in any case.
    pub sure: Margin,
    /// The last 2 or 4, which double-dealing would hand back together with the move; or 0.
    pub declinable: Margin,
}

impl Sacrifice {
    /// The receiver's margin, given bounds on the margin of the graph that remains.
    pub fn receivers_margin(self, rest: Bounds) -> Bounds {
        let taking = rest + self.declinable;
        if self.declinable == 0 {
            return taking + self.sure;
        }

        let double_dealing = -taking;
        let better = taking.or(double_dealing);
        // The better of two opposites is never below zero, or below one if they are odd.
        let least = taking.low & 1;
        Bounds { low: better.low.max(least), ..better } + self.sure
    }
}
