//! The margin of every pair of states of the two halves.
//!
//! A pair is a position if both states have the same lines of the cut free. So there is a block for each set of
//! ports, with a row for each such state of the first half, a column for each of the second, and a byte for each pair.

use std::cmp::Reverse;

use bytemuck::{cast_slice, cast_slice_mut};
use dotzero_core::game::Margin;
use dotzero_core::stop::Stopped;
use rustc_hash::FxHashMap;

use super::half::{Half, Pair, StateId};
use super::ports::Ports;
use super::simd::{LANES, Vector};
use crate::memory::{Pages, map_zeroed};

/// The margins of pairs near the root, each under its least image.
pub type TopLayers = FxHashMap<Pair, i8>;

/// A smaller table is not worth pages of its own.
const BYTES_OF_A_LARGE_TABLE: usize = 2 << 20;

pub struct ProductTable {
    /// For each half and state, its row or column in its block.
    places: [Vec<u32>; 2],
    blocks: Vec<Block>,
    /// The blocks that are worked out, in that order, each row by row.
    pub margins: Margins,
    /// How many vectors those take.
    filled: usize,
    /// What sweeps have left of blocks that are too large.
    pub top_layers: TopLayers,
    /// Of the halves when it was made.
    pub fingerprint: u64,
}

#[derive(Default)]
pub struct Block {
    /// Those that are equally far from the end come together, since none of them leads to another.
    pub rows: Vec<StateId>,
    /// Those with the same pairing of their ports come together. Each comes after all that it leads to.
    pub columns: Vec<StateId>,
    /// Where it lies among the table's margins, in vectors.
    pub start: usize,
    is_worked_out: bool,
}

pub enum Margins {
    Small(Vec<Vector>),
    Large {
        pages: Pages,
        /// The bytes that some table has filled.
        touched: usize,
    },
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
            block.rows.sort_by_cached_key(|&id| {
                (halves[0].state(id).height, u64::from_le_bytes(halves[0].pairing(id)))
            });

            // An inner move may pair two ports, and never parts them. With equal counts in a row, branches are foreseen.
            block.columns.sort_by_cached_key(|&id| {
                let pairing = u64::from_le_bytes(halves[1].pairing(id));
                let state = halves[1].state(id);
                (Reverse(pairing.count_ones()), pairing, state.height, state.inner_moves)
            });

            for (places, ids) in places.iter_mut().zip([&block.rows, &block.columns]) {
                for (&id, place) in ids.iter().zip(0..) {
                    places[id as usize] = place;
                }
            }
        }
        let fingerprint = halves[0].fingerprint ^ halves[1].fingerprint.rotate_left(1);
        let margins = Margins::default();
        ProductTable { places, blocks, margins, filled: 0, top_layers: TopLayers::default(), fingerprint }
    }

    /// Whether a `usize` can count its margins, with room to spare. In WebAssembly that has only 32 bits.
    pub fn is_countable(&self) -> bool {
        let margins = |block: &Block| block.rows.len() as u64 * (block.columns.len() + LANES) as u64;
        self.blocks.iter().map(margins).sum::<u64>() <= usize::MAX as u64 / 2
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

    /// Works out a block, after all those with fewer ports. `margins` must have room for it.
    pub fn work_out(
        &mut self,
        ports: Ports,
        work: impl FnOnce(&ProductTable, &mut [Vector]) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        self.blocks[usize::from(ports)].start = self.filled;

        let mut margins = std::mem::take(&mut self.margins);
        if let Margins::Large { touched, .. } = &mut margins {
            *touched = (self.filled * LANES + self.block(ports).bytes()).max(*touched);
        }

        let ending = work(self, margins.vectors_mut());
        self.margins = margins;
        ending?;

        self.blocks[usize::from(ports)].is_worked_out = true;
        self.filled += self.block(ports).bytes() / LANES;
        Ok(())
    }

    /// Gives back the memory of all blocks.
    pub fn forget_blocks(&mut self) {
        (self.margins, self.filled) = Default::default();
        for block in &mut self.blocks {
            block.is_worked_out = false;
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
        let row = &self.margins.vectors()[block.start + row as usize * block.width()..];
        Some(cast_slice::<_, i8>(row)[column as usize].into())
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
        self.is_worked_out
    }
}

impl Default for Margins {
    fn default() -> Margins {
        Margins::Small(Vec::new())
    }
}

impl Margins {
    /// `None` if the system refuses the memory. A page costs nothing until it is touched, so there is room to spare
    /// for a later table, within `memory`.
    pub fn zeroed(bytes: usize, memory: usize) -> Option<Margins> {
        if bytes < BYTES_OF_A_LARGE_TABLE {
            return Some(Margins::Small(vec![Vector::ZERO; bytes / LANES]));
        }
        let roomy = if cfg!(target_family = "wasm") { 0 } else { bytes.saturating_mul(16).min(memory) };
        let pages =
            map_zeroed(bytes.max(roomy).next_multiple_of(LANES)).or_else(|_| map_zeroed(bytes)).ok()?;
        Some(Margins::Large { pages, touched: 0 })
    }

    pub fn bytes(&self) -> usize {
        size_of_val(self.vectors())
    }

    /// What it takes of the memory.
    pub fn bytes_touched(&self) -> usize {
        match self {
            Margins::Small(_) => self.bytes(),
            Margins::Large { touched, .. } => *touched,
        }
    }

    #[inline]
    fn vectors(&self) -> &[Vector] {
        match self {
            Margins::Small(vectors) => vectors,
            Margins::Large { pages, .. } => cast_slice(pages),
        }
    }

    fn vectors_mut(&mut self) -> &mut [Vector] {
        match self {
            Margins::Small(vectors) => vectors,
            Margins::Large { pages, .. } => cast_slice_mut(pages),
        }
    }
}
