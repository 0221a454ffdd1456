//! A position as the network sees it: its [`StringsAndCoins`] with numbered nodes, their regions, and the options
//! to choose from.

use dotzero_core::game::{End, Line, Link, Place, Position, StringsAndCoins};

use super::Encoding;
use super::faces::Faces;
use super::sparse::ShortRow;

/// What a link ends in.
#[derive(Clone, Copy, PartialEq)]
pub enum EndKind {
    Outside,
    /// A box with one free side.
    Offered,
    /// A box with three. Without features, any box.
    DegreeThree,
    DegreeFour,
}

#[derive(Clone, Copy)]
pub struct InputLink {
    /// Indices of nodes. The outside is none, and a loop has none.
    pub ends: [Option<u16>; 2],
    pub kinds: [EndKind; 2],
    pub boxes: usize,
    pub is_loop: bool,
    /// The faces on its two sides, if they are read.
    pub faces: [u16; 2],
}

impl InputLink {
    /// Whether it leaves a node and comes back to it.
    pub fn returns(&self) -> bool {
        self.ends[0].is_some() && self.ends[0] == self.ends[1]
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
    pub degree: usize,
    /// The faces at its corners, if they are read.
    pub faces: [u16; 4],
    /// For each free side: its link, and which end of that is the far one.
    sides: [(u16, u8); 4],
    /// The nodes across its lines, and those across its chains.
    pub neighbours: [ShortRow; 2],
    /// For union-find: another node of its region, or itself for the one that keeps the region's counts.
    leader: usize,
    region: LinkedRegion,
}

/// Nodes that are joined by links. `boxes` are those in its chains.
#[derive(Clone, Copy, Default)]
pub struct LinkedRegion {
    pub nodes: usize,
    pub links: usize,
    pub boxes: usize,
}

/// One position at a time. It is used again for the next, to save allocations.
#[derive(Default)]
pub struct InputGraph {
    pub nodes: Vec<GraphNode>,
    pub links: Vec<InputLink>,
    pub options: Vec<LineOption>,
    pub faces: Faces,
    /// By line. Only those of free lines mean anything.
    option_of: Vec<u16>,
    /// By box. Only those of nodes mean anything.
    node_of: Vec<(u16, EndKind)>,
}

impl InputGraph {
    pub fn read(&mut self, position: &Position, encoding: Encoding) {
        let has_features = encoding.has_features;
        let has_faces = encoding.has_faces();
        let board = position.board();
        if has_faces {
            self.faces.read(position);
        }
        let graph =
            if has_features { StringsAndCoins::of(position) } else { StringsAndCoins::plain(position) };

        self.nodes.clear();
        self.links.clear();
        self.options.clear();
        self.option_of.resize(position.board().line_count(), 0);
        self.node_of.resize(position.board().box_count(), (0, EndKind::Outside));

        for cell in graph.nodes() {
            let kind = match position.degree(cell) {
                1 if has_features => EndKind::Offered,
                4 if has_features => EndKind::DegreeFour,
                _ => EndKind::DegreeThree,
            };
            self.node_of[cell.index()] = (self.nodes.len() as u16, kind);
            let mut faces = [0; 4];
            if has_faces {
                let (x, y) = board.corner(cell);
                faces = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)].map(|dot| self.faces.at(dot));
            }
            self.nodes.push(GraphNode { leader: self.nodes.len(), faces, ..GraphNode::default() });
        }
        // Inlined, the many links of one line get code of their own.
        graph.visit_links(
            #[inline(always)]
            |link| {
                self.add_options(&graph, link);
                let faces =
                    if has_faces { self.faces.add_link(board, link.lines[0], link.boxes()) } else { [0; 2] };
                self.add_link(link, faces);
            },
        );
        self.count_regions();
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
        let node_at = |end: End| end.cell().map(|cell| self.node_of[cell.index()]);
        let nodes = link.ends.map(node_at);
        let ends = nodes.map(|node| node.map(|(index, _)| index));
        let kinds = nodes.map(|node| node.map_or(EndKind::Outside, |(_, kind)| kind));

        for (end, far) in ends.into_iter().zip([1, 0]) {
            if let Some(end) = end {
                let node = &mut self.nodes[usize::from(end)];
                node.sides[node.degree] = (self.links.len() as u16, far);
                node.neighbours[usize::from(link.boxes() > 0)].push(ends[usize::from(far)]);
                node.degree += 1;
            }
        }
        if let [Some(a), Some(b)] = ends {
            let [a, b] = [a, b].map(|node| self.leader(node.into()));
            self.nodes[a.max(b)].leader = a.min(b);
        }
        self.links.push(InputLink { ends, kinds, boxes: link.boxes(), is_loop: link.is_loop(), faces });
    }

    fn leader(&self, mut node: usize) -> usize {
        // Two steps nearly always get there, and cost less than a loop of unknown length.
        node = self.nodes[self.nodes[node].leader].leader;
        while self.nodes[node].leader != node {
            node = self.nodes[node].leader;
        }
        node
    }

    fn count_regions(&mut self) {
        for at in 0..self.nodes.len() {
            let leader = self.leader(at);
            self.nodes[at].leader = leader;
            self.nodes[leader].region.nodes += 1;
        }

        for link in &self.links {
            if let Some(end) = link.ends[0].or(link.ends[1]) {
                let leader = self.nodes[usize::from(end)].leader;
                let region = &mut self.nodes[leader].region;
                region.links += 1;
                region.boxes += link.boxes;
            }
        }
    }

    pub fn region(&self, node: &GraphNode) -> LinkedRegion {
        self.nodes[node.leader].region
    }

    /// The link on each free side of a node, and which of its ends is the far one.
    pub fn sides(&self, node: &GraphNode) -> impl Iterator<Item = (&InputLink, usize)> + Clone {
        node.sides[..node.degree].iter().map(|&(link, far)| (&self.links[usize::from(link)], far.into()))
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
