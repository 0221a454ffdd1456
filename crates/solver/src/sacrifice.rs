//! The boxes that opening a chain or a loop gives away, and what they are worth to the receiver.

use dotzero_core::game::{Bounds, Margin};

/// The boxes that a player is handed before moving in a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sacrifice {
    /// Those that are taken in any case.
    pub sure: Margin,
    /// The last 2 or 4, which double-dealing would hand back together with the move; or 0.
    pub declinable: Margin,
}

impl Sacrifice {
    /// A chain of two is opened in the middle, a hard-hearted handout, which leaves nothing to decline.
    #[inline]
    pub fn of_chain(boxes: Margin) -> Sacrifice {
        let declinable = if boxes > 2 { 2 } else { 0 };
        Sacrifice { sure: boxes - declinable, declinable }
    }

    #[inline]
    pub fn of_loop(boxes: Margin) -> Sacrifice {
        Sacrifice { sure: boxes - 4, declinable: 4 }
    }

    #[inline]
    pub fn boxes(self) -> Margin {
        self.sure + self.declinable
    }

    pub fn is_loop(self) -> bool {
        self.declinable == 4
    }

    /// The receiver's margin, given bounds on the margin of the graph that remains.
    #[inline]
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

    /// Tests whether the receiver's margin reaches `target`, and returns a bound on that side of it. `narrow` must
    /// bring bounds on the `rest` to one side of a target of its own.
    #[inline]
    pub fn test<E>(
        self,
        mut rest: Bounds,
        target: Margin,
        mut narrow: impl FnMut(Bounds, Margin) -> Result<Bounds, E>,
    ) -> Result<Margin, E> {
        // Taking everything reaches the target if the rest is this good, and double-dealing if it is this bad.
        let least_for_taking = target - self.sure - self.declinable;
        let most_for_double_dealing = self.sure - self.declinable - target;

        loop {
            let margin = self.receivers_margin(rest);
            if margin.low >= target {
                return Ok(margin.low);
            }
            if margin.high < target {
                return Ok(margin.high);
            }

            let can_take = rest.high >= least_for_taking;
            rest = narrow(rest, if can_take { least_for_taking } else { most_for_double_dealing + 2 })?;
        }
    }
}
