//! The game tree of pairs of states. Its leaves are the pairs that the product table has.

use dotzero_core::game::Margin;

use super::half::{Half, Pair};
use super::mirrors::Reflections;
use super::ports::{Ports, each_port};
use super::product_table::ProductTable;
use crate::game_tree::{GameTree, MoveList, Node};
use crate::key::Key;
use crate::sacrifice::Sacrifice;

/// Moves through the cut come before all others, since they lead toward the table.
const RANK_OF_A_CROSSING: i16 = -1000;

pub struct PairTree<'a> {
    pub halves: &'a [Half; 2],
    pub table: &'a ProductTable,
    pub reflections: &'a Reflections,
    /// The fingerprints of the halves, so that a key means one position whatever else the transposition table holds.
    pub salt: Key,
}

impl PairTree<'_> {
    #[inline]
    pub fn node(&self, sacrifice: Sacrifice, pair: Pair, boxes: Margin) -> Node<Pair> {
        let numbers = u64::from(pair[0]) << 32 | u64::from(pair[1]);
        Node { sacrifice, shape: pair, key: self.salt.with(numbers ^ self.salt.bucket), boxes }
    }

    #[inline]
    pub fn ports(&self, pair: Pair) -> Ports {
        self.halves[0].state(pair[0]).ports
    }

    /// Opens the chain through `port`, and follows it from half to half until both have the same ports again.
    /// If it is a noose, its stem goes too.
    #[inline]
    fn cross(&self, mut pair: Pair, port: Ports) -> (Sacrifice, Pair) {
        let mut ports = [self.ports(pair); 2];
        // The ports that the chain has not reached.
        let mut untouched = ports[0] ^ port;
        let mut boxes = 0;
        let mut has_end = false;

        while let Some(half) = (0..2).find(|&half| ports[half] != untouched) {
            let entry = each_port(ports[half] ^ untouched).next().unwrap_or(port);
            let step = self.halves[half].port_move(pair[half], entry);
            pair[half] = step.to;
            boxes += step.sacrifice().boxes();

            // A part of the chain either ends in this half, or leaves it by a second port.
            let remaining = self.halves[half].state(step.to).ports;
            has_end |= remaining == ports[half] ^ entry;
            ports[half] = remaining;
            untouched &= remaining;
        }
        (if has_end { Sacrifice::of_chain(boxes) } else { Sacrifice::of_loop(boxes) }, pair)
    }
}

impl GameTree for PairTree<'_> {
    type Shape = Pair;

    fn generate_moves(&self, &Node { shape: pair, boxes, .. }: &Node<Pair>, moves: &mut MoveList<Pair>) {
        let ports = self.ports(pair);
        if ports == 0 && (0..2).all(|half| self.halves[half].inner_moves(pair[half]).is_empty()) {
            // The game is over. Any boxes that the node still counts were in twin chains, which the players share.
            moves.settle(Sacrifice::default(), 0);
            return;
        }

        let mut consider = |sacrifice: Sacrifice, child: Pair, ports: Ports, rank: i16| {
            if !moves.admits(sacrifice) {
                return false;
            }

            let (ports, child) = self.reflections.least(ports, child);
            if let Some(rest) = self.table.margin(ports, child) {
                return moves.settle(sacrifice, rest);
            }
            moves.push(self.node(sacrifice, child, boxes - sacrifice.boxes()), rank);
            false
        };

        // A port that goes with another's chain is tried too, since it may be the stem of a noose.
        for port in each_port(ports) {
            let (sacrifice, child) = self.cross(pair, port);
            let left = self.ports(child);

            let rank = RANK_OF_A_CROSSING + sacrifice.boxes() as i16 + 2 * left.count_ones() as i16;
            if consider(sacrifice, child, left, rank) {
                return;
            }
        }

        for half in 0..2 {
            for next in self.halves[half].inner_moves(pair[half]) {
                let mut child = pair;
                child[half] = next.to;
                if consider(next.sacrifice(), child, ports, next.rank) {
                    return;
                }
            }
        }
    }
}
