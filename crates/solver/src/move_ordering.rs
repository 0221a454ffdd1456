//! Move ordering: which links the search opens first, and which it need not open at all.

use crate::compact_graph::{CompactGraph, CompactLink, Origins};

/// The lowest is tried first: links between junctions, since they shrink the graph most; then cheap and central ones.
/// A fixed order beats a learned one here: it leads to the same graphs again and again. A `seed` other than 0
/// gives another such order.
#[inline]
pub fn rank(graph: &CompactGraph<impl Origins>, link: CompactLink<impl Origins>, seed: u64) -> i16 {
    let junctions = i16::from(graph.is_junction(link.ends[0])) + i16::from(graph.is_junction(link.ends[1]));
    let shift = (seed.rotate_right(link.centrality.into()) & 15) as i16;
    10 * i16::from(link.boxes) - 40 * junctions + i16::from(link.centrality) + shift
}

/// The indices of the links that no other is known to be as good as.
#[inline]
pub fn worth_opening<O: Origins>(graph: &CompactGraph<O>) -> impl Iterator<Item = usize> {
    // Few links have a parallel one, so those are first picked out by a hash of their ends.
    let bit = |link: &CompactLink<O>| 1u64 << (link.nodes().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58);
    let (mut once, mut twice) = (0, 0);
    for link in graph.links() {
        twice |= once & bit(link);
        once |= bit(link);
    }

    let mut suspects = 0u64;
    for link in graph.links().iter().rev() {
        suspects = suspects << 1 | u64::from((twice & bit(link) != 0) | (link.ends[0] == link.ends[1]));
    }

    let mut worth = u64::MAX.unbounded_shr(64 - graph.links().len() as u32);
    for index in each_bit(suspects) {
        worth ^= u64::from(is_dominated(graph, index, suspects)) << index;
    }
    each_bit(worth)
}

fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(index)
    })
}

/// Whether one of the `others` is as good to open: the stem of a noose, or between the same nodes an equal one or a shorter
/// long one.
#[inline]
fn is_dominated(graph: &CompactGraph<impl Origins>, index: usize, others: u64) -> bool {
    let link = graph.links()[index];

    each_bit(others).fold(graph.is_noose(link), |is_dominated, other_index| {
        let other = graph.links()[other_index];
        let is_earlier_twin = (other.boxes == link.boxes) & (other_index < index);
        let is_shorter = other.is_long() & (other.boxes < link.boxes);
        is_dominated | other.is_parallel_to(link) & (is_earlier_twin | is_shorter)
    })
}
