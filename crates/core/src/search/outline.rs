//! The part of a tree that is worth showing, with the other lines of each node folded into one.

use ts_rs::TS;

use super::LineStats;
use super::puct::first_play_urgency;
use super::tree::{NodeId, ROOT, Tree};
use crate::game::{Line, Side};

/// Which lines are shown.
#[derive(Clone, Copy)]
pub struct Pruning {
    pub depth: usize,
    pub min_visits: u32,
    /// Whether all the root's lines are, whatever their visits.
    pub keeps_root: bool,
}

/// The lines from one node.
#[derive(Default)]
pub struct Outline {
    /// Best first.
    pub shown: Vec<OutlineNode>,
    pub folded: Folded,
}

pub struct OutlineNode {
    pub stats: LineStats,
    /// Who draws the line.
    pub side: Side,
    /// For a line that was never tried, what the search assumes: its first-play urgency.
    pub value: f32,
    /// Its share of the weighted visits of all the lines from its node.
    pub weight: f32,
    /// The captures that follow the line at once.
    pub forced: Vec<Line>,
    pub below: Outline,
}

/// The sums over the lines that are not shown.
#[derive(Clone, Copy, Default, serde::Serialize, TS)]
pub struct Folded {
    pub lines: usize,
    pub visits: u32,
    pub prior: f32,
}

impl Outline {
    /// Folds away each node whose path of lines from the root is not among `paths`.
    pub fn keep_only(&mut self, paths: &[&[usize]]) {
        for mut node in std::mem::take(&mut self.shown) {
            let line = node.stats.line.index();
            let below = Vec::from_iter(paths.iter().filter_map(|path| path.strip_prefix(&[line])));

            if below.is_empty() {
                self.folded.add(&node.stats);
            } else {
                node.below.keep_only(&below);
                self.shown.push(node);
            }
        }
    }
}

impl Folded {
    fn add(&mut self, stats: &LineStats) {
        self.lines += 1;
        self.visits += stats.visits;
        self.prior += stats.prior;
    }
}

impl Tree {
    /// The root's best line is always shown.
    pub fn outline(&self, pruning: Pruning) -> Outline {
        self.outline_of(ROOT, pruning)
    }

    /// The lowest limit on visits that leaves no more than so many nodes.
    pub fn min_visits_for(&self, nodes: usize) -> u32 {
        let mut visits: Vec<u32> = self.nodes[1..].iter().map(|node| node.visits).collect();
        visits.sort_unstable_by(|a, b| b.cmp(a));
        visits.get(nodes).map_or(1, |too_few| too_few + 1)
    }

    fn outline_of(&self, id: NodeId, pruning: Pruning) -> Outline {
        let Pruning { depth, min_visits, keeps_root } = pruning;
        let parent = self.node(id);
        let mut outline = Outline::default();

        let branches = self.branches_of(id);
        let weights =
            branches.iter().map(|branch| branch.weighted_visits).sum::<f32>().max(f32::MIN_POSITIVE);

        for (rank, stats) in branches.into_iter().enumerate() {
            let is_shown =
                (depth > 0 && stats.visits >= min_visits) || (id == ROOT && (rank == 0 || keeps_root));
            if !is_shown {
                outline.folded.add(&stats);
                continue;
            }

            let below = stats
                .child
                .map(|child| self.outline_of(child, Pruning { depth: depth.saturating_sub(1), ..pruning }));
            outline.shown.push(OutlineNode {
                side: parent.mover,
                weight: stats.weighted_visits / weights,
                value: stats.value.unwrap_or(first_play_urgency(parent, &self.options.params)),
                forced: stats.child.map_or(Vec::new(), |child| self.forced_before(child).to_vec()),
                below: below.unwrap_or_default(),
                stats,
            });
        }
        outline
    }
}
