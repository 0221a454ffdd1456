//! Nimstring: the game on the same board in which only control counts. Whoever takes the last box must move again,
//! cannot, and loses.
//!
//! It is an impartial game, so by the theory of Sprague and Grundy each region has a nimber, and a position's is the
//! xor of its regions'. See Berlekamp, "The Dots and Boxes Game", chapter 6.

use std::fmt;

use bytesize::ByteSize;
use dotzero_core::game::{LineSet, Position};
use dotzero_core::stop::ShouldStop;
use rustc_hash::FxHashMap;
use serde::{Serialize, Serializer};

use crate::compact_graph::CompactGraph;
use crate::compile::{Excess, compile, take_offer};
use crate::key::Key;

const GRAPHS_BETWEEN_CHECKS: usize = 256;
/// With the room that a hash map leaves, and the copy that it makes as it grows.
const BYTES_A_GRAPH: usize = 4 * size_of::<(Key, u8)>();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NimValue {
    /// The mover wins unless it is 0.
    Nimber(u8),
    /// The mover may take what is on offer or double-deal, and so wins whatever the rest is worth.
    Loony,
}

impl NimValue {
    pub fn mover_wins(self) -> bool {
        self != NimValue::Nimber(0)
    }
}

impl fmt::Display for NimValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            NimValue::Nimber(nimber) => write!(f, "*{nimber}"),
            NimValue::Loony => f.write_str("loony"),
        }
    }
}

impl Serialize for NimValue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            NimValue::Nimber(nimber) => serializer.serialize_u8(*nimber),
            NimValue::Loony => serializer.collect_str(self),
        }
    }
}

/// Why a value is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutOfReach {
    /// Of one region.
    TooLarge(Excess),
    OutOfMemory,
    Stopped,
}

/// The parts of a position that share no open box, each as a position with no other free line.
pub fn regions(position: &Position) -> Vec<Position> {
    let board = position.board();
    let mut seen = LineSet::default();
    let mut regions = Vec::new();

    for first in position.free_lines() {
        let mut region = LineSet::default();
        let mut reached = vec![first];

        while let Some(line) = reached.pop() {
            if !seen.contains(line) {
                seen.insert(line);
                region.insert(line);
                reached.extend(
                    board.beside(line).into_iter().flatten().flat_map(|cell| position.free_sides(cell)),
                );
            }
        }
        if !region.is_empty() {
            regions.push(Position::unscored(board, region));
        }
    }
    regions
}

/// Works out values, and remembers those of all the shapes that it meets.
///
/// ```
/// use bytesize::ByteSize;
/// use dotzero_solver::nimstring::{NimValue, Nimstring};
/// use dotzero_core::stop::NEVER;
///
/// let mut nimstring = Nimstring::new(ByteSize::mib(16));
/// assert_eq!(nimstring.value(&"2x2-icelandic".parse()?, NEVER), Ok(NimValue::Nimber(2)));
/// # anyhow::Ok(())
/// ```
pub struct Nimstring {
    nimbers: FxHashMap<Key, u8>,
    most_graphs: usize,
}

impl Nimstring {
    pub fn new(memory: ByteSize) -> Nimstring {
        Nimstring { nimbers: FxHashMap::default(), most_graphs: memory.as_u64() as usize / BYTES_A_GRAPH }
    }

    /// Each region may be as large as the solver takes.
    pub fn value(&mut self, position: &Position, stop: &dyn ShouldStop) -> Result<NimValue, OutOfReach> {
        let offers: Vec<_> = regions(position).iter().map(take_offer).collect();
        if offers.iter().flatten().any(|(sacrifice, _)| sacrifice.declinable > 0) {
            return Ok(NimValue::Loony);
        }

        // Boxes that cannot be declined make no difference: their taker moves again.
        let mut nimber = 0;
        for offer in offers {
            let (_, quiet) = offer.map_err(OutOfReach::TooLarge)?;
            nimber ^= self.sum(compile(&quiet), stop)?;
        }
        Ok(NimValue::Nimber(nimber))
    }

    fn sum(&mut self, mut graph: CompactGraph, stop: &dyn ShouldStop) -> Result<u8, OutOfReach> {
        graph.shorten_long_links();

        let mut nimber = 0;
        while let Some(component) = graph.split_off_component() {
            nimber ^= self.nimber(&component, stop)?;
        }
        Ok(nimber)
    }

    /// The least number that no move leads to. Opening a long chain or a loop is loony, and loses.
    fn nimber(&mut self, graph: &CompactGraph, stop: &dyn ShouldStop) -> Result<u8, OutOfReach> {
        let key = Key::of(graph, 0);
        if let Some(&nimber) = self.nimbers.get(&key) {
            return Ok(nimber);
        }
        if self.nimbers.len() >= self.most_graphs {
            return Err(OutOfReach::OutOfMemory);
        }
        if self.nimbers.len().is_multiple_of(GRAPHS_BETWEEN_CHECKS) && stop.should_stop() {
            return Err(OutOfReach::Stopped);
        }

        let mut reachable = 0u128;
        for (index, _) in graph.links().iter().enumerate().filter(|(_, link)| !link.is_long()) {
            let mut rest = graph.clone();
            rest.open(index);
            reachable |= 1 << self.sum(rest, stop)?;
        }

        let nimber = reachable.trailing_ones() as u8;
        self.nimbers.insert(key, nimber);
        Ok(nimber)
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::game::{Board, Line};
    use dotzero_core::stop::NEVER;
    use dotzero_core::testing::{board, position};

    use super::*;

    fn nimstring() -> Nimstring {
        Nimstring::new(ByteSize::mib(64))
    }

    /// Whether the mover wins each position of a board, beside a heap of Nim of each size. It knows only the rules.
    fn winners(board: Board) -> Vec<[bool; 8]> {
        let mut wins: Vec<[bool; 8]> = Vec::new();

        for free in 0..1usize << board.line_count() {
            let position = Position::unscored(board, LineSet::from_bytes(&free.to_le_bytes()));
            let mut by_heap = [false; 8];

            for heap in 0..by_heap.len() {
                let line_wins =
                    |line: Line| wins[free ^ 1 << line.index()][heap] == (position.gain(line) > 0);
                by_heap[heap] = by_heap[..heap].contains(&false) || position.free_lines().any(line_wins);
            }
            wins.push(by_heap);
        }
        wins
    }

    #[test]
    fn a_nimber_is_the_one_heap_beside_which_the_mover_loses() {
        let mut nimstring = nimstring();

        for board in ["3x2", "5x1"].map(board) {
            for (free, wins) in winners(board).into_iter().enumerate() {
                let position = Position::unscored(board, LineSet::from_bytes(&free.to_le_bytes()));
                let expected = match wins.iter().position(|&wins| !wins) {
                    Some(heap) => NimValue::Nimber(heap as u8),
                    None => NimValue::Loony,
                };
                assert_eq!(nimstring.value(&position, NEVER), Ok(expected), "{position:?}");
            }
        }
    }

    /// The position and its values are as the repository amdw/dotsandboxes gives them.
    #[test]
    fn the_example_on_page_50_of_the_book_has_its_values() {
        let position = position("5x4:0,5,1,12,13,14,9,16,22,23,24,25,26,34,30,41");
        let mut nimstring = nimstring();
        let mut value = |position: &Position| nimstring.value(position, NEVER).unwrap().to_string();

        assert_eq!(Vec::from_iter(regions(&position).iter().map(&mut value)), ["*1", "*4", "*2"]);
        assert_eq!(value(&position), "*7");
    }

    #[test]
    fn what_is_out_of_reach_says_why() {
        let value = |text, memory, stop: &dyn ShouldStop| Nimstring::new(memory).value(&position(text), stop);

        assert_eq!(value("6x6", ByteSize::mib(1), NEVER), Err(OutOfReach::TooLarge(Excess::Links(84))));
        assert_eq!(value("4x4", ByteSize::kib(10), NEVER), Err(OutOfReach::OutOfMemory));
        assert_eq!(value("4x4", ByteSize::mib(1), &|| true), Err(OutOfReach::Stopped));
    }
}
