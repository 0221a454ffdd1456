//! How a position's open boxes hang together: their neighbours, chains and regions.

use std::ops::Range;

use super::features::{Census, Region};
use crate::game::{Chain, End, Position};

/// The node of a batch that stands for the outside.
pub const OUTSIDE: i32 = 0;
const UNSEEN: usize = usize::MAX;

/// An open box.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub degree: usize,
    /// What lies across each free side.
    across: [i32; 4],
    /// The line on each free side.
    sides: [u16; 4],
    /// The free sides that are on the edge, and those that are safe.
    pub outer: u8,
    pub safe: u8,
}

impl Node {
    pub fn neighbours(&self) -> impl Iterator<Item = i32> {
        self.across.into_iter().take(self.degree)
    }
}

/// One position at a time. It is used again for the next, to save allocations.
#[derive(Default)]
pub struct Layout {
    /// The batch's number for the first of `nodes`.
    first: i32,
    pub nodes: Vec<Node>,
    /// The two nodes beside each free line, lowest line first.
    pub line_ends: Vec<[i32; 2]>,
    /// By box.
    numbers: Vec<i32>,
    /// By line, for lines that touch a box in a chain.
    chain_of: Vec<usize>,
    /// Each with where its boxes are in `chain_nodes`.
    chains: Vec<(Chain, Range<usize>)>,
    chain_nodes: Vec<i32>,
    /// By node: another node of its region, or itself for the one that keeps the region's counts.
    leaders: Vec<usize>,
    regions: Vec<Region>,
}

impl Layout {
    /// Numbers the open boxes from `first` on.
    pub fn read(&mut self, position: &Position, first: i32) {
        let (board, mut next) = (position.board(), first);
        self.first = first;
        self.numbers.clear();
        self.numbers.extend(board.cells().map(|cell| {
            let number = next;
            next += i32::from(position.degree(cell) > 0);
            number
        }));
        self.nodes.clear();
        self.nodes.resize((next - first) as usize, Node::default());
        self.line_ends.clear();
        position.free_lines().for_each(|line| {
            let [a, b] =
                board.beside(line).map(|cell| cell.map_or(OUTSIDE, |cell| self.numbers[cell.index()]));
            for (from, to) in [(a, b), (b, a)] {
                if let Some(node) = self.nodes.get_mut((from - first) as usize) {
                    (node.across[node.degree % 4], node.sides[node.degree % 4]) = (to, line.0);
                    node.degree += 1;
                    node.outer += u8::from(to == OUTSIDE);
                }
            }
            self.line_ends.push([a, b]);
        });
    }

    /// Finds the chains and regions of the position that was read.
    pub fn survey(&mut self, position: &Position) -> Census {
        let mut census = Census::default();
        self.chains.clear();
        self.chain_nodes.clear();
        self.chain_of.clear();
        self.chain_of.resize(position.board().line_count(), UNSEEN);
        let mut at = 0;
        position.free_lines().for_each(|line| {
            let [a, b] = self.line_ends[at].map(|node| (node - self.first) as usize);
            let [of_a, of_b] = [a, b].map(|node| self.nodes.get(node).map_or(4, |node| node.degree));
            let is_safe = of_a.min(of_b) > 2;
            census.safe_lines += usize::from(is_safe);
            self.nodes[a].safe += u8::from(is_safe);
            self.nodes.get_mut(b).into_iter().for_each(|node| node.safe += u8::from(is_safe));
            if (of_a == 2 || of_b == 2) && self.chain_of[line.index()] == UNSEEN {
                let (number, first) = (self.chains.len(), self.chain_nodes.len());
                self.chain_of[line.index()] = number;
                let chain = position.chain(line, |cell, side| {
                    self.chain_of[side.index()] = number;
                    self.chain_nodes.push(self.numbers[cell.index()]);
                });
                census.add(&chain);
                self.chains.push((chain, first..self.chain_nodes.len()));
            }
            at += 1;
        });
        self.find_regions();
        census
    }

    fn find_regions(&mut self) {
        self.leaders.clear();
        self.leaders.extend(0..self.nodes.len());
        let leaders = &mut self.leaders;
        for &[a, b] in self.line_ends.iter().filter(|ends| ends[1] != OUTSIDE) {
            let [a, b] = [a, b].map(|node| {
                let mut at = (node - self.first) as usize;
                while leaders[at] != at {
                    at = leaders[at];
                }
                at
            });
            leaders[a.max(b)] = a.min(b);
        }
        self.regions.clear();
        self.regions.resize(self.nodes.len(), Region::default());
        for (at, node) in self.nodes.iter().enumerate() {
            // Leaders come before their followers, so this one's is final.
            leaders[at] = leaders[leaders[at]];
            let region = &mut self.regions[leaders[at]];
            region.boxes += 1;
            // An inner line is met from both of its boxes, and an outer one just once.
            region.half_lines += node.degree + usize::from(node.outer);
        }
    }

    /// The region of the node at this index of `nodes`.
    pub fn region(&self, index: usize) -> Region {
        self.regions[self.leaders[index]]
    }

    pub fn chain_count(&self) -> usize {
        self.chains.len()
    }

    /// The chains that a node lies in or ends, once for each side, with their numbers and their boxes.
    pub fn chains(&self, node: &Node) -> impl Iterator<Item = (usize, &Chain, &[i32])> {
        let numbers = node.sides[..node.degree].iter().map(|&line| self.chain_of[usize::from(line)]);
        numbers.filter_map(|at| {
            self.chains.get(at).map(|(chain, nodes)| (at, chain, &self.chain_nodes[nodes.clone()]))
        })
    }

    pub fn end_node(&self, end: End) -> Option<i32> {
        match end {
            End::Outside => Some(OUTSIDE),
            End::Junction(cell) | End::Offered(cell) => Some(self.numbers[cell.index()]),
            End::Loop => None,
        }
    }
}
