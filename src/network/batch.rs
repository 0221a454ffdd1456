//! Positions as one graph. Its nodes are the outside and then every open box, so cost follows the
//! open boxes and boards of any size can mix.

use std::ops::Range;

use tch::{Device, Kind, TchError, Tensor};

use super::features::{self, Census, Region};
use crate::game::{Cell, Chain, End, Position};

const OUTSIDE: i32 = 0;

/// Lists of rows of a table, end to end. The network sums the rows of each list.
#[derive(Default)]
struct Bags {
    rows: Vec<i32>,
    starts: Vec<i32>,
}

impl Bags {
    fn push(&mut self, rows: impl IntoIterator<Item = i32>) {
        self.starts.push(self.rows.len() as i32);
        self.rows.extend(rows);
    }
}

pub struct Batch {
    with_features: bool,
    /// For each node, its features.
    boxes: Bags,
    /// For each position, its features.
    positions: Bags,
    /// For each position, its nodes.
    members: Bags,
    /// For each node three lists of nodes: itself, its neighbours, and those it hears along chains.
    messages: Bags,
    message_weights: Vec<f32>,
    /// For each node, and for each free line, the position that it belongs to.
    node_owners: Vec<i32>,
    line_owners: Vec<i32>,
    /// For each free line, the nodes on either side.
    line_ends: Bags,
    /// Whatever else must reach the device with the batch.
    pub(super) targets: Vec<f32>,
    layout: Layout,
}

/// How the position that is being added hangs together. Kept to save allocations.
#[derive(Default)]
struct Layout {
    /// By box.
    nodes: Vec<i32>,
    region_of: Vec<usize>,
    regions: Vec<Region>,
    /// By line.
    chain_of: Vec<usize>,
    /// Each with where its boxes are in `chain_nodes`.
    chains: Vec<(Chain, Range<usize>)>,
    chain_nodes: Vec<i32>,
}

const UNSEEN: usize = usize::MAX;

impl Layout {
    fn node(&self, cell: Option<Cell>) -> i32 {
        cell.map_or(OUTSIDE, |cell| self.nodes[cell.index()])
    }

    fn end_node(&self, end: End) -> Option<i32> {
        match end {
            End::Outside => Some(OUTSIDE),
            End::Junction(cell) | End::Offered(cell) => Some(self.node(Some(cell))),
            End::Loop => None,
        }
    }

    fn find_chains(&mut self, position: &Position) -> Census {
        let mut census = Census::default();
        self.chains.clear();
        self.chain_nodes.clear();
        self.chain_of.clear();
        self.chain_of.resize(position.board().line_count(), UNSEEN);
        for line in position.free_lines() {
            if self.chain_of[line.index()] == UNSEEN {
                let (number, first) = (self.chains.len(), self.chain_nodes.len());
                self.chain_of[line.index()] = number;
                let chain = position.chain(line, |cell, side| {
                    self.chain_of[side.index()] = number;
                    self.chain_nodes.push(self.nodes[cell.index()]);
                });
                census.add(&chain);
                self.chains.push((chain, first..self.chain_nodes.len()));
            }
        }
        census
    }

    fn find_regions(&mut self, position: &Position) {
        let (board, mut stack) = (position.board(), Vec::with_capacity(64));
        self.regions.clear();
        self.region_of.clear();
        self.region_of.resize(board.box_count(), UNSEEN);
        for start in board.cells().filter(|&cell| position.degree(cell) > 0) {
            let (mut boxes, mut line_ends) = (0, 0);
            stack.push(start);
            while let Some(cell) = stack.pop() {
                if self.region_of[cell.index()] == UNSEEN {
                    self.region_of[cell.index()] = self.regions.len();
                    boxes += 1;
                    for across in position.free_sides(cell).map(|line| board.across(line, cell)) {
                        // An inner line is met from both of its boxes, and an outer one just once.
                        line_ends += if across.is_some() { 1 } else { 2 };
                        stack.extend(across.filter(|next| self.region_of[next.index()] == UNSEEN));
                    }
                }
            }
            self.regions.extend((boxes > 0).then_some(Region { boxes, lines: line_ends / 2 }));
        }
    }
}

impl Batch {
    pub fn new<'a>(positions: impl IntoIterator<Item = &'a Position>, with_features: bool) -> Batch {
        let mut batch = Batch {
            with_features,
            boxes: Bags::default(),
            positions: Bags::default(),
            members: Bags::default(),
            messages: Bags::default(),
            message_weights: vec![1.0],
            node_owners: Vec::new(),
            line_owners: Vec::new(),
            line_ends: Bags::default(),
            targets: Vec::new(),
            layout: Layout::default(),
        };
        // The outside hears nobody and belongs to an empty position of its own, so it is one learned vector.
        batch.boxes.push([features::OUTSIDE as i32]);
        batch.messages.push([OUTSIDE]);
        batch.node_owners.push(0);
        for bags in [&mut batch.positions, &mut batch.members] {
            bags.push([]);
        }
        (0..2).for_each(|_| batch.messages.push([]));
        positions.into_iter().for_each(|position| batch.push(position));
        batch
    }

    fn push(&mut self, position: &Position) {
        let (board, owner) = (position.board(), self.members.starts.len() as i32);
        let first = self.node_owners.len() as i32;
        self.layout.nodes.clear();
        for cell in board.cells() {
            self.layout.nodes.push(self.node_owners.len() as i32);
            self.node_owners.extend((position.degree(cell) > 0).then_some(owner));
        }
        self.members.push(first..self.node_owners.len() as i32);
        self.positions.push([]);
        if self.with_features {
            self.layout.find_regions(position);
            let census = self.layout.find_chains(position);
            self.positions.rows.extend(census.features(position).map(|row| row as i32));
        }
        for cell in board.cells().filter(|&cell| position.degree(cell) > 0) {
            self.boxes.push([features::sides(position, cell) as i32]);
            self.messages.push([self.layout.node(Some(cell))]);
            self.messages
                .push(position.free_sides(cell).map(|line| self.layout.node(board.across(line, cell))));
            self.messages.push([]);
            self.message_weights.resize(self.messages.rows.len(), 1.0);
            if self.with_features {
                self.push_structure(position, cell);
            }
        }
        for line in position.free_lines() {
            self.line_ends.push(board.beside(line).map(|cell| self.layout.node(cell)));
            self.line_owners.push(owner);
        }
    }

    /// Adds to the last node what it is told about chains and regions, and whom it hears along chains.
    fn push_structure(&mut self, position: &Position, cell: Cell) {
        let layout = &self.layout;
        let mut hear = |node: i32, weight: f32| {
            self.messages.rows.push(node);
            self.message_weights.push(weight);
        };
        let mut chains = position.free_sides(cell).map(|line| &layout.chains[layout.chain_of[line.index()]]);
        let feature = if let (2, Some((chain, _))) = (position.degree(cell), chains.clone().next()) {
            chain.ends.iter().filter_map(|&end| layout.end_node(end)).for_each(|node| hear(node, 1.0));
            features::chain(chain)
        } else {
            for (chain, nodes) in chains.by_ref().filter(|(chain, _)| chain.boxes > 0) {
                // The mean of its boxes, since picking one would break the symmetry.
                layout.chain_nodes[nodes.clone()]
                    .iter()
                    .for_each(|&node| hear(node, 1.0 / chain.boxes as f32));
                let [a, b] = chain.ends.map(|end| layout.end_node(end).unwrap_or(OUTSIDE));
                hear(a + b - layout.node(Some(cell)), 1.0);
            }
            features::junction(position.free_sides(cell).filter(|&line| position.is_safe(line)).count())
        };
        let [size, spare] = features::region(layout.regions[layout.region_of[cell.index()]]);
        self.boxes.rows.extend([feature, size, spare].map(|row| row as i32));
    }

    /// Sends everything to the device as one tensor, and cuts that up there.
    pub(super) fn to_device(&self, device: Device, kind: Kind) -> Result<Inputs, TchError> {
        let bags = [&self.boxes, &self.positions, &self.members, &self.messages, &self.line_ends];
        let lists = bags
            .iter()
            .flat_map(|bags| [&bags.rows, &bags.starts])
            .chain([&self.node_owners, &self.line_owners]);
        let lists: Vec<&[i32]> = lists.map(Vec::as_slice).collect();
        let floats = [&self.message_weights, &self.targets];
        let mut words = lists.concat();
        floats.iter().for_each(|floats| words.extend(floats.iter().map(|x| x.to_bits() as i32)));
        let mut all = Tensor::f_from_slice(&words)?;
        if device.is_cuda() {
            // From pinned memory the copy does not make this thread wait.
            all = all.f_pin_memory(device)?;
        }
        let all = all.f_to_device_(device, Kind::Int, device.is_cuda(), false)?;
        let mut lengths = lists.iter().map(|list| list.len()).chain(floats.map(Vec::len));
        let mut start = 0;
        let mut next = || {
            let length = lengths.next().unwrap_or(0) as i64;
            start += length;
            all.f_narrow(0, start - length, length)
        };
        let mut bags = || Ok::<_, TchError>(Sums { rows: next()?, starts: next()? });
        Ok(Inputs {
            boxes: bags()?,
            positions: bags()?,
            members: bags()?,
            messages: bags()?,
            line_ends: bags()?,
            node_owners: next()?,
            line_owners: next()?,
            message_weights: next()?.f_view_dtype(Kind::Float)?.f_to_kind(kind)?,
            targets: next()?.f_view_dtype(Kind::Float)?,
        })
    }
}

/// [`Bags`] on the device.
pub(super) struct Sums {
    rows: Tensor,
    starts: Tensor,
}

impl Sums {
    /// `[rows, width]` to `[bags, width]`.
    pub fn of(&self, table: &Tensor, weights: Option<&Tensor>) -> Result<Tensor, TchError> {
        Ok(Tensor::f_embedding_bag(table, &self.rows, &self.starts, false, 0, false, weights, false)?.0)
    }
}

/// A [`Batch`] on the device. Position 0 is the outside's.
pub(super) struct Inputs {
    pub boxes: Sums,
    pub positions: Sums,
    pub members: Sums,
    pub messages: Sums,
    pub line_ends: Sums,
    pub node_owners: Tensor,
    pub line_owners: Tensor,
    pub message_weights: Tensor,
    pub targets: Tensor,
}
