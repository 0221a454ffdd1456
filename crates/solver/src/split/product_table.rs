//! The margin of every pair of states of the two halves.
//!
//! A pair is a position if both states have the same lines of the cut free. So there is a block for each set of
//! ports, with a row for each such state of the first half, a column for each of the second, and a byte for each pair.

use std::cmp::Reverse;

use bytemuck::{cast_slice, cast_slice_mut};
use dotzero_core::game::Margin;
use rustc_hash::FxHashMap;
use wide::i8x16;

use super::half::{Half, Pair, StateId};
use super::ports::Ports;
use super::transpose::LANES;
use crate::memory::{Pages, map_zeroed};

/// The margins of pairs near the root, each under its least image.
pub type TopLayers = FxHashMap<Pair, i8>;

/// A smaller block is not worth pages of its own.
const BYTES_OF_A_LARGE_BLOCK: usize = 2 << 20;

pub struct ProductTable {
    /// For each half and state, its row or column in its block.
    places: [Vec<u32>; 2],
    blocks: Vec<Block>,
    /// What sweeps have left of blocks that are too large.
    pub top_layers: TopLayers,
    /// Those of the halves when it was made.
    pub fingerprints: [u64; 2],
}

#[derive(Default)]
pub struct Block {
    /// Those that are equally far from the end come together, since none of them leads to another.
    pub rows: Vec<StateId>,
    /// Those with the same pairing of their ports come together. Each comes after all that it leads to.
    pub columns: Vec<StateId>,
    margins: Option<Margins>,
}

/// Row by row.
pub enum Margins {
    Small(Vec<i8x16>),
    Large(Pages),
}

impl ProductTable {
    /// A table with no block worked out yet.
    pub fn new(halves: &[Half; 2], cut_lines: usize) -> ProductTable {
        let mut blocks: Vec<Block> = (0..1 << cut_lines).map(|_| Block::default()).collect();
        for (state, id) in halves[0].states.iter().zip(0..) {
            blocks[usize::from(state.ports)].rows.push(id);
        }
        for (state, id) in halves[1].states.iter().zip(0..) {
            blocks[usize::from(state.ports)].columns.push(id);
        }

        let mut places = halves.each_ref().map(|half| vec![0; half.states.len()]);
        for block in &mut blocks {
            block.rows.sort_by_key(|&id| halves[0].state(id).height);

            // An inner move may pair two ports, and never parts them.
            block.columns.sort_by_cached_key(|&id| {
                let pairing = u64::from_le_bytes(halves[1].pairing(id));
                (Reverse(pairing.count_ones()), pairing)
            });

            for (places, ids) in places.iter_mut().zip([&block.rows, &block.columns]) {
                for (&id, place) in ids.iter().zip(0..) {
                    places[id as usize] = place;
                }
            }
        }
        let fingerprints = halves.each_ref().map(|half| half.fingerprint);
        ProductTable { places, blocks, top_layers: TopLayers::default(), fingerprints }
    }

    #[inline]
    pub fn block(&self, ports: Ports) -> &Block {
        &self.blocks[usize::from(ports)]
    }

    pub fn all_ports(&self) -> Ports {
        (self.blocks.len() - 1) as Ports
    }

    /// The `wanted` sets of ports, fewest first, each after all its subsets.
    pub fn order(&self, is_wanted: impl Fn(Ports) -> bool) -> Vec<Ports> {
        let mut all: Vec<Ports> = (0..self.blocks.len()).map(|ports| ports as Ports).collect();
        all.sort_by_key(|&ports| (ports.count_ones(), self.block(ports).bytes()));

        let mut order = Vec::new();
        for &wanted in all.iter().filter(|&&ports| is_wanted(ports)) {
            for &subset in &all {
                if subset & !wanted == 0 && !order.contains(&subset) {
                    order.push(subset);
                }
            }
        }
        order
    }

    pub fn set_margins(&mut self, ports: Ports, margins: Margins) {
        self.blocks[usize::from(ports)].margins = Some(margins);
    }

    /// Gives back the memory of all blocks.
    pub fn forget_blocks(&mut self) {
        for block in &mut self.blocks {
            block.margins = None;
        }
    }

    /// Of each half, how many states it had when the table was made.
    pub fn state_counts(&self) -> [usize; 2] {
        self.places.each_ref().map(Vec::len)
    }

    /// The row of a state of half 0, or the column of one of half 1.
    #[inline]
    pub fn place(&self, half: usize, id: StateId) -> u32 {
        self.places[half][id as usize]
    }

    /// `None` if it is not worked out, or a state came later than the table.
    #[inline]
    pub fn margin(&self, ports: Ports, [first, second]: [StateId; 2]) -> Option<Margin> {
        let block = self.block(ports);
        if !block.is_worked_out() {
            return self.top_layers.get(&[first, second]).map(|&margin| margin.into());
        }

        let row = *self.places[0].get(first as usize)?;
        let column = *self.places[1].get(second as usize)?;
        Some(block.row(row)[column as usize].into())
    }
}

impl Block {
    /// Of a row, in vectors.
    #[inline]
    pub fn width(&self) -> usize {
        self.columns.len().div_ceil(LANES)
    }

    pub fn bytes(&self) -> usize {
        self.rows.len() * self.width() * LANES
    }

    pub fn is_worked_out(&self) -> bool {
        self.margins.is_some()
    }

    /// It is empty until the block is worked out.
    #[inline]
    pub fn row(&self, row: u32) -> &[i8] {
        let Some(margins) = &self.margins else { return &[] };
        cast_slice(&margins.vectors()[row as usize * self.width()..][..self.width()])
    }
}

impl Margins {
    /// `None` if the system refuses the memory.
    pub fn zeroed(bytes: usize) -> Option<Margins> {
        if bytes < BYTES_OF_A_LARGE_BLOCK {
            return Some(Margins::Small(vec![i8x16::ZERO; bytes / LANES]));
        }
        map_zeroed(bytes).ok().map(Margins::Large)
    }

    #[inline]
    fn vectors(&self) -> &[i8x16] {
        match self {
            Margins::Small(vectors) => vectors,
            Margins::Large(bytes) => cast_slice(bytes),
        }
    }

    pub fn vectors_mut(&mut self) -> &mut [i8x16] {
        match self {
            Margins::Small(vectors) => vectors,
            Margins::Large(bytes) => cast_slice_mut(bytes),
        }
    }
}
