//! A search tree for the page: its most visited nodes, and the same as dot.

use anyhow::Result;
use dotzero_core::game::{Cell, Game, Line, Outcome, Side};
use dotzero_core::search::dot::Limits;
use dotzero_core::search::{Folded, Outline, OutlineNode, Pruning};
use serde::Serialize;
use ts_rs::TS;

use crate::analysis::analyse::Analysis;

const MOST_NODES: usize = 1500;
const DEEPEST: usize = 40;

#[derive(Serialize, TS)]
pub struct TreeView {
    sims: u32,
    value: f64,
    root: Branches,
    dot: String,
}

#[derive(Serialize, TS)]
struct Branches {
    shown: Vec<NodeView>,
    folded: Folded,
}

#[derive(Serialize, TS)]
struct NodeView {
    /// The line, and the forced captures after it.
    lines: Vec<Line>,
    /// The boxes that these close, and for whom.
    boxes: Vec<(Cell, Side)>,
    side: Side,
    value: f32,
    visits: u32,
    prior: f32,
    exploration: f32,
    proven: Option<Outcome>,
    below: Branches,
}

impl TreeView {
    pub fn of(game: &Game, analysis: &Analysis) -> Result<TreeView> {
        let tree = analysis.tree.tree()?;
        let outline = tree.outline(Pruning {
            depth: DEEPEST,
            min_visits: tree.min_visits_for(MOST_NODES),
            keeps_root: false,
        });

        Ok(TreeView {
            sims: analysis.sims,
            value: analysis.value,
            root: Branches::of(&Game::starting_at(*game.position(), Vec::new()), outline),
            dot: analysis.tree.to_dot(None, Limits::default())?.text,
        })
    }
}

impl Branches {
    fn of(game: &Game, Outline { shown, folded }: Outline) -> Branches {
        Branches { shown: shown.into_iter().map(|node| NodeView::of(game, node)).collect(), folded }
    }
}

impl NodeView {
    fn of(before: &Game, OutlineNode { stats, side, value, forced, below, .. }: OutlineNode) -> NodeView {
        let lines = [vec![stats.line], forced].concat();
        let mut game = before.clone();
        game.extend(lines.iter().copied());

        let was_open = |&(cell, _): &(Cell, _)| before.position().degree(cell) > 0;
        let owned = game.board().cells().zip(game.owners()).filter_map(|(cell, owner)| Some((cell, owner?)));

        NodeView {
            boxes: owned.filter(was_open).collect(),
            lines,
            side,
            value,
            visits: stats.visits,
            prior: stats.prior,
            exploration: stats.exploration,
            proven: stats.proven(),
            below: Branches::of(&game, below),
        }
    }
}
