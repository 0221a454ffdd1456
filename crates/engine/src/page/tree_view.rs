//! A search tree for the page: its most visited nodes, and the same as dot.

use anyhow::Result;
use dotzero_core::game::{Cell, Game, Line, Outcome, Side};
use dotzero_core::search::dot::Limits;
use dotzero_core::search::{Folded, Outline, OutlineNode, Pruning};
use dotzero_core::words::within;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{GameAddress, PageEngine, PageRequest};
use crate::analysis::analyse::{Analysis, analyse};
use crate::host::{Host, Silent};

const MOST_NODES: usize = 1500;
const DEEPEST: usize = 40;
/// On 20x20, so many take about as much memory as a live analysis may.
const MOST_SIMS: u32 = 20_000;

#[derive(Deserialize, TS)]
pub struct TreeRequest {
    game: GameAddress,
    sims: u32,
}

/// Asks for that tree in Graphviz dot.
#[derive(Deserialize, TS)]
pub struct DotRequest {
    tree: TreeRequest,
    /// The nodes that are shown, each by its lines from the root.
    paths: Vec<Vec<usize>>,
}

#[derive(Serialize, TS)]
pub struct TreeView {
    sims: u32,
    value: f64,
    root: Branches,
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

impl TreeRequest {
    /// It always gives the same tree.
    fn search(&self, engine: &PageEngine, host: Host) -> Result<Analysis> {
        let sims = within("the simulations", self.sims, 1..=MOST_SIMS)?;

        // With the solver, an easy position would have no tree to speak of.
        let player = engine.player(&format!("mcts:sims={sims},solve=0"))?;
        analyse(&self.game.game()?, &player, &Silent, host.job(Some(0)))
    }
}

impl PageRequest for DotRequest {
    type Answer = String;

    fn run(self, engine: &PageEngine, host: Host) -> Result<String> {
        let paths = Vec::from_iter(self.paths.iter().map(Vec::as_slice));
        let limits = Limits { min_visits: Some(1), paths: Some(&paths), ..Limits::default() };
        Ok(self.tree.search(engine, host)?.tree.to_dot(None, limits)?.text)
    }
}

impl PageRequest for TreeRequest {
    type Answer = TreeView;

    fn run(self, engine: &PageEngine, host: Host) -> Result<TreeView> {
        let analysis = self.search(engine, host)?;
        let tree = analysis.tree.tree()?;
        let outline = tree.outline(Pruning {
            depth: DEEPEST,
            min_visits: tree.min_visits_for(MOST_NODES),
            keeps_root: false,
        });

        Ok(TreeView {
            sims: analysis.sims,
            value: analysis.value,
            root: Branches::of(&Game::starting_at(*tree.position(), Vec::new()), outline),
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
