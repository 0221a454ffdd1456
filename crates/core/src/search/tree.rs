//! How the tree is stored: its nodes and edges lie in flat vectors, and refer to each other by index.

use std::ops::Range;

use super::SearchParams;
use super::forecast::Forecasts;
use super::gumbel::GumbelRoot;
use crate::game::{Bounds, Line, Position, Side, Value};

pub(super) type NodeId = u32;

pub(super) const ROOT: NodeId = 0;
/// Bounds that say nothing.
pub(super) const UNPROVEN: Bounds = Bounds { low: -1000, high: 1000 };
/// With this many edges a tree takes about 2 GB, and counts as full.
const MOST_EDGES: usize = 120_000_000;
const MOST_NODES: usize = 12_000_000;
const MOST_SIMS_RESERVED: u32 = 800;

/// How a [`Tree`] searches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SearchOptions {
    pub params: SearchParams,
    /// Play forced captures at once, and treat equal lines as one.
    pub reduce: bool,
    /// Pass proven results up the tree.
    pub prove: bool,
    /// Try each of the root's lines once before anything else, so that all of them get a value, and keep a forecast for each.
    pub for_analysis: bool,
}

impl Default for SearchOptions {
    fn default() -> SearchOptions {
        SearchOptions { params: SearchParams::USUAL, reduce: true, prove: false, for_analysis: false }
    }
}

/// A candidate. Most are never tried, so they are small and get a node only when they are.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub line: Line,
    pub prior: f32,
    /// Means nothing until the edge is tried.
    pub child: NodeId,
}

/// The position after a line and the forced captures that follow it.
#[derive(Clone)]
pub(super) struct Node {
    pub parent: NodeId,
    pub mover: Side,
    /// Where its candidates are in `Tree::edges`. Those that were tried come first, then the best of the rest.
    pub edges: Range<u32>,
    /// How many of them have a child.
    pub tried: u16,
    /// Where its forced captures are in `Tree::forced`.
    pub forced: Range<u32>,
    pub visits: u32,
    /// Simulations that passed through here and still wait for their evaluation.
    pub virtual_loss: u16,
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
            virtual_loss: 0,
            value: Value::new(mover, 0.0),
            ending: Value::new(mover, UNPROVEN),
        }
    }

    pub fn is_expanded(&self) -> bool {
        !self.edges.is_empty()
    }

    /// Whether its outcome is proven.
    pub fn is_proven(&self) -> bool {
        self.ending.seen_by(Side::A).outcome().is_some()
    }

    pub fn is_proven_loss_for(&self, side: Side) -> bool {
        self.ending.seen_by(side).high < 0
    }
}

/// A search from one position. Positions are not stored: a descent replays them.
///
/// ```
/// use dotzero_core::search::{Evaluation, Next, SearchOptions, Tree};
///
/// let mut tree = Tree::new("3x3".parse()?, SearchOptions::default());
///
/// while tree.sims() < 100 {
///     if let Next::Leaf(leaf) = tree.next_leaf() {
///         // A network would give the logits and the margins.
///         let evaluation = Evaluation::new(&leaf.position, |_line| 0.0, []);
///         tree.apply(&leaf, &evaluation);
///     }
/// }
///
/// let visits: u32 = tree.branches().iter().map(|branch| branch.visits).sum();
/// assert_eq!(visits, 100);
/// # anyhow::Ok(())
/// ```
pub struct Tree {
    pub(super) position: Position,
    pub(super) options: SearchOptions,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    pub(super) forced: Vec<Line>,
    pub(super) forecasts: Forecasts,
    pub(super) gumbel: Option<GumbelRoot>,
}

/// A stored range as one that can index.
pub(super) fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl Tree {
    /// A tree with only its root, which is not evaluated yet.
    pub fn new(position: Position, options: SearchOptions) -> Tree {
        Tree {
            position,
            options,
            nodes: vec![Node::new(ROOT, &position, 0..0)],
            edges: Vec::new(),
            forced: Vec::new(),
            forecasts: Forecasts::default(),
            gumbel: None,
        }
    }

    /// Makes room for so many more simulations, which spares the copies of a tree that grows.
    pub fn reserve(&mut self, sims: u32) {
        let nodes = sims.min(MOST_SIMS_RESERVED) as usize + 1;
        self.nodes.reserve(nodes);
        self.edges.reserve(nodes * self.position.free_count());
    }

    /// The root's position.
    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn options(&self) -> SearchOptions {
        self.options
    }

    /// Whether the root has its priors.
    pub fn is_expanded(&self) -> bool {
        self.node(ROOT).is_expanded()
    }

    /// Whether more simulations are of no use: the outcome is proven, or the tree is full.
    pub fn is_finished(&self) -> bool {
        self.node(ROOT).is_proven() || self.edges.len() > MOST_EDGES || self.nodes.len() > MOST_NODES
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
        self.node(ROOT).virtual_loss.into()
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(super) fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    pub(super) fn edges_of(&self, id: NodeId) -> &[Edge] {
        &self.edges[span(&self.node(id).edges)]
    }

    pub(super) fn edges_of_mut(&mut self, id: NodeId) -> &mut [Edge] {
        let span = span(&self.node(id).edges);
        &mut self.edges[span]
    }

    pub(super) fn tried_edges(&self, id: NodeId) -> &[Edge] {
        &self.edges_of(id)[..self.node(id).tried.into()]
    }

    /// The forced captures between a node's edge and the node.
    pub(super) fn forced_before(&self, id: NodeId) -> &[Line] {
        &self.forced[span(&self.node(id).forced)]
    }

    /// Draws a tried edge's line and the forced captures, which leads to its child's position.
    #[inline]
    pub(super) fn play_edge(&self, edge: &Edge, position: &mut Position) {
        position.draw(edge.line);
        for &line in self.forced_before(edge.child) {
            position.draw(line);
        }
    }

    /// `None` if that edge of the root was never tried.
    pub(super) fn root_child(&self, index: usize) -> Option<&Node> {
        Some(self.node(self.tried_edges(ROOT).get(index)?.child))
    }

    /// Only the first of a node's untried edges can get a child. This moves one there, and returns its new index.
    pub(super) fn make_next_to_try(&mut self, id: NodeId, index: usize) -> usize {
        let place = index.min(self.node(id).tried.into());
        self.edges_of_mut(id).swap(index, place);
        place
    }

    /// Moves the untried edge with the highest prior to the front of the untried ones.
    pub(super) fn put_best_untried_first(&mut self, id: NodeId) {
        let tried = usize::from(self.node(id).tried);
        let untried = &mut self.edges_of_mut(id)[tried..];

        // Priors are not negative, so their bits order them, and much faster.
        let key = |(edge, index): (&Edge, u32)| u64::from(edge.prior.to_bits()) << 32 | u64::from(!index);
        if let Some(highest) = untried.iter().zip(0..).map(key).max() {
            untried.swap(0, !(highest as u32) as usize);
        }
    }
}
