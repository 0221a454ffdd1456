//! A position as a graph, in the game's dual form, strings and coins: boxes are coins, and free lines the
//! strings between them.
//!
//! A chain matters only by its length and its ends. So the boxes with two free sides are no nodes of the graph,
//! and a whole chain is one [`Link`]. The candidates, the solver and the network all read this one graph.
//!
//! See Berlekamp, "The Dots and Boxes Game: Sophisticated Child's Play", 2000.

use super::{Board, Cell, Line, LineSet, Lines, Position};

/// What a link ends in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// Beyond the edge of the board.
    Outside,
    /// A box with three or four free sides.
    Junction(Cell),
    /// A box with one free side, which anyone may take.
    Offered(Cell),
    /// Its own other end: the link is a loop.
    Loop,
}

impl End {
    /// The node at this end, if there is one.
    pub fn cell(self) -> Option<Cell> {
        match self {
            End::Junction(cell) | End::Offered(cell) => Some(cell),
            End::Outside | End::Loop => None,
        }
    }
}

/// Where a line lies in its link. Lines of one link and one place come to the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// In a link that is not on offer, and where it makes no difference.
    Anywhere,
    /// At an end of a chain of two. That is a half-hearted handout, which can be declined.
    AtAnEnd,
    /// In a link that is on offer: the line that takes a box.
    Taking,
    /// The line after that, by which a player double-deals.
    Declining,
    /// The rest of such a link.
    Beyond,
}

impl Place {
    /// The number of variants.
    pub const COUNT: usize = 5;
}

/// A chain, a loop, or one free line between two nodes, which counts as a chain of no boxes.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub ends: [End; 2],
    /// The lowest line, then those toward the first end, and then those toward the second.
    pub lines: &'a [Line],
    /// How many of `lines` lead toward the first end.
    toward_first_end: usize,
}

impl Link<'_> {
    pub fn is_loop(&self) -> bool {
        self.ends[0] == End::Loop
    }

    /// The boxes between its ends.
    pub fn boxes(&self) -> usize {
        self.lines.len() - usize::from(!self.is_loop())
    }

    /// Whoever opens a long chain or a loop lets the other player keep control.
    pub fn is_long(&self) -> bool {
        self.boxes() >= 3
    }

    /// The lines from the first end to the second, each with its place.
    #[inline]
    pub fn places(&self) -> impl Iterator<Item = (Line, Place)> {
        let (toward_first, toward_second) = self.lines.split_at(1 + self.toward_first_end);
        let in_order = toward_first.iter().rev().chain(toward_second);
        in_order.enumerate().map(|(index, &line)| (line, self.place(index)))
    }

    #[inline]
    fn place(&self, index: usize) -> Place {
        let distances = self.ends.into_iter().zip([index, self.boxes() - index]);
        let from_offers = distances.filter(|(end, _)| matches!(end, End::Offered(_)));

        match from_offers.map(|(_, distance)| distance).min() {
            Some(0) => Place::Taking,
            Some(1) => Place::Declining,
            Some(_) => Place::Beyond,
            None if self.boxes() == 2 && index != 1 => Place::AtAnEnd,
            None => Place::Anywhere,
        }
    }
}

/// The graph of a position.
///
/// ```
/// use dotzero_core::game::{Position, StringsAndCoins};
///
/// // A loop of four on the left of the board, and a chain of two on the right.
/// let position: Position = "3x2:0,1,3,5,6,10,12,13,14,15".parse()?;
/// let mut links = Vec::new();
/// StringsAndCoins::of(&position).visit_links(|link| links.push((link.boxes(), link.is_loop())));
/// assert_eq!(links, [(2, false), (4, true)]);
/// # anyhow::Ok(())
/// ```
pub struct StringsAndCoins<'a> {
    position: &'a Position,
    /// The sides of the boxes with two free sides. Only these lines need a walk to find their link.
    in_chains: LineSet,
    /// The sides of the boxes with one free side.
    on_offer: LineSet,
    has_offer: bool,
    is_plain: bool,
}

impl<'a> StringsAndCoins<'a> {
    /// The graph in which each chain and each loop is one link.
    #[inline]
    pub fn of(position: &'a Position) -> StringsAndCoins<'a> {
        let [on_offer, in_chains] = position.free().sides_by_degree(position.board());
        StringsAndCoins { position, in_chains, on_offer, has_offer: !on_offer.is_empty(), is_plain: false }
    }

    /// The graph with no chain contracted: every open box is a junction, and every free line a link of its own.
    #[inline]
    pub fn plain(position: &'a Position) -> StringsAndCoins<'a> {
        let none = LineSet::default();
        StringsAndCoins { position, in_chains: none, on_offer: none, has_offer: false, is_plain: true }
    }

    /// Whether a box can be taken.
    pub fn has_offer(&self) -> bool {
        self.has_offer
    }

    /// The boxes that links end in, row by row.
    #[inline]
    pub fn nodes(&self) -> impl Iterator<Item = Cell> {
        self.position.board().cells().filter(|&cell| match self.position.degree(cell) {
            0 => false,
            2 => self.is_plain,
            _ => true,
        })
    }

    /// Shows each link to `visit`, in the order of their lowest lines.
    #[inline]
    pub fn visit_links(&self, mut visit: impl FnMut(&Link)) {
        let mut seen = LineSet::default();
        let mut lines = [Line(0); Board::MAX_BOXES + 1];

        for line in self.position.free_lines() {
            if !self.in_chains.contains(line) {
                visit(&Link { ends: self.ends_beside(line), lines: &[line], toward_first_end: 0 });
            } else if !seen.contains(line) {
                visit(&self.walk(line, &mut lines, &mut seen));
            }
        }
    }

    /// For one line from a box to the outside, all such lines of that box, which are equal. Otherwise none.
    #[inline]
    pub fn parallel_lines(&self, link: &Link) -> Option<Lines> {
        match (link.lines, link.ends) {
            ([_], [End::Junction(cell), End::Outside]) if !self.is_plain => {
                let (top, outer_sides) = self.position.board().outer_sides(cell);
                Some(self.position.free().select(top, outer_sides))
            }
            _ => None,
        }
    }

    /// The ends of a line that lies in no chain.
    #[inline(always)]
    fn ends_beside(&self, line: Line) -> [End; 2] {
        let is_on_offer = self.has_offer && self.on_offer.contains(line);
        let end = |cell: Option<Cell>| match cell {
            None => End::Outside,
            Some(cell) if is_on_offer && self.position.degree(cell) == 1 => End::Offered(cell),
            Some(cell) => End::Junction(cell),
        };

        let [first, second] = self.position.board().beside(line);
        [end(first), end(second)]
    }

    /// The chain or loop that `line` lies in. Its lines go into `lines`, and its others into `seen`.
    #[inline(always)]
    fn walk<'b>(&self, line: Line, lines: &'b mut [Line], seen: &mut LineSet) -> Link<'b> {
        let mut ends = [End::Loop; 2];
        let mut counts = [1; 2];
        lines[0] = line;

        for (side, cell) in self.position.board().beside(line).into_iter().enumerate() {
            let mut count = counts[0];
            ends[side] = self.position.follow(line, cell, |next| {
                lines[count] = next;
                seen.insert(next);
                count += 1;
            });

            counts[side..].fill(count);
            if ends[side] == End::Loop {
                break;
            }
        }
        Link { ends, lines: &lines[..counts[1]], toward_first_end: counts[0] - 1 }
    }
}

impl Position {
    /// Crosses `start` into `next`, and goes on while there is just one way to go. `visit` gets each further line.
    #[inline]
    pub(super) fn follow(&self, start: Line, mut next: Option<Cell>, mut visit: impl FnMut(Line)) -> End {
        let mut line = start;

        while let Some(cell) = next {
            let mut sides = self.free_sides(cell);
            if sides.len() > 2 {
                return End::Junction(cell);
            }
            let Some(exit) = sides.find(|&side| side != line) else { return End::Offered(cell) };
            if exit == start {
                return End::Loop;
            }

            visit(exit);
            line = exit;
            next = self.board().across(exit, cell);
        }
        End::Outside
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;
    use crate::testing::{board, random_position};

    #[test]
    fn links_hold_each_free_line_once_and_with_the_nodes_each_open_box() {
        let mut rng = Rng::seeded(1);

        for left in (1..=49).cycle().take(500) {
            let position = random_position(board("5x4"), left, &mut rng);
            for graph in [StringsAndCoins::of(&position), StringsAndCoins::plain(&position)] {
                let mut lines = Vec::new();
                let mut boxes = graph.nodes().count();
                let mut ends = Vec::new();

                graph.visit_links(|link| {
                    lines.extend(link.places().map(|(line, _)| line));
                    boxes += link.boxes();
                    ends.extend(link.ends.map(End::cell));
                });

                lines.sort();
                assert_eq!(lines, Vec::from_iter(position.free_lines()));
                assert_eq!(boxes, position.open_boxes());
                for node in graph.nodes() {
                    assert_eq!(ends.iter().filter(|&&end| end == Some(node)).count(), position.degree(node));
                }
            }
        }
    }
}
