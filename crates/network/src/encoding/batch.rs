//! Positions as one graph. Cost follows their nodes and options, and boards of any size can mix.

use dotzero_core::game::Position;

use super::features::{BLANK, FeatureWriter};
use super::graph::{InputGraph, OUTSIDE};
use super::sparse::ShortRow;
use super::{Encoding, SparseMatrix};

/// Scales the sum over a position's nodes to about the size of one node.
const POOLING: f32 = 1.0 / 4.0;

/// A number of rows for each of the three things that the network has numbers for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BatchSizes {
    pub node: usize,
    pub option: usize,
    pub position: usize,
}

impl BatchSizes {
    /// The real rows of all these.
    pub fn of_joined(batches: &[&Batch]) -> BatchSizes {
        batches.iter().fold(BatchSizes::default(), |sum, batch| sum.plus(batch.real))
    }

    pub fn plus(self, other: BatchSizes) -> BatchSizes {
        BatchSizes {
            node: self.node + other.node,
            option: self.option + other.option,
            position: self.position + other.position,
        }
    }
}

/// The sparse matrices by which the network adds up rows. A back end may hold them in a form of its own.
pub struct BatchGraph<T> {
    /// `[nodes, node features]`
    pub node_features: T,
    /// `[options, option features]`
    pub option_features: T,
    /// `[positions, position features]`
    pub position_features: T,
    /// `[positions, option features]`: each position's lead.
    pub leads: T,
    /// `[3 nodes, nodes]`: for each node itself, its neighbours across a line, and those across a chain.
    pub messages: T,
    /// `[positions, nodes]`: each position's nodes.
    pub pooling: T,
    /// `[options, nodes]`: the nodes at each option's ends.
    pub option_ends: T,
    /// `[nodes, options]`: the options that end at each node.
    pub node_options: T,
    /// `[nodes, positions]`: the position that each node belongs to.
    pub node_positions: T,
    /// `[options, positions]`: the same for each option.
    pub option_positions: T,
}

impl<T> BatchGraph<T> {
    pub fn each_ref(&self) -> BatchGraph<&T> {
        BatchGraph {
            node_features: &self.node_features,
            option_features: &self.option_features,
            position_features: &self.position_features,
            leads: &self.leads,
            messages: &self.messages,
            pooling: &self.pooling,
            option_ends: &self.option_ends,
            node_options: &self.node_options,
            node_positions: &self.node_positions,
            option_positions: &self.option_positions,
        }
    }

    pub fn map<U>(self, mut f: impl FnMut(T) -> U) -> BatchGraph<U> {
        BatchGraph {
            node_features: f(self.node_features),
            option_features: f(self.option_features),
            position_features: f(self.position_features),
            leads: f(self.leads),
            messages: f(self.messages),
            pooling: f(self.pooling),
            option_ends: f(self.option_ends),
            node_options: f(self.node_options),
            node_positions: f(self.node_positions),
            option_positions: f(self.option_positions),
        }
    }
}

/// A free line of one of a batch's positions.
#[derive(Clone, Copy)]
pub struct LineToOption {
    pub option: u32,
    /// The lines of that option, this one among them.
    pub equals: u16,
}

pub struct Batch {
    pub graph: BatchGraph<SparseMatrix>,
    /// Position by position, the lowest first.
    pub lines: Vec<LineToOption>,
    /// The rows that were asked about. Any more in the graph are padding.
    pub real: BatchSizes,
    encoding: Encoding,
}

impl Batch {
    pub fn new<'a>(
        positions: impl IntoIterator<Item = &'a Position, IntoIter: Clone>,
        encoding: Encoding,
    ) -> Batch {
        let positions = positions.into_iter();
        let boxes = positions.clone().map(Position::open_boxes).sum();
        let mut batch = Batch::with_capacity(positions.clone().count(), boxes, encoding);
        let mut graph = InputGraph::default();
        let mut features = FeatureWriter::default();

        for position in positions {
            graph.read(position, encoding);
            features.push(&mut batch.graph, position, &graph, encoding);
            batch.push_structure(position, &graph);
            batch.real = batch.rows();
        }

        batch.graph.node_options = batch.graph.option_ends.transposed(batch.real.node);
        batch
    }

    fn with_capacity(positions: usize, boxes: usize, encoding: Encoding) -> Batch {
        let matrix =
            |rows: usize, entries_a_row: usize| SparseMatrix::with_capacity(rows, rows * entries_a_row);
        let graph = BatchGraph {
            node_features: matrix(boxes, 15),
            option_features: matrix(2 * boxes, 5),
            position_features: matrix(positions, 96),
            leads: matrix(positions, 1),
            messages: matrix(3 * boxes, 2),
            pooling: SparseMatrix::with_capacity(positions, boxes),
            option_ends: matrix(2 * boxes, 2),
            node_options: matrix(0, 0),
            node_positions: matrix(boxes, 1),
            option_positions: matrix(2 * boxes, 1),
        };
        Batch { graph, lines: Vec::with_capacity(2 * boxes), real: BatchSizes::default(), encoding }
    }

    /// Adds how one more position's nodes, options and lines hang together.
    fn push_structure(&mut self, position: &Position, graph: &InputGraph) {
        let first = self.real;

        let nodes = graph.nodes();
        // Node 0 is the outside.
        let column = |node: u16| first.node as i32 - 1 + i32::from(node);

        self.graph.messages.push_rows(3 * nodes.len(), 5 * nodes.len() + 4, |rows| {
            for (node, index) in nodes.iter().zip(first.node as i32..) {
                rows.begin();
                rows.push([index]);

                for &ShortRow { columns: [a, b, c, d], length } in &node.neighbours {
                    rows.begin();
                    rows.push_first(length, [column(a), column(b), column(c), column(d)]);
                }
            }
        });
        self.graph.option_ends.push_rows(graph.options.len(), 2 * graph.options.len(), |rows| {
            for option in &graph.options {
                rows.begin();
                for end in graph.links[usize::from(option.link)].ends {
                    rows.push_first(end != OUTSIDE, [column(end)]);
                }
            }
        });

        self.graph.pooling.push_row(first.node..first.node + nodes.len());
        self.graph.pooling.weigh_new_entries(POOLING);
        self.graph.node_positions.push_copies(first.position, nodes.len());
        self.graph.option_positions.push_copies(first.position, graph.options.len());

        for line in position.free_lines() {
            let option = graph.option(line);
            self.lines.push(LineToOption {
                option: (first.option + option) as u32,
                equals: graph.options[option].lines,
            });
        }
    }

    /// With any padding.
    pub fn rows(&self) -> BatchSizes {
        BatchSizes {
            node: self.graph.node_features.rows(),
            option: self.graph.option_features.rows(),
            position: self.graph.position_features.rows(),
        }
    }

    /// Adds so many rows that send and get no message.
    pub fn pad(&mut self, BatchSizes { node: nodes, option: options, position: positions }: BatchSizes) {
        let graph = &mut self.graph;

        // They get a feature, since zeros could not be normalised.
        graph.node_features.push_copies(BLANK, nodes);
        graph.option_features.push_copies(BLANK, options);
        graph.position_features.push_copies(BLANK, positions);
        if self.encoding.has_features {
            graph.position_features.weigh_new_entries(1.0);
        }

        graph.leads.push_empty_rows(positions);
        graph.messages.push_empty_rows(3 * nodes);
        graph.pooling.push_empty_rows(positions);
        graph.option_ends.push_empty_rows(options);
        graph.node_options.push_empty_rows(nodes);
        graph.node_positions.push_empty_rows(nodes);
        graph.option_positions.push_empty_rows(options);
    }

    /// Every matrix transposed, which is the way that gradients flow.
    pub fn transposed_graph(&self) -> BatchGraph<SparseMatrix> {
        let rows = self.rows();
        let features = self.encoding.version.counts();
        let graph = &self.graph;

        BatchGraph {
            node_features: graph.node_features.transposed(features.node),
            option_features: graph.option_features.transposed(features.option),
            position_features: graph.position_features.transposed(features.position),
            leads: graph.leads.transposed(features.option),
            messages: graph.messages.transposed(rows.node),
            pooling: graph.pooling.transposed(rows.node),
            // Each of these two is the other's transpose.
            option_ends: graph.node_options.clone(),
            node_options: graph.option_ends.clone(),
            node_positions: graph.node_positions.transposed(rows.position),
            option_positions: graph.option_positions.transposed(rows.position),
        }
    }
}
