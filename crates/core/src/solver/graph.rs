//! The solver's compact form of a position's [`StringsAndCoins`], with nothing on offer, and how a move changes it.

use super::MAX_FREE;
use crate::game::{Board, Bounds, End, Line, Margin, Offer, Position, StringsAndCoins};

/// The node that stands for the outside.
pub const OUTSIDE: u8 = 0;
/// Both ends of a loop. Junctions are numbered from 2: with three lines each, there are at most 42.
pub const LOOP: u8 = 1;
pub const NODES: usize = 64;

/// A chain of `boxes` boxes between two nodes. A safe line has none.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(4))]
pub struct Link {
    pub ends: [u8; 2],
    pub boxes: u8,
    /// The place of its most central line among all free lines, for move ordering.
    pub centrality: u8,
}

impl Link {
    fn touches(self, node: u8) -> bool {
        (self.ends[0] == node) | (self.ends[1] == node)
    }

    fn other_end(self, node: u8) -> u8 {
        self.ends[0] ^ self.ends[1] ^ node
    }

    /// For a long chain or a loop, the least that opening it costs: the receiver can always decline.
    pub fn least_sacrifice(self) -> Margin {
        Margin::from(self.boxes) - if self.ends[0] == LOOP { 4 } else { 2 }
    }

    fn is_independent(self) -> bool {
        self.ends[0] | self.ends[1] <= LOOP
    }
}

/// The boxes that a player is handed before moving in a graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sacrifice {
    /// Those that are taken in any case.
    pub sure: Margin,
    /// The last 2 or 4, which can be handed back together with the move; or 0.
    pub declinable: Margin,
}

impl Sacrifice {
    /// The receiver's margin, given bounds on the margin of the graph that remains.
    pub fn worth(self, rest: Bounds) -> Bounds {
        let taking = rest + self.declinable;
        if self.declinable == 0 {
            return taking + self.sure;
        }
        // Declining is worth the opposite of taking, so the better of the two is never below zero.
        let better = taking.or(-taking);
        Bounds { low: better.low.max(taking.low & 1), ..better } + self.sure
    }
}

#[derive(Clone)]
pub struct Graph {
    links: [Link; MAX_FREE],
    count: usize,
    /// The junctions, as bits.
    pub junctions: u64,
    /// Those with four lines. The others have three.
    pub fours: u64,
    pub boxes: Margin,
}

impl Graph {
    pub const EMPTY: Graph = Graph {
        links: [Link { ends: [0; 2], boxes: 0, centrality: 0 }; MAX_FREE],
        count: 0,
        junctions: 0,
        fours: 0,
        boxes: 0,
    };

    /// Splits a position into what is on offer and what remains. `None` if it has too many free lines.
    pub fn compile(position: &Position) -> Option<(Sacrifice, Graph)> {
        if position.free_count() > MAX_FREE {
            return None;
        }
        let mut rest = *position;
        let mut declinable = 0;
        while let Offer::Choice { take, boxes, .. } = rest.take_forced(|_| ()) {
            declinable = boxes as Margin;
            rest.draw(take);
        }
        let sure = (position.open_boxes() - rest.open_boxes()) as Margin - declinable;

        Some((Sacrifice { sure, declinable }, Graph::of_quiet(&rest)))
    }

    /// The graph of a position with nothing on offer.
    fn of_quiet(position: &Position) -> Graph {
        let strings_and_coins = StringsAndCoins::of(position);
        let mut graph = Graph { boxes: position.open_boxes() as Margin, ..Graph::EMPTY };

        let mut nodes = [OUTSIDE; Board::MAX_BOXES];
        for (cell, node) in strings_and_coins.nodes().zip(LOOP + 1..) {
            nodes[cell.index()] = node;
            graph.junctions |= 1 << node;
            graph.fours |= u64::from(position.degree(cell) == 4) << node;
        }
        let node = |end| match end {
            End::Junction(cell) | End::Offered(cell) => nodes[cell.index()],
            End::Outside => OUTSIDE,
            End::Loop => LOOP,
        };

        let mut lines: Vec<Line> = position.free_lines().collect();
        lines.sort_by_cached_key(|&line| distance_from_centre(position.board(), line));
        let mut centralities = [0; Board::MAX_LINES];
        for (line, centrality) in lines.into_iter().zip(0..) {
            centralities[line.index()] = centrality;
        }

        let mut by_centrality = [None; MAX_FREE];
        strings_and_coins.visit_links(|link| {
            let centrality = link.lines.iter().map(|line| centralities[line.index()]).fold(u8::MAX, u8::min);
            by_centrality[usize::from(centrality)] =
                Some(Link { ends: link.ends.map(node), boxes: link.boxes() as u8, centrality });
        });
        for link in by_centrality.into_iter().flatten() {
            graph.add(link);
        }
        graph
    }

    pub fn links(&self) -> &[Link] {
        &self.links[..self.count]
    }

    /// The junctions with three lines, as bits.
    fn threes(&self) -> u64 {
        self.junctions & !self.fours
    }

    /// Independent chains and loops leave little to decide, so only the other links count.
    pub fn difficulty(&self) -> usize {
        self.links().iter().filter(|link| !link.is_independent()).count()
    }

    /// Draws a line of the link at `index`. What remains goes into `rest`, and the other player gets the sacrifice.
    pub fn open(&self, index: usize, rest: &mut Graph) -> Sacrifice {
        rest.clone_from(self);
        let link = rest.remove(index);
        let [mut a, mut b] = link.ends;
        let mut boxes = Margin::from(link.boxes);
        if a == b && rest.threes() >> a & 1 == 1 {
            // The chain left a junction and came back to it, so the junction and its third link fall too.
            let stem = rest.remove(rest.links_at(a).trailing_zeros() as usize);
            rest.junctions ^= 1 << a;
            boxes += 1 + Margin::from(stem.boxes);
            (a, b) = (stem.other_end(a), OUTSIDE);
        }
        rest.boxes -= boxes;
        rest.lose_line(a);
        rest.lose_line(b);
        // A chain of two is opened in the middle, which leaves nothing to decline.
        let declinable = if a == LOOP { 4 } else { 2 * Margin::from(boxes > 2) };
        Sacrifice { sure: boxes - declinable, declinable }
    }

    /// A junction that is left with two lines becomes a box in a chain.
    fn lose_line(&mut self, node: u8) {
        let bit = 1 << node;
        if self.threes() & bit == 0 {
            self.fours &= !bit;
            return;
        }
        self.junctions ^= bit;
        let found = self.links_at(node);
        let last = self.remove(found.ilog2() as usize);
        if found.is_power_of_two() {
            return self.add(Link { ends: [LOOP; 2], boxes: last.boxes + 1, ..last });
        }
        let first = self.remove(found.trailing_zeros() as usize);
        let ends = [first.other_end(node), last.other_end(node)];
        self.add(Link {
            ends,
            boxes: first.boxes + last.boxes + 1,
            centrality: first.centrality.min(last.centrality),
        });
    }

    /// The indices of a node's links, as bits.
    fn links_at(&self, node: u8) -> u64 {
        self.links().iter().rev().fold(0, |found, link| found << 1 | u64::from(link.touches(node)))
    }

    fn remove(&mut self, index: usize) -> Link {
        self.count -= 1;
        let last = self.links[self.count];
        std::mem::replace(&mut self.links[index], last)
    }

    fn add(&mut self, link: Link) {
        // Two equal short chains cancel: whoever is handed one hands back the other, and nothing has changed.
        if link.ends == [OUTSIDE; 2] && link.boxes <= 2 {
            let is_twin = |other: &Link| other.ends == link.ends && other.boxes == link.boxes;
            if let Some(twin) = self.links().iter().position(is_twin) {
                self.remove(twin);
                self.boxes -= 2 * Margin::from(link.boxes);
                return;
            }
        }
        self.links[self.count] = link;
        self.count += 1;
    }
}

fn distance_from_centre(board: Board, line: Line) -> usize {
    let [a, b] = board.dots(line);
    (a.0 + b.0).abs_diff(board.width()).pow(2) + (a.1 + b.1).abs_diff(board.height()).pow(2)
}
