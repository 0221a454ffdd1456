//! Gumbel search at the root, in place of Dirichlet noise and PUCT. Below the root the search stays PUCT.
//!
//! It samples some lines without replacement, and shares the simulations among them by sequential halving. That improves
//! on the prior even with very few. See Danihelka, Guez, Schrittwieser and Silver, "Policy Improvement by Planning with
//! Gumbel", 2022.

use rand::RngExt;
use rand_distr::Open01;

use super::softmax::exponentiate;
use super::tree::{Edge, ROOT, Tree};
use crate::game::Line;
use crate::rng::Rng;

pub(super) struct GumbelRoot {
    /// g, by line number.
    noise: Vec<f32>,
    /// For each simulation: the visits that the line which gets it must have so far.
    schedule: Vec<u32>,
    /// The evaluator's own value of the root.
    raw_value: f32,
}

/// Sequential halving: each phase gets an equal part of the simulations, and the better half of its lines goes on.
fn schedule(lines: u32, sims: u32) -> Vec<u32> {
    let phases = lines.next_power_of_two().ilog2().max(1);
    let mut schedule = Vec::new();
    let mut remaining = lines;
    let mut visits = 0;

    while schedule.len() < sims as usize {
        for _ in 0..(sims / (phases * remaining)).max(1) {
            schedule.extend(std::iter::repeat_n(visits, remaining as usize));
            visits += 1;
        }
        remaining = (remaining / 2).max(2).min(lines);
    }
    schedule
}

impl Tree {
    /// For a tree whose root has just been evaluated, and that is to get `sims` simulations.
    pub fn start_gumbel(&mut self, sims: u32, rng: &mut Rng) {
        let scale = self.options.params.gumbel_noise as f32;
        let draw = |_| -scale * libm::logf(-libm::logf(rng.sample(Open01)));
        self.start_gumbel_with(self.position.board().lines().map(draw).collect(), sims);
    }

    fn start_gumbel_with(&mut self, noise: Vec<f32>, sims: u32) {
        let lines = self.options.params.gumbel.min(self.edges_of(ROOT).len() as u32);
        self.gumbel = Some(GumbelRoot { noise, schedule: schedule(lines, sims), raw_value: self.value() });
    }

    /// The index of the root's edge that gets the next simulation, which is under way.
    pub(super) fn select_by_gumbel(&mut self) -> Option<usize> {
        let schedule = &self.gumbel.as_ref()?.schedule;
        let &due = schedule.get(self.node(ROOT).visits_with_virtual_loss() as usize - 2)?;

        let has_due_visits = |&(index, _): &(usize, f32)| {
            self.root_child(index).map_or(0, |child| child.visits_with_virtual_loss()) == due
        };
        let scores = self.gumbel_scores()?.into_iter().enumerate();
        let (index, _) = scores.filter(has_due_visits).max_by(|(_, a), (_, b)| a.total_cmp(b))?;
        Some(self.make_next_to_try(ROOT, index))
    }

    /// `g + logit + σ(q)` for each of the root's edges, if this is a Gumbel search.
    pub(super) fn gumbel_scores(&self) -> Option<Vec<f32>> {
        let gumbel = self.gumbel.as_ref()?;
        let edges = self.edges_of(ROOT).iter().zip(self.improved_logits(gumbel));
        Some(edges.map(|(edge, logit)| gumbel.noise[edge.line.index()] + logit).collect())
    }

    /// `softmax(logit + σ(q))`, if this is a Gumbel search.
    pub(super) fn gumbel_policy(&self) -> Option<Vec<(Line, f32)>> {
        let mut weights = self.improved_logits(self.gumbel.as_ref()?);
        exponentiate(&mut weights);

        let sum: f32 = weights.iter().sum();
        Some(
            self.edges_of(ROOT).iter().zip(weights).map(|(edge, weight)| (edge.line, weight / sum)).collect(),
        )
    }

    /// `logit + σ(q)`, where `σ(q) = (c_visit + max N) · c_scale · q` and `q` is scaled to lie from 0 to 1.
    fn improved_logits(&self, gumbel: &GumbelRoot) -> Vec<f32> {
        let edges = self.edges_of(ROOT);
        let prior = |edge: &Edge| edge.prior.max(f32::MIN_POSITIVE);
        let visited = |index| self.root_child(index).filter(|child| child.visits > 0);
        let value_of = |index| Some(visited(index)?.value.seen_by(self.position.mover()));

        // A line without a visit gets a mix of the root's own value and those of the visited lines, by their priors.
        let (mut weighted, mut priors, mut most_visits) = (0.0, 0.0, 0);
        for (index, edge) in edges.iter().enumerate() {
            if let Some((child, value)) = visited(index).zip(value_of(index)) {
                weighted += prior(edge) * value;
                priors += prior(edge);
                most_visits = child.visits.max(most_visits);
            }
        }
        let sims = self.sims() as f32;
        let mixed = (gumbel.raw_value + sims * weighted / f32::max(priors, f32::MIN_POSITIVE)) / (1.0 + sims);

        let values = Vec::from_iter((0..edges.len()).map(|index| value_of(index).unwrap_or(mixed)));
        let lowest = values.iter().copied().fold(f32::MAX, f32::min);
        let range = values.iter().map(|value| value - lowest).fold(1e-8, f32::max);

        let params = &self.options.params;
        let scale = (params.gumbel_visits as f32 + most_visits as f32) * params.gumbel_scale as f32;
        edges
            .iter()
            .zip(values)
            .map(|(edge, value)| libm::logf(prior(edge)) + scale * (value - lowest) / range)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Evaluation, Next, SearchOptions, SearchParams};
    use crate::testing::position;

    // The tree of scripts/peers/gumbel.py.
    const LOGITS: [f32; 7] = [0.9, -0.4, 0.3, 0.0, -1.2, 0.6, -0.1];
    const FIRST_VALUES: [f32; 7] = [-0.2, 0.5, 0.1, 0.3, 0.8, 0.25, -0.6];
    const DRIFTS: [f32; 7] = [0.02, -0.06, 0.03, 0.01, -0.04, 0.0, 0.05];

    fn searched(gumbel: u32, sims: u32, noise: &[f32]) -> Tree {
        let root = position("5x5");
        let params = SearchParams { gumbel, ..SearchParams::USUAL };
        let mut tree = Tree::new(root, SearchOptions { params, reduce: false, ..SearchOptions::default() });

        // The root is cut down to its first seven lines.
        let Next::Leaf(leaf) = tree.next_leaf() else { panic!() };
        let logit = |line: Line| LOGITS.get(line.index()).copied().unwrap_or(-1e9);
        tree.apply(&leaf, &Evaluation::with_value(&root, logit, 0.1));
        tree.node_mut(ROOT).edges.end = 7;
        tree.start_gumbel_with(noise.into(), sims);

        for _ in 0..sims {
            let Next::Leaf(leaf) = tree.next_leaf() else { panic!() };
            let edge =
                tree.tried_edges(ROOT).iter().find(|edge| tree.node(edge.child).virtual_loss > 0).unwrap();

            let line = edge.line.index();
            let value = FIRST_VALUES[line] + DRIFTS[line] * tree.node(edge.child).visits as f32;
            let sign = if leaf.position.mover() == root.mover() { 1.0 } else { -1.0 };
            tree.apply(&leaf, &Evaluation::with_value(&leaf.position, |_| 0.0, sign * value));
        }
        tree
    }

    #[test]
    fn the_visits_the_choice_and_the_policy_are_those_of_mctx() {
        let rows = include_str!("gumbel_by_mctx.txt").lines();
        assert_eq!(rows.clone().count(), 8);

        for row in rows {
            let numbers: Vec<f32> = row.split(' ').map(|number| number.parse().unwrap()).collect();
            let (&[considered, sims, chosen], rest) = numbers.split_first_chunk().unwrap();
            let [noise, visits, policy] = rest.as_chunks::<7>().0 else { panic!() };

            let tree = searched(considered as u32, sims as u32, noise);
            assert_eq!(tree.branches()[0].line.index(), chosen as usize, "{row}");
            for branch in tree.branches() {
                assert_eq!(branch.visits as f32, visits[branch.line.index()], "{row}");
            }
            for (line, share) in tree.improved_policy() {
                assert!((share - policy[line.index()]).abs() < 1e-4, "{row}: {share} for {line}");
            }
        }
    }
}
