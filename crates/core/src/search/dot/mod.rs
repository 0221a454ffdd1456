//! The tree as Graphviz dot.

mod board_table;
mod small_board;

use self::board_table::board_table;
use self::small_board::small_board;
use super::{Folded, Outline, OutlineNode, Pruning, Tree};
use crate::game::{Game, Side};
use crate::notation::Names;
use crate::notation::svg::{colours, escape};
use crate::words::{counted, significant};

/// So many nodes fit side by side on a page, and so many rows below the root.
const COLUMNS_OF_A_PAGE: usize = 9;
const ROWS_OF_A_PAGE: usize = 6;
/// What both A4 and Letter can print, in inches. Graphviz shrinks a picture that is larger.
const PAGE: &str = r#", size="7.5,10""#;

/// How much of the tree to show. With neither limit, it fits a page.
#[derive(Clone, Copy, Default)]
pub struct Limits<'a> {
    pub depth: Option<usize>,
    pub min_visits: Option<u32>,
    /// Whether each node has its board.
    pub boards: bool,
    /// The only nodes to show, each by its lines from the root.
    pub paths: Option<&'a [&'a [usize]]>,
}

/// A tree as dot, and how many nodes it shows and leaves out.
pub struct Dump {
    pub text: String,
    pub shown: usize,
    pub left_out: usize,
}

/// Writes a tree as dot. `game` must end in its position. `caption` says what searched, and with which settings.
pub fn dump(tree: &Tree, game: &Game, limits: Limits, caption: &str) -> Dump {
    let pruning = match limits.min_visits {
        Some(min_visits) => {
            Pruning { depth: limits.depth.unwrap_or(usize::MAX), min_visits, keeps_root: false }
        }
        None => pruning_for_a_page(tree, limits.depth.unwrap_or(ROWS_OF_A_PAGE)),
    };

    let mut outline = tree.outline(pruning);
    let mut shown_lines = format!("the lines with N of {} or more", pruning.min_visits);
    if let Some(paths) = limits.paths {
        outline.keep_only(paths);
        shown_lines = "the lines that were unfolded".into();
    }

    let mut writer = Writer { boards: limits.boards, ..Writer::default() };
    writer.write(&outline, Parent { name: "root", game, depth: 0, is_principal: true });
    let Writer { statements, shown, tried, deepest, .. } = writer;
    let left_out = tree.nodes.len() - 1 - tried;

    let choice = match tree.gumbel {
        Some(_) => "G, in place of U at the root: Gumbel noise + logit + σ(V). The best line has the highest among the most visited.".into(),
        None => format!("W: share of N · e^({} V). The best line has the most, unless a proof decides.", tree.options.params.value_weight),
    };
    let legend = [
        &escape(caption),
        "V: value for the player who draws the line, from -1 to 1. N: visits. P: prior. U: exploration term.",
        &choice,
        "Square and pale: A's line. Round and dark: B's. Bold: the main line. Double: proven. Dashed: not tried.",
        &format!(
            "Shown: {}to depth {deepest}, {shown_lines}; {} left out.",
            if pruning.keeps_root { "the root's lines, and " } else { "" },
            counted(left_out, "node")
        ),
    ]
    .join("<br/>");

    let size = if limits.depth.is_none() && limits.min_visits.is_none() { PAGE } else { "" };
    let text = format!(
        r##"digraph search {{
  graph [fontname=Helvetica, fontsize=11, nodesep=0.12, ranksep=0.35, ordering=out{size}, label=<<br/>{legend}>];
  node [fontname=Helvetica, fontsize=10, shape=box, margin="0.1,0.08"];
  edge [arrowsize=0.6, color="#888888"];
  root [color="#bbbbbb", margin=0.12, label=<{board}>];
{statements}}}
"##,
        board = board_table(game)
    );
    Dump { text, shown, left_out }
}

/// With the lowest limit on visits that leaves the picture narrow enough.
fn pruning_for_a_page(tree: &Tree, depth: usize) -> Pruning {
    let keeps_root = tree.branches().len() < COLUMNS_OF_A_PAGE;
    let with_nodes = |nodes| Pruning { depth, min_visits: tree.min_visits_for(nodes), keeps_root };

    let sizes = Vec::from_iter(0..1000);
    let fitting =
        sizes.partition_point(|&nodes| columns(&tree.outline(with_nodes(nodes))) <= COLUMNS_OF_A_PAGE);
    with_nodes(fitting.saturating_sub(1))
}

fn columns(outline: &Outline) -> usize {
    let shown: usize = outline.shown.iter().map(|node| columns(&node.below)).sum();
    (shown + usize::from(has_folded_node(outline))).max(1)
}

/// Below a node whose lines are all left out, there is nothing.
fn has_folded_node(outline: &Outline) -> bool {
    !outline.shown.is_empty() && outline.folded.lines > 0
}

#[derive(Default)]
struct Writer {
    boards: bool,
    statements: String,
    shown: usize,
    /// Those of the shown lines that have a node in the tree.
    tried: usize,
    deepest: usize,
}

#[derive(Clone, Copy)]
struct Parent<'a> {
    name: &'a str,
    game: &'a Game,
    depth: usize,
    /// Whether it lies on the principal variation.
    is_principal: bool,
}

impl Writer {
    fn write(&mut self, outline: &Outline, parent: Parent) {
        for (rank, node) in outline.shown.iter().enumerate() {
            let mut game = parent.game.clone();
            game.extend([node.stats.line].into_iter().chain(node.forced.iter().copied()));

            let name = &format!("n{}", self.shown);
            let own = Parent {
                name,
                game: &game,
                depth: parent.depth + 1,
                is_principal: parent.is_principal && rank == 0,
            };
            self.write_node(node, own, parent.name);
            self.write(&node.below, own);
        }

        if has_folded_node(outline) {
            self.write_folded(outline.folded, parent.name);
        }
    }

    fn write_node(&mut self, node: &OutlineNode, own: Parent, parent: &str) {
        self.shown += 1;
        self.tried += usize::from(node.stats.child.is_some());
        self.deepest = self.deepest.max(own.depth);

        let rows = label_rows(node, own.game.names());
        let label = if self.boards {
            let board = small_board(own.game, node.stats.line);
            format!(
                r#"<<table border="0"><tr><td>{board}</td></tr><tr><td>{}</td></tr></table>>"#,
                rows.join("<br/>")
            )
        } else {
            format!(r#""{}""#, rows.join(r"\n"))
        };

        let name = own.name;
        let attributes = attributes(node, own.is_principal);
        let edge = if own.is_principal { " [penwidth=2.5, color=black, weight=4]" } else { "" };
        self.statements += &format!("  {name} [label={label}, {attributes}];\n  {parent} -> {name}{edge};\n");
    }

    fn write_folded(&mut self, Folded { lines, visits, prior }: Folded, parent: &str) {
        let label = format!(r"{lines} more\nN: {visits}\nP: {}", significant(prior.into()));
        self.statements += &format!(
            "  {parent}_more [label=\"{label}\", shape=folder, color=\"#888888\"];\n  {parent} -> {parent}_more [style=dotted];\n"
        );
    }
}

fn label_rows(OutlineNode { stats, value, weight, forced, .. }: &OutlineNode, names: Names) -> Vec<String> {
    let mut rows = vec![
        names.short(stats.line),
        format!("V: {}", significant(f64::from(*value))),
        format!("N: {}", stats.visits),
        format!("P: {}", significant(stats.prior.into())),
    ];
    match stats.gumbel_score {
        Some(score) => rows.push(format!("G: {}", significant(score.into()))),
        None => {
            rows.extend([format!("U: {}", significant(stats.exploration.into())), format!("W: {weight:.2}")])
        }
    }

    for (index, lines) in forced.chunks(3).enumerate() {
        let prefix = if index == 0 { "then " } else { "" };
        rows.push(format!("{prefix}{}", names.list(lines)));
    }
    rows.extend(stats.proven().map(|outcome| format!("proven {}", outcome.name())));
    rows
}

fn attributes(OutlineNode { stats, side, .. }: &OutlineNode, is_principal: bool) -> String {
    let mut style = String::from("filled");
    if *side == Side::B {
        style += ",rounded";
    }
    if stats.value.is_none() {
        style += ",dashed";
    }

    let [fill, ink] = colours(*side);
    let mut attributes = format!(r#"style="{style}", fillcolor="{fill}", color="{ink}""#);
    if stats.proven().is_some() {
        attributes += ", peripheries=2";
    }
    if is_principal {
        attributes += r#", penwidth=2.5, fontname="Helvetica-Bold""#;
    }
    attributes
}
