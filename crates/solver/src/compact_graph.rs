//! The solver's compact form of a position's strings and coins, with nothing on offer, and how a move changes it.

use dotzero_core::game::Margin;

use crate::sacrifice::Sacrifice;

/// The most links that the solver takes on. A chain is one link, so it takes any position with this many free lines.
pub const MAX_LINKS: usize = 64;
/// The most open boxes, since a margin is kept in a byte.
pub const MAX_BOXES: usize = 120;

/// The node that stands for the outside.
pub const OUTSIDE: u8 = 0;
/// The node that stands for both ends of a loop.
pub const LOOP: u8 = 1;
pub const FIRST_JUNCTION: u8 = 2;
/// In one half of a graph, the nodes from here on stand for the lines of the cut. A junction has three lines or
/// more, so there are at most 42 of those.
pub const FIRST_PORT: u8 = 56;
pub const MAX_NODES: usize = 64;

/// A chain of `boxes` boxes between two nodes. A safe line has none.
///
/// It is a [`dotzero_core::game::Link`] without its lines, in four bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(4))]
pub struct CompactLink<O = ()> {
    pub ends: [u8; 2],
    pub boxes: u8,
    /// How far its most central line is from the centre of the board, for move ordering.
    pub centrality: u8,
    pub origins: O,
}

/// Which links of an earlier graph a link is made of: as bits, or `()` where nobody asks.
pub trait Origins: Copy + Default {
    fn joined(self, other: Self) -> Self;
}

impl Origins for () {
    fn joined(self, (): ()) {}
}

impl Origins for u64 {
    fn joined(self, other: u64) -> u64 {
        self | other
    }
}

// `|` in place of `||` keeps the innermost loops free of branches.
impl<O: Origins> CompactLink<O> {
    pub fn is_long(self) -> bool {
        self.boxes > 2
    }

    /// Whether both join the same two nodes.
    pub fn is_parallel_to(self, other: Self) -> bool {
        (self.ends == other.ends) | (self.ends == [other.ends[1], other.ends[0]])
    }

    /// What opening it gives away.
    pub fn sacrifice(self) -> Sacrifice {
        let boxes = self.boxes.into();
        if self.ends[0] == LOOP { Sacrifice::of_loop(boxes) } else { Sacrifice::of_chain(boxes) }
    }

    /// The lines of the cut that it ends in, as bits.
    pub fn ports(self) -> u8 {
        (self.nodes() >> FIRST_PORT) as u8
    }

    /// Its ends, as bits.
    pub fn nodes(self) -> u64 {
        1 << self.ends[0] | 1 << self.ends[1]
    }

    fn touches(self, node: u8) -> bool {
        (self.ends[0] == node) | (self.ends[1] == node)
    }

    fn other_end(self, node: u8) -> u8 {
        self.ends[0] ^ self.ends[1] ^ node
    }

    /// Whether it touches no junction.
    fn is_independent(self) -> bool {
        (self.ends[0] | self.ends[1]) < FIRST_JUNCTION
    }
}

/// Junctions and the links between them, in a few hundred bytes that are cheap to copy at every move.
#[derive(Clone)]
pub struct CompactGraph<O = ()> {
    links: [CompactLink<O>; MAX_LINKS],
    link_count: usize,
    /// The junctions, as bits.
    pub junctions: u64,
    /// Those with four lines. The others have three.
    pub degree_four: u64,
    /// The boxes in all links and junctions.
    pub boxes: Margin,
}

impl CompactGraph {
    /// The same, with each link as its own origin.
    pub fn with_origins(&self) -> CompactGraph<u64> {
        let CompactGraph { links, link_count, junctions, degree_four, boxes } = *self;
        let links = std::array::from_fn(|index| {
            let CompactLink { ends, boxes, centrality, .. } = links[index];
            CompactLink { ends, boxes, centrality, origins: 1 << index }
        });
        CompactGraph { links, link_count, junctions, degree_four, boxes }
    }
}

impl<O: Origins> CompactGraph<O> {
    pub fn empty() -> Self {
        let links = [CompactLink::default(); MAX_LINKS];
        CompactGraph { links, link_count: 0, junctions: 0, degree_four: 0, boxes: 0 }
    }

    /// Unlike `clone`, it copies only the links that there are.
    pub fn copy_from(&mut self, other: &Self) {
        let CompactGraph { link_count, junctions, degree_four, boxes, .. } = *other;
        self.links[..link_count].copy_from_slice(other.links());
        (self.link_count, self.junctions, self.degree_four, self.boxes) =
            (link_count, junctions, degree_four, boxes);
    }

    pub fn links(&self) -> &[CompactLink<O>] {
        &self.links[..self.link_count]
    }

    pub fn is_junction(&self, node: u8) -> bool {
        self.junctions >> node & 1 == 1
    }

    fn has_degree_three(&self, node: u8) -> bool {
        (self.junctions & !self.degree_four) >> node & 1 == 1
    }

    /// Independent chains and loops leave little to decide, so only the other links count.
    pub fn difficulty(&self) -> usize {
        self.links().iter().filter(|link| !link.is_independent()).count()
    }

    /// Whether a link leaves a junction of three lines and comes back to it. Opening that gives away the third link
    /// too, and opening the third link alone is never worse.
    pub fn is_noose(&self, link: CompactLink<O>) -> bool {
        link.ends[0] == link.ends[1] && self.has_degree_three(link.ends[0])
    }

    /// Opens the link at `index`, which is no noose, and takes its boxes away.
    pub fn open(&mut self, index: usize) {
        self.open_with(index, Self::add);
    }

    /// The same, but no chains cancel, so that it is exactly one turn nearer to the end.
    pub fn open_keeping_twins(&mut self, index: usize) {
        self.open_with(index, Self::push);
    }

    fn open_with(&mut self, index: usize, add: impl Fn(&mut Self, CompactLink<O>)) {
        let link = self.remove(index);
        self.boxes -= Margin::from(link.boxes);

        for end in link.ends {
            if let Some(joined) = self.lower_degree(end) {
                add(self, joined);
            }
        }
    }

    /// In Nimstring, all long chains are alike.
    pub fn shorten_long_links(&mut self) {
        for link in &mut self.links[..self.link_count] {
            self.boxes -= Margin::from(link.boxes.saturating_sub(3));
            link.boxes = link.boxes.min(3);
        }
    }

    /// Takes out the last link, with all that is joined to it by way of junctions.
    pub fn split_off_component(&mut self) -> Option<Self> {
        let mut component = CompactGraph { link_count: 0, junctions: 0, boxes: 0, ..*self };
        let mut next = Some(self.link_count.checked_sub(1)?);

        while let Some(index) = next {
            let link = self.remove(index);
            component.add(link);
            component.boxes += Margin::from(link.boxes);
            component.junctions |= link.nodes() & self.junctions;
            next = self.links().iter().rposition(|link| link.nodes() & component.junctions != 0);
        }

        component.degree_four = self.degree_four & component.junctions;
        component.boxes += component.junctions.count_ones() as Margin;
        self.junctions ^= component.junctions;
        self.degree_four ^= component.degree_four;
        self.boxes -= component.boxes;
        Some(component)
    }

    /// A node has lost a line. A junction that is left with two is taken out with its links, and returned as one chain.
    fn lower_degree(&mut self, node: u8) -> Option<CompactLink<O>> {
        if !self.has_degree_three(node) {
            self.degree_four &= !(1 << node);
            return None;
        }

        self.junctions ^= 1 << node;
        let indices = self.links_at(node);
        // The higher index goes first, so that the lower one stays valid.
        let last = self.remove(indices.ilog2() as usize);

        if indices.is_power_of_two() {
            // Both lines belong to one link, which closes into a loop.
            return Some(CompactLink { ends: [LOOP; 2], boxes: last.boxes + 1, ..last });
        }

        let first = self.remove(indices.trailing_zeros() as usize);
        Some(CompactLink {
            ends: [first.other_end(node), last.other_end(node)],
            boxes: first.boxes + last.boxes + 1,
            centrality: first.centrality.min(last.centrality),
            origins: first.origins.joined(last.origins),
        })
    }

    /// The indices of a node's links, as bits.
    fn links_at(&self, node: u8) -> u64 {
        let mut indices = 0;
        for link in self.links().iter().rev() {
            indices = indices << 1 | u64::from(link.touches(node));
        }
        indices
    }

    /// Takes out a link, and moves the last one into its place.
    fn remove(&mut self, index: usize) -> CompactLink<O> {
        self.link_count -= 1;
        let last = self.links[self.link_count];
        std::mem::replace(&mut self.links[index], last)
    }

    pub fn add(&mut self, link: CompactLink<O>) {
        // Two equal short chains cancel: whoever is handed one hands back the other, and nothing has changed.
        if link.ends == [OUTSIDE; 2] && !link.is_long() {
            let is_twin = |other: &CompactLink<O>| other.ends == link.ends && other.boxes == link.boxes;
            if let Some(twin) = self.links().iter().position(is_twin) {
                self.remove(twin);
                self.boxes -= 2 * Margin::from(link.boxes);
                return;
            }
        }
        self.push(link);
    }

    fn push(&mut self, link: CompactLink<O>) {
        self.links[self.link_count] = link;
        self.link_count += 1;
    }
}
