//! How the tree is stored, and how it is kept from move to move.

use std::ops::Range;

use crate::game::{Bounds, Line, Margin, Position, Side, Value};

pub(super) type NodeId = u32;
pub(super) const ROOT: NodeId = 0;
/// Bounds that say nothing.
pub(super) const UNPROVEN: Bounds = Bounds { low: -1000, high: 1000 };
/// With this many edges a tree takes about 2 GB, and counts as full.
const MOST_EDGES: usize = 120_000_000;
const MOST_NODES: usize = 12_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    /// The weight of exploration.
    pub cpuct: f32,
    /// Play forced captures at once, and treat equal lines as one.
    pub reduce: bool,
    /// Pass proven results up the tree.
    pub prove: bool,
    /// Try each of the root's lines once before anything else, so that all of them get a value.
    pub try_all: bool,
}

impl Default for SearchOptions {
    fn default() -> SearchOptions {
        SearchOptions { cpuct: super::CPUCT, reduce: true, prove: false, try_all: false }
    }
}

/// A candidate. Most are never tried, so they are small and get a node only when they are.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub line: Line,
    pub prior: f32,
    pub child: NodeId,
}

/// The position after a line and the forced captures that follow it.
#[derive(Clone)]
pub(super) struct Node {
    pub parent: NodeId,
    pub mover: Side,
    /// Where its candidates are in `Tree::edges`. Those that were tried come first, then the best of the rest.
    pub edges: Range<u32>,
    pub tried: u16,
    /// Where its forced captures are in `Tree::forced`.
    pub forced: Range<u32>,
    pub visits: u32,
    /// Simulations that passed through here and still wait for their evaluation.
    pub waiting: u16,
    /// The mean of what the simulations found.
    pub value: Value<f32>,
    /// What is proven of the lead at the end of the game.
    pub ending: Value<Bounds>,
}

impl Node {
    pub fn new(parent: NodeId, position: &Position, forced: Range<u32>) -> Node {
        let mover = position.mover();
        Node {
            parent,
            mover,
            edges: 0..0,
            tried: 0,
            forced,
            visits: 0,
            waiting: 0,
            value: Value::new(mover, 0.0),
            ending: Value::new(mover, UNPROVEN),
        }
    }

    pub fn is_settled(&self) -> bool {
        self.ending.seen_by(Side::A).outcome().is_some()
    }
}

/// A search from one position. Positions are not stored: a descent replays them.
pub struct Tree {
    pub(super) position: Position,
    pub(super) options: SearchOptions,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    pub(super) forced: Vec<Line>,
}

pub(super) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Tree {
    pub fn new(position: Position, options: SearchOptions) -> Tree {
        Tree {
            position,
            options,
            nodes: vec![Node::new(ROOT, &position, 0..0)],
            edges: Vec::new(),
            forced: Vec::new(),
        }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn options(&self) -> SearchOptions {
        self.options
    }

    /// Whether the root has its priors.
    pub fn is_expanded(&self) -> bool {
        !self.node(ROOT).edges.is_empty()
    }

    /// Whether more simulations are of no use: the outcome is proven, or the tree is full.
    pub fn is_finished(&self) -> bool {
        self.node(ROOT).is_settled() || self.edges.len() > MOST_EDGES || self.nodes.len() > MOST_NODES
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.edges[..])
    }

    /// The finished simulations, those from earlier moves included.
    pub fn sims(&self) -> u32 {
        self.node(ROOT).visits.saturating_sub(1)
    }

    /// The leaves that were handed out and not yet answered.
    pub fn waiting(&self) -> u32 {
        self.node(ROOT).waiting.into()
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(super) fn edges_of(&self, id: NodeId) -> &[Edge] {
        &self.edges[span(&self.node(id).edges)]
    }

    pub(super) fn tried(&self, id: NodeId) -> &[Edge] {
        &self.edges_of(id)[..self.node(id).tried.into()]
    }

    pub(super) fn forced_before(&self, id: NodeId) -> &[Line] {
        &self.forced[span(&self.node(id).forced)]
    }

    /// Puts the untried candidate with the highest prior next in line.
    pub(super) fn line_up(&mut self, id: NodeId) {
        let node = &self.nodes[id as usize];
        let untried = &mut self.edges[span(&node.edges)][node.tried.into()..];
        // Priors are not negative, so their bits order them, and much faster.
        if let Some(most) = untried.iter().map(|edge| edge.prior.to_bits()).max() {
            untried.swap(0, untried.iter().position(|edge| edge.prior.to_bits() == most).unwrap_or(0));
        }
    }

    /// The tree for a later position of the same game, with all that this one knows about it.
    pub fn advance_to(&self, position: Position) -> Tree {
        let mut tree = Tree::new(position, self.options);
        let same_board = position.board() == self.position.board();
        let found = same_board.then(|| self.find(ROOT, self.position, &position)).flatten();
        // The old root is left out: it may carry noise, and leaves that nobody will answer.
        let Some(found) =
            found.filter(|&id| id != ROOT && self.waiting() == 0 && !self.node(id).edges.is_empty())
        else {
            return tree;
        };
        // A proof from outside does not name the line that carries it, and a root must know that line.
        let ending = self.ending_by_lines(found);
        tree.nodes[0] = Node { parent: ROOT, forced: 0..0, ending, ..self.node(found).clone() };
        // Breadth first. A node that is not reached yet still points into the old tree's edges.
        let mut next = 0;
        while let Some(node) = tree.nodes.get_mut(next) {
            let (start, tried) = (tree.edges.len(), usize::from(node.tried));
            tree.edges.extend_from_slice(&self.edges[span(&node.edges)]);
            node.edges = start as u32..tree.edges.len() as u32;
            for edge in &mut tree.edges[start..start + tried] {
                let first_forced = tree.forced.len() as u32;
                tree.forced.extend_from_slice(self.forced_before(edge.child));
                let forced = first_forced..tree.forced.len() as u32;
                tree.nodes.push(Node { parent: next as NodeId, forced, ..self.node(edge.child).clone() });
                edge.child = tree.nodes.len() as NodeId - 1;
            }
            next += 1;
        }
        tree
    }

    /// A line that the tree proves to end the game with at least `lead`, in a later position of its game.
    pub fn line_securing(&self, position: &Position, lead: Margin) -> Option<Line> {
        if position.board() != self.position.board() {
            return None;
        }
        let id = self.find(ROOT, self.position, position)?;
        let secures = |edge: &&Edge| self.node(edge.child).ending.seen_by(position.mover()).low >= lead;
        self.tried(id).iter().find(secures).map(|edge| edge.line)
    }

    /// The most visited node below `id` that stands for `wanted`, by whatever order of lines.
    fn find(&self, id: NodeId, position: Position, wanted: &Position) -> Option<NodeId> {
        if position == *wanted {
            return Some(id);
        }
        let on_the_way = self.tried(id).iter().filter(|edge| !wanted.is_free(edge.line));
        let found = on_the_way.filter_map(|edge| self.find(edge.child, self.after(position, edge), wanted));
        found.max_by_key(|&id| self.node(id).visits)
    }

    /// The position of the node that a tried edge leads to.
    pub(super) fn after(&self, position: Position, edge: &Edge) -> Position {
        self.forced_before(edge.child)
            .iter()
            .fold(position.after(edge.line), |position, &line| position.after(line))
    }
}
