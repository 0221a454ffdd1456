//! A position as the network sees it: its [`StringsAndCoins`] with numbered nodes, their regions, and the options
//! to choose from.
//!
//! A processor cannot predict what a link ends in. So the outside is a node too, and most of this takes no branch.

use dotzero_core::game::{End, Line, Link, Place, Position, StringsAndCoins};

use super::Encoding;
use super::faces::{Faces, leader};
use super::sparse::ShortRow;

/// The number of the node that stands for the outside, and for the ends of a loop. The real ones follow.
pub const OUTSIDE: u16 = 0;

/// What a link ends in.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum EndKind {
    #[default]
    Outside,
    /// A box with one free side.
    Offered,
    /// A box with three. Without features, any box.
    DegreeThree,
    DegreeFour,
}

#[derive(Clone, Copy)]
pub struct InputLink {
    /// The numbers of nodes.
    pub ends: [u16; 2],
    pub kinds: [EndKind; 2],
    pub boxes: u16,
    pub is_loop: bool,
    /// The faces on its two sides, if they are read.
    pub faces: [u16; 2],
}

impl InputLink {
    /// Whether it leaves a node and comes back to it.
    pub fn returns(&self) -> bool {
        (self.ends[0] != OUTSIDE) & (self.ends[0] == self.ends[1])
    }
}

/// An action of the network: equal lines, which get one answer. The search's candidates are some of these.
#[derive(Clone, Copy)]
pub struct LineOption {
    pub link: u16,
    pub place: Place,
    pub lines: u16,
}

#[derive(Clone, Copy, Default)]
pub struct GraphNode {
    kind: EndKind,
    /// The faces at its corners, if they are read.
    pub faces: [u16; 4],
    /// For each free side: twice the index of its link, plus which end of that is the far one.
    pub sides: ShortRow,
    /// The nodes across its lines, and those across its chains.
    pub neighbours: [ShortRow; 2],
    /// Only that of a region's first node means anything.
    region: LinkedRegion,
}

/// Nodes that are joined by links. `boxes` are those in its chains.
#[derive(Clone, Copy, Default)]
pub struct LinkedRegion {
    pub nodes: u16,
    pub links: u16,
    pub boxes: u16,
}

/// One position at a time. It is used again for the next, to save allocations.
#[derive(Default)]
pub struct InputGraph {
    /// By number.
    nodes: Vec<GraphNode>,
    /// By node, for union-find: an earlier node of its region, or itself. In the end, the region's first.
    leaders: Vec<u16>,
    pub links: Vec<InputLink>,
    pub options: Vec<LineOption>,
    pub faces: Faces,
    /// By line. Only those of free lines mean anything.
    option_of: Vec<u16>,
    /// By box, and last for the outside. Only those of nodes mean anything.
    node_of: Vec<u16>,
}

impl InputGraph {
    pub fn read(&mut self, position: &Position, encoding: Encoding) {
        let has_faces = encoding.has_faces();
        let board = position.board();
        if has_faces {
            self.faces.read(position);
        }
        let graph = if encoding.has_features {
            StringsAndCoins::of(position)
        } else {
            StringsAndCoins::plain(position)
        };

        self.read_nodes(position, encoding);
        self.links.clear();
        self.options.clear();
        self.option_of.resize(board.line_count(), 0);

        // Inlined, the many links of one line get code of their own.
        graph.visit_links(
            #[inline(always)]
            |link| {
                self.add_options(&graph, link);
                let boxes = link.boxes() as u16;
                let faces = if has_faces { self.faces.add_link(board, link.lines[0], boxes) } else { [0; 2] };
                self.add_link(link, faces);
            },
        );
        self.count_regions();
    }

    fn read_nodes(&mut self, position: &Position, encoding: Encoding) {
        use EndKind::{DegreeFour, DegreeThree, Offered, Outside};
        let board = position.board();
        let kinds_by_degree = if encoding.has_features {
            [Outside, Offered, Outside, DegreeThree, DegreeFour]
        } else {
            [Outside, DegreeThree, DegreeThree, DegreeThree, DegreeThree]
        };

        self.nodes.resize(board.box_count() + 1, GraphNode::default());
        self.node_of.clear();
        let mut count = 1;

        for cell in board.cells() {
            let kind = kinds_by_degree[position.degree(cell)];
            let faces = if encoding.has_faces() { self.faces.around(board, cell) } else { [0; 4] };

            // A box that is no node is overwritten by the next.
            self.nodes[count] = GraphNode { kind, faces, ..GraphNode::default() };
            self.node_of.push(count as u16);
            count += usize::from(kind != Outside);
        }
        self.node_of.push(OUTSIDE);
        self.nodes.truncate(count);

        self.leaders.clear();
        self.leaders.extend(0..count as u16);
    }

    /// Adds an option for each place in a link.
    #[inline(always)]
    fn add_options(&mut self, graph: &StringsAndCoins, link: &Link) {
        // Most links are one line that takes no box, which needs none of the bookkeeping below.
        if let [line] = *link.lines
            && !link.ends.iter().any(|end| matches!(end, End::Offered(_)))
        {
            let option = match graph.parallel_lines(link).and_then(|mut lines| lines.next()) {
                Some(first) if first != line => self.option_of[first.index()],
                _ => self.new_option(Place::Anywhere),
            };
            return self.add_line(line, option);
        }

        let mut by_place = [None; Place::COUNT];
        for (line, place) in link.places() {
            let option = *by_place[place as usize].get_or_insert_with(|| self.new_option(place));
            self.add_line(line, option);
        }
    }

    /// In the link that is added next.
    #[inline(always)]
    fn new_option(&mut self, place: Place) -> u16 {
        self.options.push(LineOption { link: self.links.len() as u16, place, lines: 0 });
        self.options.len() as u16 - 1
    }

    #[inline(always)]
    fn add_line(&mut self, line: Line, option: u16) {
        self.options[usize::from(option)].lines += 1;
        self.option_of[line.index()] = option;
    }

    #[inline(always)]
    fn add_link(&mut self, link: &Link, faces: [u16; 2]) {
        let node_at = |end: End| self.node_of[end.cell().map_or(self.node_of.len() - 1, |cell| cell.index())];
        let [a, b] = [node_at(link.ends[0]), node_at(link.ends[1])];
        let boxes = link.boxes() as u16;
        let first_side = 2 * self.links.len() as u16;

        let mut attach = |near: u16, far: u16, side: u16| {
            let node = &mut self.nodes[usize::from(near)];
            node.sides.push_if(near != OUTSIDE, side);
            node.neighbours[usize::from(boxes > 0)].push_if((near != OUTSIDE) & (far != OUTSIDE), far);
            node.kind
        };
        let kinds = [attach(a, b, first_side + 1), attach(b, a, first_side)];
        self.links.push(InputLink { ends: [a, b], kinds, boxes, is_loop: link.is_loop(), faces });

        // The outside joins no regions.
        let [a, b] = [leader(&self.leaders, a), leader(&self.leaders, b)];
        self.leaders[usize::from(a.max(b))] = if a.min(b) == OUTSIDE { a.max(b) } else { a.min(b) };
    }

    fn count_regions(&mut self) {
        for node in 1..self.leaders.len() {
            let leader = self.leaders[usize::from(self.leaders[node])];
            self.leaders[node] = leader;
            self.nodes[usize::from(leader)].region.nodes += 1;
        }

        for link in self.links.iter().filter(|link| link.ends != [OUTSIDE; 2]) {
            let leader = self.leaders[usize::from(link.ends[0].max(link.ends[1]))];
            let region = &mut self.nodes[usize::from(leader)].region;
            region.links += 1;
            region.boxes += link.boxes;
        }
    }

    /// Without the outside.
    pub fn nodes(&self) -> &[GraphNode] {
        &self.nodes[1..]
    }

    /// That of each node in turn.
    pub fn regions(&self) -> impl Iterator<Item = LinkedRegion> {
        self.leaders[1..].iter().map(|&leader| self.nodes[usize::from(leader)].region)
    }

    /// The index of a free line's option.
    pub fn option(&self, line: Line) -> usize {
        self.option_of[line.index()].into()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{HashMap, HashSet};

    use dotzero_core::game::{Candidates, Offer};
    use dotzero_core::testing::{BruteForce, board};

    use super::*;
    use crate::encoding::FeatureVersion;

    #[test]
    fn lines_that_share_an_option_are_worth_the_same_where_nothing_is_on_offer() {
        let truth = BruteForce::new(board("3x2"));
        let mut graph = InputGraph::default();

        for position in truth.positions(1).skip(1).filter(|position| position.offer() == Offer::Nothing) {
            graph.read(&position, Encoding { version: FeatureVersion::NEWEST, has_features: true });
            let mut margins = HashMap::new();
            for line in position.free_lines() {
                let margin = truth.line_margin(&position, line);
                assert_eq!(*margins.entry(graph.option(line)).or_insert(margin), margin, "{position:?}");
            }

            // Otherwise the network could not tell two candidates apart.
            let candidates = Candidates::of(&position, true);
            let options: HashSet<_> = candidates.lines().map(|line| graph.option(line)).collect();
            assert_eq!(options.len(), candidates.len(), "{position:?}");
        }
    }
}
