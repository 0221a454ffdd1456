//! Positions as one graph. Its nodes are the outside and then every open box, so cost follows the
//! open boxes and boards of any size can mix.

use tch::{Device, Kind, TchError, Tensor};

use super::features::{self, BOX_FEATURES, POSITION_FEATURES};
use super::layout::{Layout, OUTSIDE};
use super::sums::{Lists, Sums, send};
use crate::game::Position;

/// Scales the sum over a position's boxes to about the size of one box.
const POOLING: f32 = 1.0 / 8.0;

/// Which rows the network adds up, step by step. Position 0 is the outside's.
pub(super) struct Graph<T> {
    /// For each node, its features.
    pub boxes: T,
    /// For each position, its features.
    pub positions: T,
    /// For each position, its nodes.
    pub members: T,
    /// For each node three lists of nodes: itself, its neighbours, and those it hears along chains.
    pub messages: T,
    /// For each free line, the nodes on either side.
    pub line_ends: T,
    /// For each node, and for each free line, the position that it belongs to.
    pub node_owners: T,
    pub line_owners: T,
}

impl Graph<Lists> {
    /// Sends it to a device, along with other `numbers`.
    pub fn to_device(
        &self,
        numbers: &[f32],
        device: Device,
        kind: Kind,
    ) -> Result<(Graph<Sums>, Tensor), TchError> {
        let Graph { boxes, positions, members, messages, line_ends, node_owners, line_owners } = self;
        let lists = [boxes, positions, members, messages, line_ends, node_owners, line_owners];
        let (sums, numbers) = send(&lists, numbers, device, kind)?;
        let [boxes, positions, members, messages, line_ends, node_owners, line_owners] =
            sums.try_into().map_err(|_| TchError::Shape("a list was lost".into()))?;
        Ok((Graph { boxes, positions, members, messages, line_ends, node_owners, line_owners }, numbers))
    }

    /// Every step the other way round, which is the way that gradients flow.
    pub fn transposed(&self) -> Graph<Lists> {
        let (nodes, positions) = (self.boxes.len(), self.positions.len());
        Graph {
            boxes: self.boxes.transposed(BOX_FEATURES),
            positions: self.positions.transposed(POSITION_FEATURES),
            members: self.members.transposed(nodes),
            messages: self.messages.transposed(nodes),
            line_ends: self.line_ends.transposed(nodes),
            node_owners: self.node_owners.transposed(positions),
            line_owners: self.line_owners.transposed(positions),
        }
    }
}

pub struct Batch(pub(super) Graph<Lists>);

impl Batch {
    pub fn new<'a>(
        positions: impl IntoIterator<Item = &'a Position, IntoIter: Clone>,
        with_features: bool,
    ) -> Batch {
        let positions = positions.into_iter();
        let (count, nodes) =
            (1 + positions.clone().count(), 1 + positions.clone().map(Position::open_boxes).sum::<usize>());
        let mut graph = Graph {
            boxes: Lists::with_capacity(nodes, 4 * nodes),
            positions: Lists::with_capacity(count, 16 * count),
            members: Lists::with_capacity(count, nodes),
            messages: Lists {
                weights: Vec::with_capacity(8 * nodes),
                ..Lists::with_capacity(3 * nodes, 8 * nodes)
            },
            line_ends: Lists::with_capacity(3 * nodes, 6 * nodes),
            node_owners: Lists::with_capacity(nodes, nodes),
            line_owners: Lists::with_capacity(3 * nodes, 3 * nodes),
        };
        // The outside hears nobody and belongs to an empty position of its own, so it is one learned vector.
        graph.boxes.push([features::OUTSIDE as i32]);
        graph.messages.push([OUTSIDE]);
        graph.node_owners.push([0]);
        for lists in [&mut graph.positions, &mut graph.members] {
            lists.push([]);
        }
        (0..2).for_each(|_| graph.messages.push([]));

        let (mut batch, mut layout) = (Batch(graph), Layout::default());
        positions.for_each(|position| batch.push(position, &mut layout, with_features));
        let Graph { members, messages, .. } = &mut batch.0;
        members.weights = vec![POOLING; members.rows.len()];
        messages.weights.resize(messages.rows.len(), 1.0);
        batch
    }

    fn push(&mut self, position: &Position, layout: &mut Layout, with_features: bool) {
        let (owner, first) = (self.0.positions.len() as i32, self.0.boxes.len() as i32);
        layout.read(position, first);
        self.0.members.push(first..first + layout.nodes.len() as i32);
        self.0.node_owners.push_copies(owner, layout.nodes.len());
        self.0.line_owners.push_copies(owner, layout.line_ends.len());
        let Lists { rows, starts, .. } = &mut self.0.line_ends;
        starts.extend((0..layout.line_ends.len()).map(|line| (rows.len() + 2 * line) as i32));
        rows.extend_from_slice(layout.line_ends.as_flattened());
        self.0.positions.push([]);
        if with_features {
            let census = layout.survey(position);
            self.0.positions.rows.extend(census.features(position).map(|row| row as i32));
        }
        for (index, node) in layout.nodes.iter().enumerate() {
            self.0.boxes.push([features::sides(node.degree, node.outer.into()) as i32]);
            self.0.messages.push([first + index as i32]);
            self.0.messages.push(node.neighbours());
            self.0.messages.push([]);
            if with_features {
                self.push_structure(layout, index, first + index as i32);
            }
        }
    }

    /// Adds to the last node what it is told about chains and regions, and whom it hears along chains.
    fn push_structure(&mut self, layout: &Layout, index: usize, number: i32) {
        let (node, Lists { rows, weights, .. }) = (&layout.nodes[index], &mut self.0.messages);
        let mut feature = features::junction(node.safe.into());
        for (chain, boxes) in layout.chains(node) {
            let ends = chain.ends.map(|end| layout.end_node(end));
            if node.degree == 2 {
                rows.extend(ends.into_iter().flatten());
                feature = features::chain(chain);
                break;
            }
            if boxes.len() > 1 {
                // The mean of its boxes, since picking one would break the symmetry.
                weights.resize(rows.len(), 1.0);
                weights.resize(rows.len() + boxes.len(), 1.0 / boxes.len() as f32);
            }
            rows.extend(boxes);
            rows.push(ends.into_iter().flatten().sum::<i32>() - number);
        }
        let [size, spare] = features::region(layout.region(index));
        self.0.boxes.rows.extend([feature, size, spare].map(|row| row as i32));
    }
}
