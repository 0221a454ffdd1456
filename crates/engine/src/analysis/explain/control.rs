//! Who gets control, by the long chain rule and by Nimstring, and a guess at what it is worth.
//!
//! See Berlekamp, "The Dots and Boxes Game", chapters 2, 6 and 10.

use bytesize::ByteSize;
use dotzero_core::game::{Margin, Position, Side};
use dotzero_solver::Solver;
use dotzero_solver::nimstring::{NimValue, regions};

use super::chains::{Chain, ChainKind, chains, lengths};
use crate::analysis::nimstring::{NimstringAnalysis, analyse_nimstring};
use crate::host::{Silent, Stop};

/// Of a region. Each further step doubles the time, which is some tenths of a second here.
const HARDEST_NIMSTRING: usize = 25;
const NIMSTRING_MEMORY: ByteSize = ByteSize::mib(16);

/// The long chain rule: who gets control, if so many long chains are opened from here on. Nothing may be on offer.
///
/// Whoever has control draws the last line. Every line that takes no box ends a turn, and each long chain but the last
/// brings a double-cross, which takes two boxes with one line.
pub fn favoured_by_rule(position: &Position, long_chains: usize) -> Side {
    let is_odd = (position.free_count() + position.open_boxes() + long_chains) % 2 == 1;
    if is_odd { position.mover() } else { position.mover().other() }
}

/// Whether there is a long chain or a loop, or one may yet form.
pub fn is_control_at_stake(position: &Position) -> bool {
    let mut settled = *position;
    settled.take_forced(|_| ());
    has_junctions(&settled) || chains(&settled).iter().any(|chain| chain.kind != ChainKind::Short)
}

/// Without any, the chains are final.
pub fn has_junctions(position: &Position) -> bool {
    position.board().cells().any(|cell| position.degree(cell) > 2)
}

/// `None` if it is out of reach.
pub fn nimstring(position: &Position, stop: &Stop) -> Option<NimstringAnalysis> {
    let is_easy =
        |region: &Position| Solver::difficulty(region).is_some_and(|steps| steps <= HARDEST_NIMSTRING);
    if position.is_over() || !regions(position).iter().all(is_easy) {
        return None;
    }
    analyse_nimstring(position, NIMSTRING_MEMORY, &Silent, stop).ok()
}

pub fn winner_of_nimstring(position: &Position, value: NimValue) -> Side {
    if value.mover_wins() { position.mover() } else { position.mover().other() }
}

/// The margin in these long chains and loops for a player who keeps control to the end. `None` if there are none.
pub fn controlled_value(chains: &[Chain]) -> Option<Margin> {
    let long = lengths(chains, ChainKind::Long);
    let loops = lengths(chains, ChainKind::Loop);

    // Nothing is given back of the last one.
    let terminal_bonus = match (long.len(), loops.len()) {
        (0, 0) => return None,
        (0, _) => 8,
        _ => 4,
    };
    let boxes: usize = long.iter().chain(&loops).sum();
    Some((boxes + terminal_bonus) as Margin - (4 * long.len() + 8 * loops.len()) as Margin)
}
