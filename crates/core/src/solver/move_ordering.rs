//! Move ordering: which links the search opens first, and which it need not open at all.

use super::compact_graph::{CompactGraph, CompactLink};

/// A link to open. Moves sort into the order in which they are tried.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    rank: i16,
    link_index: u8,
}

impl Move {
    /// Links between junctions come first, since they shrink the graph most; then cheap and central ones.
    /// A fixed order beats a learned one here: it leads to the same graphs again and again.
    pub fn ranked(graph: &CompactGraph, link: CompactLink, link_index: u8) -> Move {
        let junctions =
            i16::from(graph.is_junction(link.ends[0])) + i16::from(graph.is_junction(link.ends[1]));
        let rank = 10 * i16::from(link.boxes) - 40 * junctions + i16::from(link.centrality);
        Move { rank, link_index }
    }

    pub fn link_index(self) -> usize {
        self.link_index.into()
    }

    /// Whether another link between the same nodes is as good to open: an equal one, or a shorter long one.
    pub fn is_dominated(self, graph: &CompactGraph) -> bool {
        let link = graph.links()[self.link_index()];

        graph.links().iter().enumerate().any(|(index, other)| {
            let is_earlier_twin = || other.boxes == link.boxes && index < self.link_index();
            other.is_parallel_to(link) && (is_earlier_twin() || (3..link.boxes).contains(&other.boxes))
        })
    }
}
