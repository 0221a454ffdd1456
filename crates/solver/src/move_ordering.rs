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

/// Whether another link is as good to open: the stem of a noose, or between the same nodes an equal one or a shorter
/// long one.
#[inline]
pub fn is_dominated(graph: &CompactGraph<impl Origins>, index: usize) -> bool {
    let link = graph.links()[index];

    graph.is_noose(link)
        || graph.links().iter().enumerate().any(|(other_index, other)| {
            let is_earlier_twin = || other.boxes == link.boxes && other_index < index;
            other.is_parallel_to(link) && (is_earlier_twin() || (3..link.boxes).contains(&other.boxes))
        })
}
