//! A position as the network sees it: nodes, the links between them, and the options to choose from.
//!
//! A chain matters only by its length and its ends, so it is one link, and its boxes are no nodes.
//! Without features nothing is boiled down: every open box is a node, and every free line a link and an option.

use crate::game::{Cell, End, Line, Position};

const UNSEEN: u16 = u16::MAX;

/// What a link ends in.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Outside,
    /// A box with one free side.
    Offered,
    /// A box with three. Without features, any box.
    Three,
    Four,
}

/// A free line between nodes, or a chain.
#[derive(Clone, Copy)]
pub struct Link {
    /// Indices of nodes. The outside is none, and a loop has none.
    pub ends: [Option<u16>; 2],
    pub kinds: [Kind; 2],
    pub boxes: usize,
    pub is_loop: bool,
}

impl Link {
    /// Whether it leaves a node and comes back to it.
    pub fn returns(&self) -> bool {
        self.ends[0].is_some() && self.ends[0] == self.ends[1]
    }
}

/// Where in its link a line lies, if that matters.
#[derive(Clone, Copy)]
pub enum Place {
    Anywhere,
    /// Of a chain of two, which could then be declined.
    AtAnEnd,
    /// In a run that is on offer: the line that takes a box, the one after it, and the rest.
    Taking,
    Declining,
    Beyond,
}

/// Free lines that are the same to the network, which gives them one answer.
#[derive(Clone, Copy)]
pub struct LineOption {
    pub link: u16,
    pub place: Place,
    pub lines: u16,
}

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub degree: usize,
    /// For each free side: its link, and which end of that is the far one.
    sides: [(u16, u8); 4],
    /// Another node of its region, or itself for the one that keeps the region's counts.
    leader: usize,
    region: Region,
}

/// Nodes that are joined by links. `boxes` are those in its chains.
#[derive(Clone, Copy, Default)]
pub struct Region {
    pub nodes: usize,
    pub links: usize,
    pub boxes: usize,
}

/// One position at a time. It is used again for the next, to save allocations.
#[derive(Default)]
pub struct Layout {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    pub options: Vec<LineOption>,
    /// By line.
    option_of: Vec<u16>,
    /// By box.
    node_of: Vec<u16>,
    /// The lines of the link that is being read, from end to end.
    run: Vec<Line>,
}

impl Layout {
    pub fn read(&mut self, position: &Position, with_features: bool) {
        let board = position.board();
        self.nodes.clear();
        self.links.clear();
        self.options.clear();
        self.node_of.clear();
        self.option_of.clear();
        self.option_of.resize(board.line_count(), UNSEEN);
        for degree in board.cells().map(|cell| position.degree(cell)) {
            let is_node = degree > 0 && (degree != 2 || !with_features);
            self.node_of.push(if is_node { self.nodes.len() as u16 } else { UNSEEN });
            if is_node {
                self.nodes.push(Node { leader: self.nodes.len(), ..Node::default() });
            }
        }
        position.free_lines().for_each(|line| {
            if self.option_of[line.index()] == UNSEEN {
                let link = self.walk(position, line, with_features);
                self.add_options(&link, with_features);
                self.add_link(link);
            }
        });
        self.count_regions();
    }

    /// The link that `line` lies in. Its lines go into `run`.
    fn walk(&mut self, position: &Position, line: Line, with_features: bool) -> Link {
        let Layout { run, node_of, .. } = self;
        let (mut ends, mut is_loop) = (position.board().beside(line), false);
        run.clear();
        run.push(line);
        for end in &mut ends {
            run.reverse();
            if is_loop {
                *end = None;
            } else if end.is_some_and(|cell| node_of[cell.index()] == UNSEEN) {
                let found = position.follow(line, *end, |_, side| run.push(side)).1;
                is_loop = found == End::Loop;
                *end = if let End::Junction(cell) | End::Offered(cell) = found { Some(cell) } else { None };
            }
        }
        let kind = |cell: Cell| match position.degree(cell) {
            1 if with_features => Kind::Offered,
            4 if with_features => Kind::Four,
            _ => Kind::Three,
        };
        Link {
            ends: ends.map(|end| end.map(|cell| node_of[cell.index()])),
            kinds: ends.map(|end| end.map_or(Kind::Outside, kind)),
            // A loop's first line is also its last.
            boxes: run.len() - 1,
            is_loop,
        }
    }

    fn add_options(&mut self, link: &Link, with_features: bool) {
        let mut by_place = [UNSEEN; 5];
        if with_features && let Some(twin) = self.other_outer_line(link) {
            by_place[Place::Anywhere as usize] = twin;
        }
        for (at, line) in self.run.iter().enumerate().skip(link.is_loop.into()) {
            let from_offers = link.kinds.into_iter().zip([at, link.boxes - at]);
            let place = match from_offers.filter(|end| end.0 == Kind::Offered).map(|end| end.1).min() {
                Some(0) => Place::Taking,
                Some(1) => Place::Declining,
                Some(_) => Place::Beyond,
                None if link.boxes == 2 && at != 1 => Place::AtAnEnd,
                None => Place::Anywhere,
            };
            let option = &mut by_place[place as usize];
            if *option == UNSEEN {
                *option = self.options.len() as u16;
                self.options.push(LineOption { link: self.links.len() as u16, place, lines: 0 });
            }
            self.options[usize::from(*option)].lines += 1;
            self.option_of[line.index()] = *option;
        }
    }

    /// For a line from a box to the outside, the option of an earlier one from the same box.
    fn other_outer_line(&self, link: &Link) -> Option<u16> {
        let (0, [Some(node), None]) = (link.boxes, link.ends) else { return None };
        let node = &self.nodes[usize::from(node)];
        let is_twin = |&(at, _): &&(u16, u8)| {
            let other = &self.links[usize::from(*at)];
            other.boxes == 0 && other.ends == link.ends
        };
        let &(twin, _) = node.sides[..node.degree].iter().find(is_twin)?;
        self.options.iter().rposition(|option| option.link == twin).map(|at| at as u16)
    }

    fn add_link(&mut self, link: Link) {
        for (end, far) in link.ends.into_iter().zip([1, 0]) {
            if let Some(end) = end {
                let node = &mut self.nodes[usize::from(end)];
                node.sides[node.degree] = (self.links.len() as u16, far);
                node.degree += 1;
            }
        }
        if let [Some(a), Some(b)] = link.ends {
            let [a, b] = [a, b].map(|node| self.leader(node.into()));
            self.nodes[a.max(b)].leader = a.min(b);
        }
        self.links.push(link);
    }

    fn leader(&self, mut node: usize) -> usize {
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

    pub fn region(&self, node: &Node) -> Region {
        self.nodes[node.leader].region
    }

    /// The link on each free side of a node, and which of its ends is the far one.
    pub fn sides(&self, node: &Node) -> impl Iterator<Item = (&Link, usize)> + Clone {
        node.sides[..node.degree].iter().map(|&(link, far)| (&self.links[usize::from(link)], far.into()))
    }

    /// The index of a free line's option.
    pub fn option(&self, line: Line) -> usize {
        self.option_of[line.index()].into()
    }
}
