//! Makes a [`CompactGraph`] of a position, or of one side of a cut through it.

use super::MAX_FREE;
use super::compact_graph::{CompactGraph, CompactLink, FIRST_JUNCTION, LOOP, OUTSIDE};
use super::sacrifice::Sacrifice;
use crate::game::{Board, Cell, End, Line, Link, Margin, Offer, Position, StringsAndCoins};

/// Splits a position into what is on offer and what remains. `None` if it has too many free lines.
pub fn take_offer(position: &Position) -> Option<(Sacrifice, Position)> {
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
    Some((Sacrifice { sure: offered - declinable, declinable }, rest))
}

/// The graph of a position with nothing on offer.
pub fn compile(position: &Position) -> CompactGraph {
    let strings_and_coins = StringsAndCoins::of(position);
    let mut builder = GraphBuilder::new(position);

    for cell in strings_and_coins.nodes() {
        builder.add_junction(cell);
    }
    strings_and_coins.visit_links(|link| builder.add_link(link));
    builder.graph
}

pub struct GraphBuilder<'a> {
    position: &'a Position,
    node_of_cell: [u8; Board::MAX_BOXES],
    pub graph: CompactGraph,
}

impl GraphBuilder<'_> {
    pub fn new(position: &Position) -> GraphBuilder<'_> {
        GraphBuilder { position, node_of_cell: [OUTSIDE; Board::MAX_BOXES], graph: CompactGraph::EMPTY }
    }

    pub fn add_junction(&mut self, cell: Cell) {
        let node = FIRST_JUNCTION + self.graph.junctions.count_ones() as u8;
        self.node_of_cell[cell.index()] = node;

        self.graph.junctions |= 1 << node;
        self.graph.degree_four |= u64::from(self.position.degree(cell) == 4) << node;
        self.graph.boxes += 1;
    }

    pub fn add_link(&mut self, link: &Link) {
        let distances = link.lines.iter().map(|&line| distance_from_centre(self.position.board(), line));
        let centrality = distances.fold(u8::MAX, u8::min);
        self.add_chain(link.ends.map(|end| self.node_at(end)), link.boxes() as u8, centrality);
    }

    pub fn add_chain(&mut self, ends: [u8; 2], boxes: u8, centrality: u8) {
        self.graph.boxes += Margin::from(boxes);
        self.graph.add(CompactLink { ends, boxes, centrality });
    }

    pub fn node_at(&self, end: End) -> u8 {
        match end {
            End::Junction(cell) | End::Offered(cell) => self.node_of_cell[cell.index()],
            End::Outside => OUTSIDE,
            End::Loop => LOOP,
        }
    }
}

/// Squared, and in half boxes.
fn distance_from_centre(board: Board, line: Line) -> u8 {
    let [(x1, y1), (x2, y2)] = board.dots(line);
    let distance = (x1 + x2).abs_diff(board.width()).pow(2) + (y1 + y2).abs_diff(board.height()).pow(2);
    distance.min(255) as u8
}
