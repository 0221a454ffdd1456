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
    /// For each node two lists of nodes: itself, and its neighbours.
    pub near: T,
    /// Lists of the nodes that are heard along chains. A chain's boxes share one, and many nodes have none.
    pub far: T,
    /// For each node, its position and its list in `far`. Those lists are numbered after the positions.
    pub contexts: T,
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
        let Graph { boxes, positions, members, near, far, contexts, line_ends, node_owners, line_owners } =
            self;
        let lists = [boxes, positions, members, near, far, contexts, line_ends, node_owners, line_owners];
        let (sums, numbers) = send(&lists, numbers, device, kind)?;
        let [boxes, positions, members, near, far, contexts, line_ends, node_owners, line_owners] =
            sums.try_into().map_err(|_| TchError::Shape("a list was lost".into()))?;
        Ok((
            Graph { boxes, positions, members, near, far, contexts, line_ends, node_owners, line_owners },
            numbers,
        ))
    }

    /// Every step the other way round, which is the way that gradients flow.
    pub fn transposed(&self) -> Graph<Lists> {
        let (nodes, positions) = (self.boxes.len(), self.positions.len());
        Graph {
            boxes: self.boxes.transposed(BOX_FEATURES),
            positions: self.positions.transposed(POSITION_FEATURES),
            members: self.members.transposed(nodes),
            near: self.near.transposed(nodes),
            far: self.far.transposed(nodes),
            contexts: self.contexts.transposed(positions + self.far.len()),
            line_ends: self.line_ends.transposed(nodes),
            node_owners: self.node_owners.transposed(positions),
            line_owners: self.line_owners.transposed(positions),
        }
    }
}

pub struct Batch {
    pub(super) graph: Graph<Lists>,
    /// The free lines and the positions that were asked about. The graph may hold more.
    pub(super) lines: usize,
    pub(super) positions: usize,
}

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
            near: Lists::with_capacity(2 * nodes, 5 * nodes),
            far: Lists { weights: Vec::with_capacity(4 * nodes), ..Lists::with_capacity(nodes, 4 * nodes) },
            contexts: Lists::with_capacity(nodes, 2 * nodes),
            line_ends: Lists::with_capacity(3 * nodes, 6 * nodes),
            node_owners: Lists::with_capacity(nodes, nodes),
            line_owners: Lists::with_capacity(3 * nodes, 3 * nodes),
        };
        // The outside hears nobody and belongs to an empty position of its own, so it is one learned vector.
        graph.boxes.push([features::OUTSIDE as i32]);
        graph.near.push([OUTSIDE]);
        graph.node_owners.push([0]);
        graph.contexts.push([0]);
        for lists in [&mut graph.positions, &mut graph.members, &mut graph.near, &mut graph.far] {
            lists.push([]);
        }

        let mut builder =
            Builder { graph, positions: count, layout: Layout::default(), far_of_chain: Vec::new() };
        positions.for_each(|position| builder.push(position, with_features));
        let mut graph = builder.graph;
        graph.members.weights = vec![POOLING; graph.members.rows.len()];
        graph.far.weights.resize(graph.far.rows.len(), 1.0);
        Batch { lines: graph.line_ends.len(), positions: count - 1, graph }
    }

    /// Adds idle rows, so that each matrix has one of a few sizes. In bf16 libtorch builds a kernel for each size.
    pub(super) fn padded(mut self) -> Batch {
        let missing = |lists: &Lists| {
            lists.len().next_multiple_of((lists.len().next_power_of_two() / 16).max(16)) - lists.len()
        };
        let Graph { boxes, positions, members, near, far, contexts, line_ends, node_owners, line_owners } =
            &mut self.graph;
        let [nodes, more_positions, far_lists, lines] = [&*boxes, positions, far, line_ends].map(missing);
        let far_rows = contexts.rows.iter_mut().filter(|row| **row >= positions.len() as i32);
        far_rows.for_each(|row| *row += more_positions as i32);
        // A node without a feature could not be normalised.
        boxes.push_copies(features::OUTSIDE as i32, nodes);
        for (lists, count) in [
            (positions, more_positions),
            (members, more_positions),
            (near, 2 * nodes),
            (far, far_lists),
            (contexts, nodes),
            (line_ends, lines),
            (node_owners, nodes),
            (line_owners, lines),
        ] {
            (0..count).for_each(|_| lists.push([]));
        }
        self
    }
}

struct Builder {
    graph: Graph<Lists>,
    /// How many there will be, with the outside's.
    positions: usize,
    /// Of the position that is being added.
    layout: Layout,
    far_of_chain: Vec<Option<i32>>,
}

impl Builder {
    fn push(&mut self, position: &Position, with_features: bool) {
        let Builder { graph, layout, .. } = self;
        let (owner, first) = (graph.positions.len() as i32, graph.boxes.len() as i32);
        layout.read(position, first);
        graph.members.push(first..first + layout.nodes.len() as i32);
        graph.node_owners.push_copies(owner, layout.nodes.len());
        graph.line_owners.push_copies(owner, layout.line_ends.len());
        let Lists { rows, starts, .. } = &mut graph.line_ends;
        starts.extend((0..layout.line_ends.len()).map(|line| (rows.len() + 2 * line) as i32));
        rows.extend_from_slice(layout.line_ends.as_flattened());
        graph.positions.push([]);
        if with_features {
            let census = layout.survey(position);
            graph.positions.rows.extend(census.features(position).map(|row| row as i32));
            self.far_of_chain.clear();
            self.far_of_chain.resize(layout.chain_count(), None);
        }
        for (index, number) in (0..layout.nodes.len()).zip(first..) {
            let node = self.layout.nodes[index];
            self.graph.boxes.push([features::sides(node.degree, node.outer.into()) as i32]);
            self.graph.near.push([number]);
            self.graph.near.push(node.neighbours());
            self.graph.contexts.push([owner]);
            if with_features {
                self.push_structure(index, number);
            }
        }
    }

    /// Adds to the last node what it is told about chains and regions, and whom it hears along chains.
    fn push_structure(&mut self, index: usize, number: i32) {
        let (layout, far) = (&self.layout, &mut self.graph.far);
        let (node, next_list) = (&layout.nodes[index], (self.positions + far.len()) as i32);
        let (mut feature, mut list) = (features::junction(node.safe.into()), None);
        for (at, chain, boxes) in layout.chains(node) {
            let ends = chain.ends.iter().filter_map(|&end| layout.end_node(end));
            if node.degree == 2 {
                feature = features::chain(chain);
                list = Some(*self.far_of_chain[at].get_or_insert_with(|| {
                    far.push(ends);
                    next_list
                }));
                break;
            }
            if list.replace(next_list).is_none() {
                far.push([]);
            }
            if boxes.len() > 1 {
                // The mean of its boxes, since picking one would break the symmetry.
                far.weights.resize(far.rows.len(), 1.0);
                far.weights.resize(far.rows.len() + boxes.len(), 1.0 / boxes.len() as f32);
            }
            far.rows.extend(boxes);
            far.rows.push(ends.sum::<i32>() - number);
        }
        self.graph.contexts.rows.extend(list);
        let [size, spare] = features::region(layout.region(index));
        self.graph.boxes.rows.extend([feature, size, spare].map(|row| row as i32));
    }
}
