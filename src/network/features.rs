//! What the network is told about boxes and positions. Each feature is a row of an embedding table.
//!
//! Saved models depend on these numbers. A change needs a new [`VERSION`], with this one kept beside it.

use crate::game::{Chain, End, Position};

pub const VERSION: u32 = 1;

/// The sizes of the groups of box features: the outside, sides, chain, region's size, region's spare lines.
const BOX_GROUPS: [usize; 5] = [1, 25, 8 * 12 + 5, COUNTS, COUNTS];
pub const BOX_FEATURES: usize = STARTS[BOX_GROUPS.len()];
/// Seven counts, each with its parity, and the long chain rule for each number of safe lines.
pub const POSITION_FEATURES: usize = 7 * (COUNTS + 2) + 2 * COUNTS;
/// The feature of the one node that stands for the outside.
pub const OUTSIDE: usize = 0;

/// Counts are told apart up to 11, and more and more coarsely from there.
const COUNTS: usize = 24;

fn count(number: usize) -> usize {
    const COARSE: [u16; 12] = [12, 14, 17, 20, 24, 28, 33, 38, 44, 51, 68, 118];
    number.min(11) + COARSE.iter().map(|&from| u16::from(from <= number as u16)).sum::<u16>() as usize
}

/// The first row of each group.
const STARTS: [usize; 6] = {
    let [a, b, c, d, e] = BOX_GROUPS;
    [0, a, a + b, a + b + c, a + b + c + d, a + b + c + d + e]
};

/// A box's free sides, and how many of them are on the edge. Only the rules are needed for this one.
pub fn sides(free: usize, outer: usize) -> usize {
    STARTS[1] + 5 * free + outer
}

/// For a box in a chain: its length and how it ends.
pub fn chain(chain: &Chain) -> usize {
    let kind = match chain.ends {
        [End::Loop, _] | [_, End::Loop] => 0,
        [End::Outside, End::Outside] => 1,
        [End::Junction(a), End::Junction(b)] => 2 + usize::from(a == b),
        [End::Offered(_), End::Offered(_)] => 4,
        [End::Outside, End::Junction(_)] | [End::Junction(_), End::Outside] => 5,
        [End::Outside, End::Offered(_)] | [End::Offered(_), End::Outside] => 6,
        [End::Junction(_), End::Offered(_)] | [End::Offered(_), End::Junction(_)] => 7,
    };
    STARTS[2] + 12 * kind + chain.boxes.min(12) - 1
}

/// For any other box: how many of its sides are safe.
pub fn junction(safe_sides: usize) -> usize {
    STARTS[2] + 8 * 12 + safe_sides
}

/// Open boxes that are joined by free lines.
#[derive(Clone, Copy, Default)]
pub struct Region {
    pub boxes: usize,
    pub half_lines: usize,
}

pub fn region(region: Region) -> [usize; 2] {
    // A run that is open at both ends has one line fewer than boxes.
    [STARTS[3] + count(region.boxes), STARTS[4] + count(region.half_lines / 2 + 1 - region.boxes)]
}

#[derive(Default)]
pub struct Census {
    pub safe_lines: usize,
    short_chains: usize,
    long_chains: usize,
    loops: usize,
}

impl Census {
    pub fn add(&mut self, chain: &Chain) {
        match chain.is_long() {
            _ if chain.is_loop() => self.loops += 1,
            true => self.long_chains += 1,
            false => self.short_chains += 1,
        }
    }

    /// The features of the whole position. Parities decide this game, and a network is poor at finding them.
    pub fn features(&self, position: &Position) -> impl Iterator<Item = usize> + use<> {
        let (lines, boxes) = (position.free_count(), position.open_boxes());
        let spare = lines.abs_diff(boxes);
        let counts = [lines, boxes, spare, self.safe_lines, self.short_chains, self.long_chains, self.loops];
        let long_chain_rule = 7 * (COUNTS + 2) + 2 * count(self.safe_lines) + (spare + self.long_chains) % 2;
        let both = |(at, number): (usize, usize)| {
            [count(number), COUNTS + number % 2].map(|row| at * (COUNTS + 2) + row)
        };
        counts.into_iter().enumerate().flat_map(both).chain([long_chain_rule])
    }
}
