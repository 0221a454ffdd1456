//! What a row says about each of its position's options.

use crate::dataset::{Example, LineFacts};
use crate::game::{Margin, Outcome};

/// A line that gives a box away but keeps the outcome gets this much of the best line's prior.
const PER_BOX_LOST: f32 = 0.85;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Target {
    pub prior: f32,
    /// Only exact rows know this.
    pub margin: Option<Margin>,
}

impl Target {
    /// Whether it is proven to be a mistake.
    pub fn is_wrong(&self) -> bool {
        self.margin.is_some() && self.prior == 0.0
    }
}

/// `options` has the number of each free line's option. A position's options are numbered in a row.
pub fn targets(example: &Example, options: &[usize]) -> Vec<Target> {
    let (first, last) = (options.iter().min().unwrap_or(&0), options.iter().max().unwrap_or(&0));
    let mut targets = vec![Target::default(); last + 1 - first];
    match &example.lines {
        LineFacts::Shares(shares) => {
            options.iter().zip(shares).for_each(|(option, share)| targets[option - first].prior += share);
        }
        LineFacts::Margins(margins) => {
            for (option, &margin) in options.iter().zip(margins) {
                let known = &mut targets[option - first].margin;
                *known = Some(margin).max(*known);
            }
            weigh(&mut targets, example.margin, example.position.lead());
        }
    }
    targets
}

/// The prior goes to all that keeps the outcome, since a sure win is often easier to see than the largest.
/// Where every option keeps it, the margin is all that is left to play for.
fn weigh(targets: &mut [Target], best: Margin, lead: Margin) {
    let margin = |target: &Target| target.margin.unwrap_or(best);
    let keeps_outcome = |target: &Target| Outcome::of(lead + margin(target)) == Outcome::of(lead + best);
    let is_decided = targets.iter().all(keeps_outcome);
    for target in targets.iter_mut() {
        target.prior = match keeps_outcome(target) && !is_decided {
            true => PER_BOX_LOST.powi((best - margin(target)) / 2),
            false => f32::from(margin(target) == best),
        };
    }
    let sum: f32 = targets.iter().map(|target| target.prior).sum();
    targets.iter_mut().for_each(|target| target.prior /= sum);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::game::testing::position;

    #[test]
    fn the_prior_goes_to_the_lines_that_win_and_else_to_the_best_margin() {
        let priors = |margins: [Margin; 4]| {
            let (margin, lines) = (margins[0], LineFacts::Margins(margins.into()));
            let found =
                targets(&Example { position: position("1x1"), margin, value: None, lines }, &[7, 8, 9, 7]);
            assert!(!found[0].is_wrong() && found[2].is_wrong());
            found.iter().map(|target| (100.0 * target.prior).round()).collect::<Vec<_>>()
        };
        assert_eq!(priors([3, 1, -1, -3]), [54.0, 46.0, 0.0]);
        assert_eq!(priors([-1, -3, -5, -1]), [100.0, 0.0, 0.0]);
    }
}
