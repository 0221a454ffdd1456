//! Cuts a position into two halves of about equal size, across few lines.

use super::mirrors::Mirror;
use crate::game::{Board, Cell, End, Line, Link, Position, StringsAndCoins, Symmetry};
use crate::solver::compact_graph::{CompactGraph, CompactLink, FIRST_PORT, MAX_NODES, OUTSIDE};
use crate::solver::compile::GraphBuilder;

const MAX_CUT: usize = MAX_NODES - FIRST_PORT as usize;

/// In links of the larger half. Each line of the cut doubles the blocks, and makes each place dearer to work out.
const COST_OF_A_CUT_LINE: f32 = 0.6;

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
        let second_half = Bisection::of(&graph, &junctions).best();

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
                    builder.add(CompactLink { ends: [end, port], boxes, centrality: 0 });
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
        if !position.free_lines().all(|line| position.is_free(symmetry.line(line))) {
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

/// A search by branch and bound for the best way to divide the junctions.
struct Bisection {
    /// For each junction, its links as bits.
    links_at: Vec<u64>,
    all_links: u32,
    best_cost: f32,
    best: u64,
}

/// The junctions so far in one half, and their links, as bits.
#[derive(Clone, Copy, Default)]
struct Part {
    junctions: u64,
    links: u64,
}

impl Bisection {
    fn of(graph: &StringsAndCoins, junctions: &[Cell]) -> Bisection {
        let mut links_at = vec![0; junctions.len()];
        let mut all_links = 0;

        graph.visit_links(|link| {
            for cell in link.ends.into_iter().filter_map(End::cell) {
                links_at[junctions.partition_point(|other| other.index() < cell.index())] |= 1 << all_links;
            }
            all_links += u32::from(link.ends.iter().any(|end| end.cell().is_some()));
        });
        Bisection { links_at, all_links, best_cost: f32::INFINITY, best: 0 }
    }

    /// The junctions of the smaller half.
    fn best(mut self) -> u64 {
        self.place(0, [Part::default(); 2]);
        self.best
    }

    fn place(&mut self, junction: usize, parts: [Part; 2]) {
        let cut = (parts[0].links & parts[1].links).count_ones();
        let sizes = parts.map(|part| part.links.count_ones());

        // At best, the links that are left even the halves out.
        let larger = sizes[0].max(sizes[1]).max((self.all_links + cut).div_ceil(2));
        let cost = larger as f32 + COST_OF_A_CUT_LINE * cut as f32;
        if cost >= self.best_cost || cut as usize > MAX_CUT {
            return;
        }

        let Some(&links) = self.links_at.get(junction) else {
            self.best_cost = cost;
            self.best = parts[usize::from(sizes[1] <= sizes[0])].junctions;
            return;
        };

        // The first half is filled first, which soon finds a fair cut between two rows.
        let first = usize::from(2 * junction >= self.links_at.len());
        for half in [first, 1 - first].into_iter().take(junction + 1) {
            let mut next = parts;
            next[half].junctions |= 1 << junction;
            next[half].links |= links;
            self.place(junction + 1, next);
        }
    }
}
