//! Positions as one graph. Cost follows their nodes and options, and boards of any size can mix.

use tch::{Device, Kind, TchError, Tensor};

use super::features::{self, BLANK, NODE_FEATURES, OPTION_FEATURES, POSITION_FEATURES};
use super::layout::Layout;
use super::sums::{Lists, Sums, send};
use crate::game::Position;

/// Scales the sum over a position's nodes to about the size of one node.
const POOLING: f32 = 1.0 / 4.0;
/// However many links a position has, together they weigh no more than this many features.
const MOST_LINKS: f32 = 32.0;

/// Which rows the network adds up, step by step.
pub(super) struct Graph<T> {
    /// For each node, option and position, its features.
    pub nodes: T,
    pub options: T,
    pub positions: T,
    /// For each node three lists of nodes: itself, those across a line, and those at the end of a chain.
    pub heard: T,
    /// For each position, its nodes.
    pub members: T,
    /// For each option, the nodes at its ends.
    pub option_ends: T,
    /// For each node, and for each option, the position that it belongs to.
    pub node_owners: T,
    pub option_owners: T,
}

impl Graph<Lists> {
    /// Sends it to a device, along with other `numbers`.
    pub fn to_device(
        &self,
        numbers: &[f32],
        device: Device,
        kind: Kind,
    ) -> Result<(Graph<Sums>, Tensor), TchError> {
        let Graph { nodes, options, positions, heard, members, option_ends, node_owners, option_owners } =
            self;
        let lists = [nodes, options, positions, heard, members, option_ends, node_owners, option_owners];
        let (sums, numbers) = send(&lists, numbers, device, kind)?;
        let [nodes, options, positions, heard, members, option_ends, node_owners, option_owners] =
            sums.try_into().map_err(|_| TchError::Shape("a list was lost".into()))?;
        Ok((
            Graph { nodes, options, positions, heard, members, option_ends, node_owners, option_owners },
            numbers,
        ))
    }

    /// Every step the other way round, which is the way that gradients flow.
    pub fn transposed(&self) -> Graph<Lists> {
        let (nodes, positions) = (self.nodes.len(), self.positions.len());
        Graph {
            nodes: self.nodes.transposed(NODE_FEATURES),
            options: self.options.transposed(OPTION_FEATURES),
            positions: self.positions.transposed(POSITION_FEATURES),
            heard: self.heard.transposed(nodes),
            members: self.members.transposed(nodes),
            option_ends: self.option_ends.transposed(nodes),
            node_owners: self.node_owners.transposed(positions),
            option_owners: self.option_owners.transposed(positions),
        }
    }

    fn push(&mut self, position: &Position, layout: &Layout, with_features: bool) {
        let (owner, first) = (self.positions.len() as i32, self.nodes.len() as i32);
        let number = |end: Option<u16>| end.map(|node| first + i32::from(node));
        let row = |feature: usize| feature as i32;
        for (node, own_number) in layout.nodes.iter().zip(first..) {
            let sides = layout.sides(node);
            self.nodes.push(
                sides.clone().map(|(link, far)| row(features::side(node.degree, link, link.kinds[far]))),
            );
            if with_features {
                self.nodes.rows.extend(features::region(layout.region(node)).map(row));
            }
            self.heard.push([own_number]);
            for is_chain in [false, true] {
                let links = sides.clone().filter(|(link, _)| (link.boxes > 0) == is_chain);
                self.heard.push(links.filter_map(|(link, far)| number(link.ends[far])));
            }
        }
        let lead = features::lead(position.lead());
        for option in &layout.options {
            let link = &layout.links[usize::from(option.link)];
            self.options.push([features::link(link), features::place(option.place), lead].map(row));
            self.option_ends.push(link.ends.into_iter().filter_map(number));
        }
        self.members.push(first..self.nodes.len() as i32);
        self.members.weights.resize(self.members.rows.len(), POOLING);
        self.node_owners.push_copies(owner, layout.nodes.len());
        self.option_owners.push_copies(owner, layout.options.len());

        let positions = &mut self.positions;
        positions.push([row(BLANK)]);
        if with_features {
            positions.rows.extend(features::census(position, layout).map(row));
            positions.weights.resize(positions.rows.len(), 1.0);
            positions.rows.extend(layout.links.iter().map(|link| row(features::link(link))));
            positions.weights.resize(positions.rows.len(), (MOST_LINKS / layout.links.len() as f32).min(1.0));
        }
    }

    /// Adds rows that nothing listens to. They get a feature, since zeros could not be normalised.
    fn push_idle(&mut self, [nodes, options, positions]: [usize; 3]) {
        for (lists, count) in
            [(&mut self.nodes, nodes), (&mut self.options, options), (&mut self.positions, positions)]
        {
            lists.push_copies(BLANK as i32, count);
            if !lists.weights.is_empty() {
                lists.weights.resize(lists.rows.len(), 1.0);
            }
        }
        for (lists, count) in [
            (&mut self.heard, 3 * nodes),
            (&mut self.members, positions),
            (&mut self.option_ends, options),
            (&mut self.node_owners, nodes),
            (&mut self.option_owners, options),
        ] {
            (0..count).for_each(|_| lists.push([]));
        }
    }
}

pub struct Batch {
    pub(super) graph: Graph<Lists>,
    /// For each free line of each position, lowest first: its option, and how many lines share that.
    pub(super) lines: Vec<(usize, u16)>,
    /// The options and the positions that were asked about. The graph may hold more.
    pub(super) options: usize,
    pub(super) positions: usize,
}

impl Batch {
    pub fn new<'a>(
        positions: impl IntoIterator<Item = &'a Position, IntoIter: Clone>,
        with_features: bool,
    ) -> Batch {
        let positions = positions.into_iter();
        let (count, boxes) = (positions.clone().count(), positions.clone().map(Position::open_boxes).sum());
        let lists = |lists: usize, rows_each: usize| Lists::with_capacity(lists, lists * rows_each);
        let mut graph = Graph {
            nodes: lists(boxes, 7),
            options: lists(2 * boxes, 3),
            positions: lists(count, 64),
            heard: lists(3 * boxes, 2),
            members: Lists::with_capacity(count, boxes),
            option_ends: lists(2 * boxes, 2),
            node_owners: lists(boxes, 1),
            option_owners: lists(2 * boxes, 1),
        };
        let (mut layout, mut lines) = (Layout::default(), Vec::with_capacity(2 * boxes));
        for position in positions {
            layout.read(position, with_features);
            let options = position.free_lines().map(|line| layout.option(line));
            lines.extend(options.map(|at| (graph.options.len() + at, layout.options[at].lines)));
            graph.push(position, &layout, with_features);
        }
        // Chains and loops alone have no node, and libtorch cannot normalise an empty matrix.
        graph.push_idle([usize::from(graph.nodes.len() == 0), 0, 0]);
        Batch { lines, options: graph.options.len(), positions: count, graph }
    }

    /// In bf16 libtorch builds a kernel for each size of matrix, so this adds idle rows to leave only a few sizes.
    pub(super) fn padded_for(mut self, kind: Kind) -> Batch {
        if kind != Kind::BFloat16 {
            return self;
        }
        let missing = |lists: &Lists| {
            lists.len().next_multiple_of((lists.len().next_power_of_two() / 16).max(16)) - lists.len()
        };
        let graph = &mut self.graph;
        graph.push_idle([&graph.nodes, &graph.options, &graph.positions].map(missing));
        self
    }
}
