//! Cuts a position into two halves of about equal size, across few lines.

use dotzero_core::game::{Board, Cell, End, Line, Link, Position, StringsAndCoins, Symmetry};

use super::bisection::{Bisection, MAX_CUT};
use super::mirrors::Mirror;
use crate::compact_graph::{CompactGraph, CompactLink, FIRST_PORT, OUTSIDE};
use crate::compile::GraphBuilder;

/// Each box lies in half 0 or half 1, and half 0 is the larger.
pub struct Cut {
    half_of_cell: [u8; Board::MAX_BOXES],
    /// The free lines between the halves. In the graph of a half, each ends in a node of its own, a port.
    pub lines: Vec<Line>,
}

impl Cut {
    /// The cut whose halves have the fewest states, by an estimate. `position` has nothing on offer.
    pub fn best(position: &Position) -> Cut {
        let graph = StringsAndCoins::of(position);
        let junctions: Vec<Cell> = graph.nodes().collect();
        let second_half = Bisection::of(position, &graph, &junctions).best();

        // Independent chains and loops stay in the smaller half.
        let mut half_of_cell = [1; Board::MAX_BOXES];
        for (index, cell) in junctions.iter().enumerate() {
            half_of_cell[cell.index()] = (second_half >> index & 1) as u8;
        }

        let board = position.board();
        graph.visit_links(|link| {
            let Some(junction) = link.ends.into_iter().find_map(End::cell) else { return };
            let cells = link.lines.iter().flat_map(|&line| board.beside(line)).flatten();

            for cell in cells.filter(|&cell| position.degree(cell) == 2) {
                half_of_cell[cell.index()] = half_of_cell[junction.index()];
            }
        });

        let is_between = |line: &Line| match board.beside(*line) {
            [Some(first), Some(second)] => half_of_cell[first.index()] != half_of_cell[second.index()],
            _ => false,
        };
        Cut { half_of_cell, lines: position.free_lines().filter(is_between).collect() }
    }

    /// The halves of the position that was cut, or of a later one with nothing on offer.
    pub fn halves(&self, position: &Position) -> [CompactGraph; 2] {
        self.halves_showing(position, |_, _, _| ())
    }

    /// The same, and shows `visit` each link that lies within one half, with that half and its form there.
    pub fn halves_showing(
        &self,
        position: &Position,
        mut visit: impl FnMut(&Link, usize, CompactLink),
    ) -> [CompactGraph; 2] {
        let board = position.board();
        let graph = StringsAndCoins::of(position);
        let mut builders = [GraphBuilder::new(position), GraphBuilder::new(position)];

        for cell in graph.nodes() {
            builders[self.half_of(cell)].add_junction(cell);
        }
        graph.visit_links(|link| {
            if !self.is_crossed_by(link)
                && let [Some(cell), _] = board.beside(link.lines[0])
            {
                let half = self.half_of(cell);
                let compact = builders[half].compact(link);
                builders[half].add(compact);
                visit(link, half, compact);
            }
        });

        for (&line, port) in self.lines.iter().zip(FIRST_PORT..).filter(|&(&line, _)| position.is_free(line))
        {
            for cell in board.beside(line).into_iter().flatten() {
                let builder = &mut builders[self.half_of(cell)];
                let (end, boxes) = self.follow(position, builder, line, cell);

                // A chain from port to port is met from both.
                if end < port {
                    builder.add(CompactLink { ends: [end, port], boxes, centrality: 0, origins: () });
                }
            }
        }
        builders.map(|builder| builder.graph)
    }

    /// The symmetries of the position that was cut which keep the cut, apart from that which changes nothing.
    pub fn mirrors(&self, position: &Position) -> Vec<Mirror> {
        position.board().symmetries().skip(1).filter_map(|symmetry| self.mirror(position, symmetry)).collect()
    }

    fn mirror(&self, position: &Position, symmetry: Symmetry) -> Option<Mirror> {
        if !symmetry.keeps(position) {
            return None;
        }

        let mut ports = [0; MAX_CUT];
        for (port, &line) in ports.iter_mut().zip(&self.lines) {
            *port = self.lines.iter().position(|&other| other == symmetry.line(line))? as u8;
        }

        let half_of = |line| position.board().beside(line)[0].map(|cell| self.half_of(cell));
        let inner_lines = position.free_lines().filter(|line| !self.lines.contains(line));
        let mut changes_half = inner_lines.map(|line| half_of(line) != half_of(symmetry.line(line)));

        let swaps_halves = changes_half.next()?;
        changes_half.all(|changes| changes == swaps_halves).then_some(Mirror { ports, swaps_halves })
    }

    fn half_of(&self, cell: Cell) -> usize {
        self.half_of_cell[cell.index()].into()
    }

    fn is_crossed_by(&self, link: &Link) -> bool {
        link.lines.iter().any(|line| self.lines.contains(line))
    }

    /// Follows a chain from a line of the cut into `cell`, as far as that half goes. Returns its end and its boxes.
    fn follow(
        &self,
        position: &Position,
        builder: &GraphBuilder,
        mut line: Line,
        mut cell: Cell,
    ) -> (u8, u8) {
        let mut boxes = 0;

        while position.degree(cell) == 2 {
            boxes += 1;
            line = position.free_sides(cell).find(|&side| side != line).unwrap_or(line);

            if let Some(port) = self.lines.iter().position(|&cut| cut == line) {
                return (FIRST_PORT + port as u8, boxes);
            }
            let Some(next) = position.board().across(line, cell) else { return (OUTSIDE, boxes) };
            cell = next;
        }
        (builder.node_at(End::Junction(cell)), boxes)
    }
}
