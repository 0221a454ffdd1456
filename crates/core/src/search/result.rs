//! Reading a tree: its value, its lines ranked, and its principal variation.

use std::cmp::Ordering;

use super::puct::exploration;
use super::tree::{NodeId, ROOT, Tree, UNPROVEN};
use crate::game::{Bounds, Line, Margin, Outcome};

/// A candidate as the search sees it, from the view of the player who would draw it.
#[derive(Clone, Debug)]
pub struct LineStats {
    pub line: Line,
    /// From -1 to 1. `None` if the line was never tried.
    pub value: Option<f32>,
    pub visits: u32,
    pub prior: f32,
    /// The exploration term of PUCT.
    pub exploration: f32,
    /// `N · e^(value_weight · V)`, by which the best line is chosen. Visits alone would hold on to a line that has just
    /// been refuted, and pass over one that was found late.
    pub weighted_visits: f32,
    /// At the root of a Gumbel search: `g + logit + σ(q)`. The best line is then the highest of the most visited.
    pub gumbel_score: Option<f32>,
    /// What is proven of the lead at the end of the game.
    pub ending: Bounds,
    pub(super) child: Option<NodeId>,
}

/// Orders lines: the higher the better. Each field only breaks the ties of those before it.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    proven_lead: Margin,
    /// Where a draw is the most that can be had, a line that is sure of it goes first.
    secures_draw: bool,
    weighted_visits: f32,
    gumbel_score: Option<f32>,
    value: Option<f32>,
    prior: f32,
}

fn best_first(a: &Rank, b: &Rank) -> Ordering {
    b.partial_cmp(a).unwrap_or(Ordering::Equal)
}

impl LineStats {
    /// The outcome of drawing this line, if that is proven.
    pub fn proven(&self) -> Option<Outcome> {
        self.ending.outcome()
    }

    /// The least lead of a proven win, the most of a proven loss, and otherwise 0.
    pub(super) fn proven_lead(&self) -> Margin {
        match self.proven() {
            Some(Outcome::Win) => self.ending.low,
            Some(Outcome::Loss) => self.ending.high,
            Some(Outcome::Draw) | None => 0,
        }
    }

    fn rank(&self, is_parent_drawn: bool) -> Rank {
        Rank {
            proven_lead: self.proven_lead(),
            secures_draw: is_parent_drawn && self.ending.low == 0,
            weighted_visits: self.weighted_visits,
            gumbel_score: self.gumbel_score,
            value: self.value,
            prior: self.prior,
        }
    }
}

impl Tree {
    /// The mover's value of the root.
    pub fn value(&self) -> f32 {
        // A Gumbel search must visit bad lines too, so the mean of its visits says little.
        let of_best_line = self.gumbel.as_ref().and_then(|_| self.branches().first()?.value);
        of_best_line.unwrap_or(self.node(ROOT).value.seen_by(self.position.mover()))
    }

    /// The root's candidates, best first.
    pub fn branches(&self) -> Vec<LineStats> {
        self.branches_of(ROOT)
    }

    /// The best line of each node in turn, with the forced captures.
    pub fn principal_variation(&self) -> Vec<Line> {
        let mut lines = Vec::new();
        let mut id = ROOT;

        while let Some(best) = self.best_branch_of(id)
            && let Some(child) = best.child
            && best.value.is_some()
        {
            lines.push(best.line);
            lines.extend(self.forced_before(child));
            id = child;
        }
        lines
    }

    /// [`Tree::principal_variation`], by the name that it has in output.
    pub fn main_line(&self) -> Vec<Line> {
        self.principal_variation()
    }

    /// A node's candidates, best first.
    pub(super) fn branches_of(&self, id: NodeId) -> Vec<LineStats> {
        let mut branches: Vec<(Rank, LineStats)> = self.ranked_branches_of(id).collect();
        branches.sort_by(|(a, _), (b, _)| best_first(a, b));
        branches.into_iter().map(|(_, branch)| branch).collect()
    }

    /// The first of [`Tree::branches_of`]. On a large board, sorting them all would make an engine answer late.
    fn best_branch_of(&self, id: NodeId) -> Option<LineStats> {
        let (_, best) = self.ranked_branches_of(id).min_by(|(a, _), (b, _)| best_first(a, b))?;
        Some(best)
    }

    fn ranked_branches_of(&self, id: NodeId) -> impl Iterator<Item = (Rank, LineStats)> {
        let node = self.node(id);
        let total_visits = self.tried_edges(id).iter().map(|edge| self.node(edge.child).visits).sum();
        let is_drawn = node.ending.seen_by(node.mover).outcome() == Some(Outcome::Draw);
        let gumbel_scores = if id == ROOT { self.gumbel_scores() } else { None };

        (0..self.edges_of(id).len()).map(move |index| {
            let mut branch = self.line_stats(id, index, total_visits);
            if let Some(scores) = &gumbel_scores {
                branch.weighted_visits = branch.visits as f32;
                branch.gumbel_score = Some(scores[index]);
            }
            (branch.rank(is_drawn), branch)
        })
    }

    fn line_stats(&self, id: NodeId, index: usize, total_visits: u32) -> LineStats {
        let parent = self.node(id);
        let edge = self.edges_of(id)[index];
        let is_tried = index < parent.tried.into();

        let child = is_tried.then(|| self.node(edge.child));
        let evaluated = child.filter(|child| child.visits > 0 || child.is_proven());
        let visits = child.map_or(0, |child| child.visits);
        let value = evaluated.map(|child| child.value.seen_by(parent.mover));
        let params = &self.options.params;

        LineStats {
            line: edge.line,
            value,
            visits,
            prior: edge.prior,
            exploration: exploration(params.cpuct, edge.prior, total_visits, visits),
            weighted_visits: value
                .map_or(0.0, |value| visits as f32 * libm::expf(params.value_weight as f32 * value)),
            gumbel_score: None,
            ending: child.map_or(UNPROVEN, |child| child.ending.seen_by(parent.mover)),
            child: is_tried.then_some(edge.child),
        }
    }
}
