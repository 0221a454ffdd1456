//! Makes a [`CompactGraph`] of a position, or of one side of a cut through it.

use dotzero_core::game::{Board, Cell, End, Link, Margin, Offer, Position, StringsAndCoins};

use crate::compact_graph::{CompactGraph, CompactLink, FIRST_JUNCTION, LOOP, MAX_BOXES, MAX_LINKS, OUTSIDE};
use crate::sacrifice::Sacrifice;

/// What a position has too many of, and how many.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Excess {
    #[error("{0} boxes are open, and the solver takes at most {MAX_BOXES}")]
    Boxes(usize),
    #[error(
        "{0} lines are free, counting each chain or loop as one, and the solver takes at most {MAX_LINKS}"
    )]
    Links(usize),
}

/// Splits a position into what is on offer and what remains.
pub fn take_offer(position: &Position) -> Result<(Sacrifice, Position), Excess> {
    if position.open_boxes() > MAX_BOXES {
        return Err(Excess::Boxes(position.open_boxes()));
    }

    let mut rest = *position;
    let mut declinable = 0;
    while let Offer::Choice { take, boxes, .. } = rest.take_forced(|_| ()) {
        declinable = boxes as Margin;
        rest.draw(take);
    }

    if rest.free_count() > MAX_LINKS && count_links(&rest) > MAX_LINKS {
        return Err(Excess::Links(count_links(&rest)));
    }

    let offered = (position.open_boxes() - rest.open_boxes()) as Margin;
    Ok((Sacrifice { sure: offered - declinable, declinable }, rest))
}

fn count_links(position: &Position) -> usize {
    let mut links = 0;
    StringsAndCoins::of(position).visit_links(|_| links += 1);
    links
}

/// The graph of a position with nothing on offer.
pub fn compile(position: &Position) -> CompactGraph {
    let strings_and_coins = StringsAndCoins::of(position);
    let mut builder = GraphBuilder::new(position);

    for cell in strings_and_coins.nodes() {
        builder.add_junction(cell);
    }
    strings_and_coins.visit_links(|link| builder.add(builder.compact(link)));
    builder.graph
}

pub struct GraphBuilder<'a> {
    position: &'a Position,
    node_of_cell: [u8; Board::MAX_BOXES],
    pub graph: CompactGraph,
}

impl GraphBuilder<'_> {
    pub fn new(position: &Position) -> GraphBuilder<'_> {
        GraphBuilder { position, node_of_cell: [OUTSIDE; Board::MAX_BOXES], graph: CompactGraph::empty() }
    }

    pub fn add_junction(&mut self, cell: Cell) {
        let node = FIRST_JUNCTION + self.graph.junctions.count_ones() as u8;
        self.node_of_cell[cell.index()] = node;

        self.graph.junctions |= 1 << node;
        self.graph.degree_four |= u64::from(self.position.degree(cell) == 4) << node;
        self.graph.boxes += 1;
    }

    #[inline]
    pub fn compact(&self, link: &Link) -> CompactLink {
        let distances = link.lines.iter().map(|&line| self.position.board().distance_from_centre(line));
        let centrality = distances.fold(u8::MAX, u8::min);
        CompactLink {
            ends: link.ends.map(|end| self.node_at(end)),
            boxes: link.boxes() as u8,
            centrality,
            origins: (),
        }
    }

    #[inline]
    pub fn add(&mut self, link: CompactLink) {
        self.graph.boxes += Margin::from(link.boxes);
        self.graph.add(link);
    }

    pub fn node_at(&self, end: End) -> u8 {
        match end {
            End::Junction(cell) | End::Offered(cell) => self.node_of_cell[cell.index()],
            End::Outside => OUTSIDE,
            End::Loop => LOOP,
        }
    }
}
