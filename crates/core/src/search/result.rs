//! Reading a tree: its lines ranked, the line to play, and the policy to learn from.

use rand::seq::IndexedRandom;

use super::puct::exploration;
use super::tree::{NodeId, ROOT, Tree, UNPROVEN};
use crate::game::{Bounds, Line, Margin, Outcome};
use crate::rng::Rng;

/// What a difference of 1 in value adds to a logit, in ranking lines and in [`Tree::improved_policy`].
const SHARPNESS: f32 = 10.0;

/// A candidate as the search sees it, from the view of the player who would draw it.
#[derive(Clone, Debug)]
pub struct LineStats {
    pub line: Line,
    /// From -1 to 1. `None` if the line was never tried.
    pub value: Option<f32>,
    pub visits: u32,
    pub prior: f32,
    pub exploration: f32,
    /// What is proven of the lead at the end of the game.
    pub ending: Bounds,
    pub(super) child: Option<NodeId>,
}

impl LineStats {
    pub fn proven(&self) -> Option<Outcome> {
        self.ending.outcome()
    }

    /// Visits alone would hold on to a line that has just been refuted, and pass over one that was found late.
    fn merit(&self) -> f32 {
        self.value.map_or(0.0, |value| self.visits as f32 * (SHARPNESS * value).exp())
    }

    /// Proofs outrank merit: a win by its margin, and a loss only where nothing else is left.
    fn standing(&self) -> Margin {
        match self.proven() {
            Some(Outcome::Win) => self.ending.low,
            Some(Outcome::Loss) => self.ending.high,
            _ => 0,
        }
    }
}

impl Tree {
    /// The root's candidates, best first.
    pub fn branches(&self) -> Vec<LineStats> {
        self.branches_of(ROOT)
    }

    pub(super) fn branches_of(&self, id: NodeId) -> Vec<LineStats> {
        let node = self.node(id);
        let siblings = self.tried(id).iter().map(|edge| self.node(edge.child).visits).sum();
        let branch = |(index, edge): (usize, &super::tree::Edge)| {
            let child = (index < node.tried.into()).then_some(edge.child);
            let below = child.map(|child| self.node(child));
            let visits = below.map_or(0, |below| below.visits);
            LineStats {
                line: edge.line,
                value: below.filter(|b| b.visits > 0 || b.is_settled()).map(|b| b.value.seen_by(node.mover)),
                visits,
                prior: edge.prior,
                exploration: exploration(self.options.cpuct, edge.prior, siblings, visits),
                ending: below.map_or(UNPROVEN, |below| below.ending.seen_by(node.mover)),
                child,
            }
        };
        let mut branches: Vec<LineStats> = self.edges_of(id).iter().enumerate().map(branch).collect();
        // Where a draw is the most that can be had, a line that is sure of it goes first.
        let is_drawn = node.ending.seen_by(node.mover).outcome() == Some(Outcome::Draw);
        let rank = |b: &LineStats| (b.standing(), is_drawn && b.ending.low == 0, b.merit(), b.value, b.prior);
        branches.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(std::cmp::Ordering::Equal));
        branches
    }

    /// The mover's value of the root.
    pub fn value(&self) -> f32 {
        self.node(ROOT).value.seen_by(self.position.mover())
    }

    /// What is proven of the mover's lead at the end of the game.
    pub fn ending(&self) -> Bounds {
        self.node(ROOT).ending.seen_by(self.position.mover())
    }

    /// The best line of each node in turn, with the forced captures.
    pub fn main_line(&self) -> Vec<Line> {
        let (mut id, mut lines) = (ROOT, Vec::new());
        while let Some(&LineStats { line, child: Some(child), value: Some(_), .. }) =
            self.branches_of(id).first()
        {
            lines.push(line);
            lines.extend(self.forced_before(child));
            id = child;
        }
        lines
    }

    /// The root's candidates, best first, less those that a proof shows to be worse than another.
    fn contenders(&self) -> Vec<LineStats> {
        let mut branches = self.branches();
        let Some(best) = branches.first().cloned() else { return branches };
        let is_settled = self.node(ROOT).is_settled();
        branches.retain(|b| b.standing() == best.standing() && (!is_settled || b.proven() == best.proven()));
        branches
    }

    /// The contenders' shares of the visits, best first. Before any visit the priors stand in.
    pub fn policy(&self) -> Vec<(Line, f32)> {
        let branches = self.contenders();
        shares(&branches, |branch| match branches[0].visits {
            _ if self.node(ROOT).is_settled() => 1.0,
            0 => branch.prior,
            _ => branch.visits as f32,
        })
    }

    /// The contenders' priors, shifted toward the better values, as in Gumbel AlphaZero.
    /// A few dozen visits over as many lines say too little to learn from their counts.
    pub fn improved_policy(&self) -> Vec<(Line, f32)> {
        shares(&self.contenders(), |branch| {
            let gain = branch.value.map_or(0.0, |value| value - self.value());
            // A value that rests on few visits is believed only in part.
            let belief = branch.proven().map_or(1.0 - 1.0 / (1 + branch.visits) as f32, |_| 1.0);
            branch.prior * (SHARPNESS * belief * gain).exp()
        })
    }
}

fn shares(branches: &[LineStats], weight: impl Fn(&LineStats) -> f32) -> Vec<(Line, f32)> {
    let sum: f32 = branches.iter().map(&weight).sum();
    let share = |branch| if sum.is_normal() { weight(branch) / sum } else { 1.0 / branches.len() as f32 };
    branches.iter().map(|branch| (branch.line, share(branch))).collect()
}

/// Draws from a policy that is sorted best first, with its shares raised to `1 / temperature`.
pub fn choose(policy: &[(Line, f32)], temperature: f32, rng: &mut Rng) -> Option<Line> {
    let &(best, _) = policy.first()?;
    if temperature == 0.0 {
        return Some(best);
    }
    // Relative to the largest, so that no power overflows.
    let most = policy.iter().map(|&(_, share)| share).fold(0.0, f32::max);
    let weight = |&(_, share): &(Line, f32)| f64::from(share / most).powf(1.0 / f64::from(temperature));
    Some(policy.choose_weighted(rng, weight).map_or(best, |&(line, _)| line))
}
