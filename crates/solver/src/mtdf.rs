//! MTD(f): closes in on a margin from a first guess, one null-window test at a time.
//!
//! See Plaat, Schaeffer, Pijls and de Bruin, "Best-First Fixed-Depth Minimax Algorithms", 1996.

use dotzero_core::game::{Bounds, Margin, Position};
use dotzero_core::stop::{ShouldStop, Stopped};

use crate::targets::round_up_to_parity;
use crate::{Goal, Solver};

impl Solver {
    /// Narrows the bounds on a position's margin until they meet `goal`, or `stop` comes.
    pub(super) fn mtdf(
        &mut self,
        position: &Position,
        goal: Goal,
        guess: Margin,
        stop: &dyn ShouldStop,
    ) -> Bounds {
        let mut bounds = self.recall(position);
        if goal.is_met(bounds, position.lead()) {
            return bounds;
        }
        let Some(question) = self.question(position, stop) else { return bounds };
        let guess = round_up_to_parity(guess, bounds.low);

        while !goal.is_met(bounds, position.lead()) {
            let target = guess.clamp(bounds.low + 2, bounds.high);

            match self.null_window_test(&question, target, None, stop) {
                Ok(found) if found >= target => bounds.low = found,
                Ok(found) => bounds.high = found,
                Err(Stopped) => break,
            }
        }
        self.keep(position, bounds);
        bounds
    }
}

impl Goal {
    fn is_met(self, margin: Bounds, lead: Margin) -> bool {
        match self {
            Goal::Outcome => (margin + lead).outcome().is_some(),
            Goal::Margin | Goal::EveryLine => margin.exact().is_some(),
        }
    }
}
