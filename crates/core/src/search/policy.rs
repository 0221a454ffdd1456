//! The policies that a search yields, to play by and to learn from, and sampling from them with a temperature.

use rand::seq::IndexedRandom;

use super::result::LineStats;
use super::tree::{ROOT, Tree};
use crate::game::Line;
use crate::rng::Rng;

impl Tree {
    /// The contenders' shares of the visits, best first. Before any visit the priors stand in.
    pub fn policy(&self) -> Vec<(Line, f32)> {
        let contenders = self.contenders();

        if self.node(ROOT).is_proven() {
            normalised(&contenders, |_| 1.0)
        } else if contenders.first().is_some_and(|best| best.visits == 0) {
            normalised(&contenders, |branch| branch.prior)
        } else {
            normalised(&contenders, |branch| branch.visits as f32)
        }
    }

    /// The contenders' priors, shifted toward the better values. A few dozen visits over as many lines say too
    /// little to learn from their counts.
    ///
    /// A Gumbel search has its own formula for that, which this one is modelled on.
    pub fn improved_policy(&self) -> Vec<(Line, f32)> {
        let contenders = self.contenders();
        let has_no_proof = contenders.len() == self.edges_of(ROOT).len() && !self.node(ROOT).is_proven();
        if has_no_proof && let Some(policy) = self.gumbel_policy() {
            return policy;
        }

        normalised(&contenders, |branch| {
            let advantage = branch.value.map_or(0.0, |value| value - self.value());
            // A value that rests on few visits is believed only in part.
            let confidence =
                if branch.proven().is_some() { 1.0 } else { 1.0 - 1.0 / (1 + branch.visits) as f32 };
            branch.prior * libm::expf(self.options.params.target_weight as f32 * confidence * advantage)
        })
    }

    /// The root's candidates, best first, less those that a proof shows to be worse than another.
    fn contenders(&self) -> Vec<LineStats> {
        let mut branches = self.branches();
        let Some(best) = branches.first().cloned() else { return branches };

        branches.retain(|branch| branch.proven_lead() == best.proven_lead());
        if self.node(ROOT).is_proven() {
            branches.retain(|branch| branch.proven() == best.proven());
        }
        branches
    }
}

/// Each line's share of the weights. Where they have no usable sum, all get the same.
fn normalised(branches: &[LineStats], weight: impl Fn(&LineStats) -> f32) -> Vec<(Line, f32)> {
    let sum: f32 = branches.iter().map(&weight).sum();
    let share = |branch| if sum.is_normal() { weight(branch) / sum } else { 1.0 / branches.len() as f32 };
    branches.iter().map(|branch| (branch.line, share(branch))).collect()
}

/// Samples from a policy that is sorted best first, with its shares raised to `1 / temperature`.
pub fn choose(policy: &[(Line, f32)], temperature: f32, rng: &mut Rng) -> Option<Line> {
    let &(best, _) = policy.first()?;
    if temperature == 0.0 {
        return Some(best);
    }

    // Relative to the largest, so that no power overflows.
    let largest = policy.iter().map(|&(_, share)| share).fold(0.0, f32::max);
    let weight =
        |&(_, share): &(Line, f32)| libm::pow(f64::from(share / largest), 1.0 / f64::from(temperature));
    Some(policy.choose_weighted(rng, weight).map_or(best, |&(line, _)| line))
}
