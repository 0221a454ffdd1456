//! The tree as Graphviz dot.

mod board_table;

use std::collections::HashSet;

use self::board_table::board_table;
use super::tree::{NodeId, ROOT};
use super::{LineStats, Tree};
use crate::game::{Game, Side};
use crate::notation::svg::{colours, escape};
use crate::words::{counted, joined, significant};

/// Below the root's own lines, the default limits show at most this many nodes.
const NODES_ON_A_PAGE: usize = 22;
const DEFAULT_DEPTH: usize = 6;

/// How much of the tree to show. The root's lines are always shown.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub depth: Option<usize>,
    pub min_visits: Option<u32>,
}

/// A tree as dot, and how many nodes it shows and leaves out.
pub struct Dump {
    pub text: String,
    pub shown: usize,
    pub left_out: usize,
}

/// A line to show, as a node of the picture.
struct ShownNode {
    name: String,
    parent_name: String,
    depth: usize,
    /// Who draws the line.
    side: Side,
    /// Whether it lies on the principal variation.
    is_principal: bool,
    /// For a line that was never tried, its parent's: that is the best guess.
    value: f32,
    branch: LineStats,
}

/// A node of the tree whose lines are yet to be looked at.
struct Parent {
    id: NodeId,
    name: String,
    depth: usize,
    is_principal: bool,
}

/// Writes a tree as dot. `game` must end in its position. `caption` says what searched, and with which settings.
pub fn dump(tree: &Tree, game: &Game, limits: Limits, caption: &str) -> Dump {
    let default_depth = if limits.min_visits.is_some() { usize::MAX } else { DEFAULT_DEPTH };
    let max_depth = limits.depth.unwrap_or(default_depth);
    let min_visits = limits.min_visits.unwrap_or_else(|| min_visits_for_a_page(tree, max_depth));

    let nodes = shown_nodes(tree, max_depth, min_visits);
    let in_tree: HashSet<NodeId> = nodes.iter().filter_map(|node| node.branch.child).collect();
    let left_out = tree.nodes.len() - 1 - in_tree.len();
    let deepest = nodes.iter().map(|node| node.depth).max().unwrap_or(0);

    let legend = [
        &escape(caption),
        "V: value for the player who draws the line, from -1 to 1. N: visits. P: prior. U: exploration term.",
        "Square and pale: A's line. Round and dark: B's. Bold: the main line. Double: proven. Dashed: not tried.",
        &format!(
            "Shown: the root's lines, and to depth {deepest} those with N of {min_visits} or more; {} left out.",
            counted(left_out, "node")
        ),
    ]
    .join("<br/>");

    let mut text = format!(
        r##"digraph search {{
  graph [fontname=Helvetica, fontsize=11, nodesep=0.12, ranksep=0.35, ordering=out, label=<<br/>{legend}>];
  node [fontname=Helvetica, fontsize=10, shape=box, margin="0.1,0.08"];
  edge [arrowsize=0.6, color="#888888"];
  root [color="#bbbbbb", margin=0.12, label=<{board}>];
"##,
        board = board_table(game)
    );
    for node in &nodes {
        text += &node.statements(tree);
    }
    text += "}\n";

    Dump { text, shown: nodes.len(), left_out }
}

/// The lowest limit on visits that leaves no more nodes than fit on a page.
fn min_visits_for_a_page(tree: &Tree, max_depth: usize) -> u32 {
    let below_root = shown_nodes(tree, max_depth, 1).into_iter().filter(|node| node.depth > 1);
    let mut visits: Vec<u32> = below_root.map(|node| node.branch.visits).collect();
    visits.sort_unstable_by(|a, b| b.cmp(a));
    visits.get(NODES_ON_A_PAGE).map_or(1, |too_few| too_few + 1)
}

fn shown_nodes(tree: &Tree, max_depth: usize, min_visits: u32) -> Vec<ShownNode> {
    let mut nodes = Vec::new();
    let mut stack = vec![Parent { id: ROOT, name: "root".into(), depth: 0, is_principal: true }];

    while let Some(parent) = stack.pop() {
        let depth = parent.depth + 1;
        let side = tree.node(parent.id).mover;
        let parent_value = tree.node(parent.id).value.seen_by(side);

        for (rank, branch) in tree.branches_of(parent.id).into_iter().enumerate() {
            if parent.id != ROOT && (depth > max_depth || branch.visits < min_visits) {
                continue;
            }

            let name = format!("n{}", nodes.len());
            let is_principal = parent.is_principal && rank == 0;
            if let Some(id) = branch.child {
                stack.push(Parent { id, name: name.clone(), depth, is_principal });
            }

            let value = branch.value.unwrap_or(parent_value);
            nodes.push(ShownNode {
                name,
                parent_name: parent.name.clone(),
                depth,
                side,
                is_principal,
                value,
                branch,
            });
        }
    }
    nodes
}

impl ShownNode {
    /// The node, and the edge from its parent.
    fn statements(&self, tree: &Tree) -> String {
        let ShownNode { name, parent_name, .. } = self;
        let label = self.label(tree);
        let attributes = self.attributes();
        let edge_attributes = if self.is_principal { " [penwidth=2.5, color=black, weight=4]" } else { "" };

        format!("  {name} [label=\"{label}\", {attributes}];\n  {parent_name} -> {name}{edge_attributes};\n")
    }

    fn label(&self, tree: &Tree) -> String {
        let branch = &self.branch;
        let mut rows = vec![
            branch.line.to_string(),
            format!("V: {}", significant(self.value.into())),
            format!("N: {}", branch.visits),
            format!("P: {}", significant(branch.prior.into())),
            format!("U: {}", significant(branch.exploration.into())),
        ];

        if let Some(child) = branch.child {
            for (index, lines) in tree.forced_before(child).chunks(3).enumerate() {
                let prefix = if index == 0 { "then " } else { "" };
                rows.push(format!("{prefix}{}", joined(lines, " ")));
            }
        }
        if let Some(outcome) = branch.proven() {
            rows.push(format!("proven {}", outcome.name()));
        }
        rows.join(r"\n")
    }

    fn attributes(&self) -> String {
        let mut style = String::from("filled");
        if self.side == Side::B {
            style += ",rounded";
        }
        if self.branch.value.is_none() {
            style += ",dashed";
        }

        let [fill, ink] = colours(self.side);
        let mut attributes = format!(r#"style="{style}", fillcolor="{fill}", color="{ink}""#);
        if self.branch.proven().is_some() {
            attributes += ", peripheries=2";
        }
        if self.is_principal {
            attributes += r#", penwidth=2.5, fontname="Helvetica-Bold""#;
        }
        attributes
    }
}
