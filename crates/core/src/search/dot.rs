//! The tree as Graphviz dot.

use std::collections::HashSet;

use super::tree::{NodeId, ROOT};
use super::{LineStats, Tree};
use crate::game::{Game, Line, Side};
use crate::notation::svg::{colours, escape};
use crate::words::{counted, joined, significant};

/// Below the root's own lines, the default limits show at most this many nodes.
const PAGE: usize = 22;

/// How much of the tree to show. The root's lines are always shown.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub depth: Option<usize>,
    pub min_visits: Option<u32>,
}

pub struct Dump {
    pub text: String,
    pub shown: usize,
    pub left_out: usize,
}

/// A node to show.
struct Item {
    name: String,
    parent: String,
    depth: usize,
    side: Side,
    is_main: bool,
    /// For a line that was never tried, its parent's: that is the best guess.
    value: f32,
    branch: LineStats,
}

/// `game` must end in the tree's position. `caption` says what searched, and with which settings.
pub fn dump(tree: &Tree, game: &Game, limits: Limits, caption: &str) -> Dump {
    let depth = limits.depth.unwrap_or(if limits.min_visits.is_some() { usize::MAX } else { 6 });
    let min_visits = limits.min_visits.unwrap_or_else(|| {
        let below = items(tree, depth, 1).into_iter().filter(|item| item.depth > 1);
        let mut visits: Vec<u32> = below.map(|item| item.branch.visits).collect();
        visits.sort_unstable_by(|a, b| b.cmp(a));
        visits.get(PAGE).map_or(1, |too_few| too_few + 1)
    });
    let items = items(tree, depth, min_visits);
    let in_tree: HashSet<NodeId> = items.iter().filter_map(|item| item.branch.child).collect();
    let left_out = tree.nodes.len() - 1 - in_tree.len();
    let deepest = items.iter().map(|item| item.depth).max().unwrap_or(0);
    let notes = [
        escape(caption),
        "V: value for the player who draws the line, from -1 to 1. N: visits. P: prior. U: exploration term.".into(),
        "Square and pale: A's line. Round and dark: B's. Bold: the main line. Double: proven. Dashed: not tried.".into(),
        format!("Shown: the root's lines, and to depth {deepest} those with N of {min_visits} or more; {} left out.", counted(left_out, "node")),
    ];
    let mut rows = vec![
        "digraph search {".into(),
        format!(
            "  graph [fontname=Helvetica, fontsize=11, nodesep=0.12, ranksep=0.35, ordering=out, label=<<br/>{}>];",
            notes.join("<br/>")
        ),
        "  node [fontname=Helvetica, fontsize=10, shape=box, margin=\"0.1,0.08\"];".into(),
        "  edge [arrowsize=0.6, color=\"#888888\"];".into(),
        format!("  root [color=\"#bbbbbb\", margin=0.12, label=<{}>];", board(game)),
    ];
    rows.extend(items.iter().map(|item| node(tree, item)));
    Dump { text: rows.join("\n") + "\n}\n", shown: items.len(), left_out }
}

fn items(tree: &Tree, depth: usize, min_visits: u32) -> Vec<Item> {
    let (mut items, mut queue) = (Vec::new(), vec![(ROOT, "root".to_owned(), 1, true)]);
    while let Some((id, parent, level, on_main)) = queue.pop() {
        for (rank, branch) in tree.branches_of(id).into_iter().enumerate() {
            if level == 1 || (level <= depth && branch.visits >= min_visits) {
                let (name, is_main) = (format!("n{}", items.len()), on_main && rank == 0);
                queue.extend(branch.child.map(|child| (child, name.clone(), level + 1, is_main)));
                let side = tree.node(id).mover;
                let value = branch.value.unwrap_or(tree.node(id).value.seen_by(side));
                items.push(Item { name, parent: parent.clone(), depth: level, side, is_main, value, branch });
            }
        }
    }
    items
}

fn node(tree: &Tree, Item { name, parent, side, is_main, value, branch, .. }: &Item) -> String {
    let [v, p, u] = [*value, branch.prior, branch.exploration].map(|x| significant(x.into()));
    let mut label = format!(r"{}\nV: {v}\nN: {}\nP: {p}\nU: {u}", branch.line, branch.visits);
    let forced = branch.child.map_or(&[][..], |child| tree.forced_before(child));
    for (at, lines) in forced.chunks(3).enumerate() {
        label += &format!(r"\n{}{}", if at == 0 { "then " } else { "" }, joined(lines, " "));
    }
    let proof = branch.proven().map_or(String::new(), |outcome| format!(r"\nproven {}", outcome.name()));
    let [fill, ink] = colours(*side);
    let style = [("filled", true), ("rounded", *side == Side::B), ("dashed", branch.value.is_none())];
    let style = joined(style.iter().filter(|part| part.1).map(|part| part.0), ",");
    let mut looks = format!("style=\"{style}\", fillcolor=\"{fill}\", color=\"{ink}\"");
    if branch.proven().is_some() {
        looks += ", peripheries=2";
    }
    let (bold_node, bold_edge) = match is_main {
        true => (", penwidth=2.5, fontname=\"Helvetica-Bold\"", " [penwidth=2.5, color=black, weight=4]"),
        false => ("", ""),
    };
    format!("  {name} [label=\"{label}{proof}\", {looks}{bold_node}];\n  {parent} -> {name}{bold_edge};")
}

/// The board as a table of dots, lines and boxes. A free line is its number.
fn board(game: &Game) -> String {
    const THIN: usize = 4;
    const WIDE: usize = 26;
    let (board, position, owners) = (game.board(), game.position(), game.owners());
    let cell = |width: usize, height: usize, fill: &str, text: &str| {
        format!("<td width=\"{width}\" height=\"{height}\" bgcolor=\"{fill}\">{text}</td>")
    };
    let bar = |width, height| {
        let ink =
            format!("<td width=\"{width}\" height=\"{height}\" fixedsize=\"true\" bgcolor=\"black\"></td>");
        format!(
            "<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\" width=\"{width}\" height=\"{height}\" fixedsize=\"true\"><tr>{ink}</tr></table>"
        )
    };
    let line = |line: Option<Line>, width, height| match line.filter(|&line| position.is_free(line)) {
        Some(free) => format!("<font color=\"#555555\">{free}</font>"),
        None => bar(width, height),
    };
    let spot = |column: usize, row: usize| {
        let (x, y) = (column / 2, row / 2);
        match (column % 2, row % 2) {
            (0, 0) => cell(14, 12, "white", &bar(THIN + 2, THIN + 2)),
            (1, 0) => cell(WIDE, 12, "white", &line(board.between((x, y), (x + 1, y)), WIDE, THIN - 1)),
            (0, _) => cell(14, WIDE, "white", &line(board.between((x, y), (x, y + 1)), THIN - 1, WIDE)),
            _ => match owners[board.cell_at((x, y)).index()] {
                Some(owner) => cell(WIDE, WIDE, colours(owner)[0], &owner.to_string()),
                None => cell(WIDE, WIDE, "white", ""),
            },
        }
    };
    let columns = 2 * board.width() + 1;
    let row =
        |row| format!("<tr>{}</tr>\n", (0..columns).map(|column| spot(column, row)).collect::<String>());
    let rows: String = (0..=2 * board.height()).map(row).collect();
    let mover = format!("<tr><td colspan=\"{columns}\" height=\"20\">{} to move</td></tr>", position.mover());
    format!("<table border=\"0\" cellspacing=\"0\" cellpadding=\"0\">\n{rows}{mover}</table>")
}
