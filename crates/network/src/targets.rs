//! The policy target and the value target of an example, and the auxiliary targets beside them.

use dotzero_core::game::{MARGIN_BINS, Margin, Outcome, bin_margin, margin_bin, possible_bins};

use crate::encoding::{Batch, Encoding};
use crate::{Example, LineLabels};

/// A line that gives a box away but keeps the outcome gets this much of the best line's policy target.
const PER_BOX_LOST: f32 = 0.85;
/// Boxes to one unit of an option's margin output.
const MARGIN_UNIT: f32 = 4.0;

/// A batch of examples: the network's input, and what it should say.
pub struct TrainingBatch {
    pub input: Batch,
    pub targets: Vec<PositionTarget>,
}

pub struct PositionTarget {
    pub lead: Margin,
    pub options: Vec<OptionTarget>,
    pub margin_bin: usize,
    /// From -1 to 1.
    pub value: f32,
    /// The value that a margin in each bin would give, if the margin can fall there.
    pub bin_values: [Option<f32>; MARGIN_BINS],
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OptionTarget {
    /// The policy target, π.
    pub policy: f32,
    /// Only exact rows know this.
    pub margin: Option<Margin>,
}

impl OptionTarget {
    /// Whether it is proven to be a mistake.
    pub fn is_wrong(&self) -> bool {
        self.margin.is_some() && self.policy == 0.0
    }
}

/// An option's auxiliary targets.
pub struct ExactTarget {
    /// 1, ½ or 0.
    pub wins: f32,
    pub margin: f32,
    /// Of both. It is 0 unless the row is exact.
    pub weight: f32,
}

impl PositionTarget {
    pub fn exact_target(&self, option: &OptionTarget) -> ExactTarget {
        let margin = option.margin.unwrap_or(0);
        ExactTarget {
            wins: 0.5 + 0.5 * (self.lead + margin).signum() as f32,
            margin: margin as f32 / MARGIN_UNIT,
            weight: f32::from(option.margin.is_some()) / self.options.len() as f32,
        }
    }
}

impl TrainingBatch {
    pub fn new(examples: &[Example], encoding: Encoding) -> TrainingBatch {
        let input = Batch::new(examples.iter().map(|example| &example.position), encoding);
        let mut lines = input.lines.iter();

        let mut targets = Vec::with_capacity(examples.len());
        for example in examples {
            let own_lines = lines.by_ref().take(example.position.free_count());
            let options: Vec<usize> = own_lines.map(|line| line.option as usize).collect();
            targets.push(position_target(example, &options));
        }
        TrainingBatch { input, targets }
    }
}

/// For a network that has a logit for each line, and a value head.
impl Example {
    /// For each free line, lowest first.
    pub fn line_policy(&self) -> impl Iterator<Item = f32> {
        option_targets(self, &Vec::from_iter(0..self.position.free_count()))
            .into_iter()
            .map(|target| target.policy)
    }

    pub fn value_target(&self) -> f32 {
        self.value.unwrap_or(self.worth.of(self.position.lead() + self.margin))
    }
}

/// `options` has the number of each free line's option.
fn position_target(example: &Example, options: &[usize]) -> PositionTarget {
    let lead = example.position.lead();
    let margin_bin = margin_bin(example.margin);

    let mut bin_values = [None; MARGIN_BINS];
    for bin in possible_bins(&example.position) {
        bin_values[bin] = Some(example.worth.of(lead + bin_margin(bin)));
    }

    let value = example.value.or(bin_values[margin_bin]).unwrap_or(0.0);
    PositionTarget { lead, options: option_targets(example, options), margin_bin, value, bin_values }
}

fn option_targets(example: &Example, options: &[usize]) -> Vec<OptionTarget> {
    // A position's options are numbered in a row.
    let first = options.iter().min().unwrap_or(&0);
    let last = options.iter().max().unwrap_or(&0);
    let mut targets = vec![OptionTarget::default(); last + 1 - first];

    match &example.lines {
        LineLabels::Shares(shares) => {
            for (option, share) in options.iter().zip(shares) {
                targets[option - first].policy += share;
            }
        }
        LineLabels::Margins(margins) => {
            for (option, &margin) in options.iter().zip(margins) {
                let known = &mut targets[option - first].margin;
                *known = Some(margin).max(*known);
            }
            set_exact_policy(&mut targets, example.margin, example.position.lead());
        }
    }
    targets
}

/// The policy target covers every line that keeps the outcome, since a sure win is often easier to see than the largest.
/// Where every option keeps it, the margin is all that is left to play for.
fn set_exact_policy(targets: &mut [OptionTarget], best: Margin, lead: Margin) {
    let margin = |target: &OptionTarget| target.margin.unwrap_or(best);
    let keeps_outcome =
        |target: &OptionTarget| Outcome::of(lead + margin(target)) == Outcome::of(lead + best);
    let is_decided = targets.iter().all(keeps_outcome);

    for target in targets.iter_mut() {
        target.policy = if keeps_outcome(target) && !is_decided {
            PER_BOX_LOST.powi((best - margin(target)) / 2)
        } else {
            f32::from(margin(target) == best)
        };
    }

    let sum: f32 = targets.iter().map(|target| target.policy).sum();
    for target in targets {
        target.policy /= sum;
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use super::*;

    #[test]
    fn the_prior_goes_to_the_lines_that_win_and_else_to_the_best_margin() {
        let priors = |margins: [Margin; 4]| {
            let lines = LineLabels::Margins(margins.into());
            let example = Example {
                position: position("1x1"),
                margin: margins[0],
                value: None,
                lines,
                worth: Default::default(),
            };
            let found = option_targets(&example, &[7, 8, 9, 7]);

            assert!(!found[0].is_wrong() && found[2].is_wrong());
            found.iter().map(|target| (100.0 * target.policy).round()).collect::<Vec<_>>()
        };
        assert_eq!(priors([3, 1, -1, -3]), [54.0, 46.0, 0.0]);
        assert_eq!(priors([-1, -3, -5, -1]), [100.0, 0.0, 0.0]);
    }
}
