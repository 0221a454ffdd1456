//! The solver's compact form of a position's [`StringsAndCoins`], with nothing on offer, and how a move changes it.

use super::MAX_FREE;
use super::sacrifice::Sacrifice;
use crate::game::{Board, End, Line, Margin, Offer, Position, StringsAndCoins};

/// The node that stands for the outside.
pub const OUTSIDE: u8 = 0;
/// The node that stands for both ends of a loop.
pub const LOOP: u8 = 1;
const FIRST_JUNCTION: u8 = 2;
/// A junction has three lines or more, so there are at most 42.
pub const MAX_NODES: usize = 64;

/// A chain of `boxes` boxes between two nodes. A safe line has none.
///
/// It is a [`crate::game::Link`] without its lines, in four bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(4))]
pub struct CompactLink {
    pub ends: [u8; 2],
    pub boxes: u8,
    /// The rank of its most central line among all free lines, for move ordering.
    pub centrality: u8,
}

// `|` in place of `||` keeps the innermost loops free of branches.
impl CompactLink {
    pub fn is_long(self) -> bool {
        self.boxes > 2
    }

    /// Whether both join the same two nodes.
    pub fn is_parallel_to(self, other: CompactLink) -> bool {
        (self.ends == other.ends) | (self.ends == [other.ends[1], other.ends[0]])
    }

    /// For a long chain or a loop, the least that opening it costs: the receiver can always double-deal.
    pub fn least_sacrifice(self) -> Margin {
        let declinable = if self.ends[0] == LOOP { 4 } else { 2 };
        Margin::from(self.boxes) - declinable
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
pub struct CompactGraph {
    links: [CompactLink; MAX_FREE],
    link_count: usize,
    /// The junctions, as bits.
    pub junctions: u64,
    /// Those with four lines. The others have three.
    pub degree_four: u64,
    /// The boxes in all links and junctions.
    pub boxes: Margin,
}

impl CompactGraph {
    pub const EMPTY: CompactGraph = CompactGraph {
        links: [CompactLink { ends: [0; 2], boxes: 0, centrality: 0 }; MAX_FREE],
        link_count: 0,
        junctions: 0,
        degree_four: 0,
        boxes: 0,
    };

    /// Splits a position into what is on offer and what remains. `None` if it has too many free lines.
    pub fn compile(position: &Position) -> Option<(Sacrifice, CompactGraph)> {
        if position.free_count() > MAX_FREE {
            return None;
        }

        let mut rest = *position;
        let mut declinable = 0;
        while let Offer::Choice { take, boxes, .. } = rest.take_forced(|_| ()) {
            declinable = boxes as Margin;
            rest.draw(take);
        }

        let offered = (position.open_boxes() - rest.open_boxes()) as Margin;
        let sacrifice = Sacrifice { sure: offered - declinable, declinable };
        Some((sacrifice, CompactGraph::of_quiet(&rest)))
    }

    /// The graph of a position with nothing on offer.
    fn of_quiet(position: &Position) -> CompactGraph {
        let strings_and_coins = StringsAndCoins::of(position);
        let mut graph = CompactGraph { boxes: position.open_boxes() as Margin, ..CompactGraph::EMPTY };

        let mut node_of_cell = [OUTSIDE; Board::MAX_BOXES];
        for (cell, node) in strings_and_coins.nodes().zip(FIRST_JUNCTION..) {
            node_of_cell[cell.index()] = node;
            graph.junctions |= 1 << node;
            graph.degree_four |= u64::from(position.degree(cell) == 4) << node;
        }
        let node_at = |end| match end {
            End::Junction(cell) | End::Offered(cell) => node_of_cell[cell.index()],
            End::Outside => OUTSIDE,
            End::Loop => LOOP,
        };

        let centralities = centralities(position);
        let mut by_centrality = [None; MAX_FREE];
        strings_and_coins.visit_links(|link| {
            let centrality = link.lines.iter().map(|line| centralities[line.index()]).fold(u8::MAX, u8::min);
            let compact = CompactLink { ends: link.ends.map(node_at), boxes: link.boxes() as u8, centrality };
            by_centrality[usize::from(centrality)] = Some(compact);
        });

        for link in by_centrality.into_iter().flatten() {
            graph.add(link);
        }
        graph
    }

    pub fn links(&self) -> &[CompactLink] {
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

    /// Draws a line of the link at `index`. What remains goes into `rest`, and the other player gets the sacrifice.
    pub fn open(&self, index: usize, rest: &mut CompactGraph) -> Sacrifice {
        rest.clone_from(self);
        let link = rest.remove(index);
        let [mut first_end, mut second_end] = link.ends;
        let mut boxes = Margin::from(link.boxes);

        if first_end == second_end && rest.has_degree_three(first_end) {
            // The chain left a junction and came back to it, so the junction and its third link fall too.
            let junction = first_end;
            let stem = rest.remove(rest.links_at(junction).trailing_zeros() as usize);
            rest.junctions ^= 1 << junction;
            boxes += 1 + Margin::from(stem.boxes);
            first_end = stem.other_end(junction);
            second_end = OUTSIDE;
        }

        rest.boxes -= boxes;
        rest.lower_degree(first_end);
        rest.lower_degree(second_end);

        // A chain of two is opened in the middle, a hard-hearted handout, which leaves nothing to decline.
        let declinable = match first_end {
            LOOP => 4,
            _ if boxes > 2 => 2,
            _ => 0,
        };
        Sacrifice { sure: boxes - declinable, declinable }
    }

    /// A node has lost a line. A junction that is left with two becomes a box in a chain.
    fn lower_degree(&mut self, node: u8) {
        if !self.has_degree_three(node) {
            self.degree_four &= !(1 << node);
            return;
        }

        self.junctions ^= 1 << node;
        let indices = self.links_at(node);
        // The higher index goes first, so that the lower one stays valid.
        let last = self.remove(indices.ilog2() as usize);

        if indices.is_power_of_two() {
            // Both lines belong to one link, which closes into a loop.
            self.add(CompactLink { ends: [LOOP; 2], boxes: last.boxes + 1, ..last });
        } else {
            let first = self.remove(indices.trailing_zeros() as usize);
            self.add(CompactLink {
                ends: [first.other_end(node), last.other_end(node)],
                boxes: first.boxes + last.boxes + 1,
                centrality: first.centrality.min(last.centrality),
            });
        }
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
    fn remove(&mut self, index: usize) -> CompactLink {
        self.link_count -= 1;
        let last = self.links[self.link_count];
        std::mem::replace(&mut self.links[index], last)
    }

    fn add(&mut self, link: CompactLink) {
        // Two equal short chains cancel: whoever is handed one hands back the other, and nothing has changed.
        if link.ends == [OUTSIDE; 2] && !link.is_long() {
            let is_twin = |other: &CompactLink| other.ends == link.ends && other.boxes == link.boxes;
            if let Some(twin) = self.links().iter().position(is_twin) {
                self.remove(twin);
                self.boxes -= 2 * Margin::from(link.boxes);
                return;
            }
        }

        self.links[self.link_count] = link;
        self.link_count += 1;
    }
}

/// For each free line, its rank by the distance from the centre of the board.
fn centralities(position: &Position) -> [u8; Board::MAX_LINES] {
    let mut lines: Vec<Line> = position.free_lines().collect();
    lines.sort_by_cached_key(|&line| distance_from_centre(position.board(), line));

    let mut centralities = [0; Board::MAX_LINES];
    for (line, centrality) in lines.into_iter().zip(0..) {
        centralities[line.index()] = centrality;
    }
    centralities
}

/// Squared, and in half boxes.
fn distance_from_centre(board: Board, line: Line) -> usize {
    let [(x1, y1), (x2, y2)] = board.dots(line);
    (x1 + x2).abs_diff(board.width()).pow(2) + (y1 + y2).abs_diff(board.height()).pow(2)
}
