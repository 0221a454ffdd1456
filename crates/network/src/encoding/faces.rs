//! The faces of the strings-and-coins graph: each is a group of dots that drawn lines join, with the links around it.
//!
//! An inner face is where a loop can form, and one at the edge of the board is where a chain can. Passing messages
//! cannot tell a short cycle from a long one, so the network is told.

use dotzero_core::game::{Board, Cell, Line, Position};

#[derive(Clone, Copy, Default)]
pub struct Face {
    pub is_outer: bool,
    pub links: u16,
    /// In the chains around it.
    pub boxes: u16,
}

/// One position at a time. It is used again for the next, to save allocations.
#[derive(Default)]
pub struct Faces {
    /// By dot: the first dot of its face, which is the face's number.
    leaders: Vec<u16>,
    /// By dot. Only those of leaders mean anything, and the others have no links.
    pub by_number: Vec<Face>,
}

impl Faces {
    /// Joins the dots, and leaves the faces without links.
    pub fn read(&mut self, position: &Position) {
        let board = position.board();
        let dots_a_row = board.width() + 1;
        let dots = dots_a_row * (board.height() + 1);

        self.leaders.clear();
        self.leaders.extend(0..dots as u16);
        let leaders = &mut self.leaders[..];

        for line in position.free().complement(board).iter(board) {
            let [a, b] = board.dot_numbers(line);
            let [a, b] = [leader(leaders, a), leader(leaders, b)];
            leaders[usize::from(a.max(b))] = a.min(b);
        }
        for dot in 0..dots {
            // A dot points to an earlier one, which is done.
            leaders[dot] = leaders[usize::from(leaders[dot])];
        }

        self.by_number.clear();
        self.by_number.resize(dots, Face::default());
        let mut is_at_edge = |dot: usize| self.by_number[usize::from(leaders[dot])].is_outer = true;

        for x in 0..dots_a_row {
            is_at_edge(x);
            is_at_edge(dots - 1 - x);
        }
        for y in 1..board.height() {
            is_at_edge(y * dots_a_row);
            is_at_edge(y * dots_a_row + board.width());
        }
    }

    /// Counts a link that has `line` and so many boxes, and returns the faces on its two sides.
    #[inline(always)]
    pub fn add_link(&mut self, board: Board, line: Line, boxes: u16) -> [u16; 2] {
        let [a, b] = board.dot_numbers(line);
        let sides = [self.leaders[usize::from(a)], self.leaders[usize::from(b)]];

        for side in sides {
            let face = &mut self.by_number[usize::from(side)];
            face.links += 1;
            face.boxes += boxes;
        }
        sides
    }

    /// Those at a box's corners, row by row.
    #[inline(always)]
    pub fn around(&self, board: Board, cell: Cell) -> [u16; 4] {
        let top = usize::from(board.dot_numbers(board.top(cell))[0]);
        let bottom = top + board.width() + 1;
        [self.leaders[top], self.leaders[top + 1], self.leaders[bottom], self.leaders[bottom + 1]]
    }
}

/// The find of union-find, where each member points to an earlier one or to itself.
#[inline(always)]
pub fn leader(leaders: &[u16], member: u16) -> u16 {
    let next = |member: u16| leaders[usize::from(member)];

    // Two steps nearly always get there, and cost less than a loop of unknown length.
    let mut member = next(next(member));
    while next(member) != member {
        member = next(member);
    }
    member
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use crate::encoding::graph::InputGraph;
    use crate::encoding::{Encoding, FeatureVersion};

    /// Whether each is outer, its links and its boxes.
    fn faces(text: &str) -> Vec<(bool, u16, u16)> {
        let mut graph = InputGraph::default();
        graph.read(&position(text), Encoding { version: FeatureVersion::Three, has_features: true });

        let mut faces = Vec::from_iter(
            graph
                .faces
                .by_number
                .iter()
                .filter(|face| face.links > 0)
                .map(|face| (face.is_outer, face.links, face.boxes)),
        );
        faces.sort();
        faces
    }

    #[test]
    fn a_loop_and_a_chain_each_part_two_faces() {
        assert_eq!(faces("2x2:0,1,2,4,7,9,10,11"), [(false, 1, 4), (true, 1, 4)]);
        assert_eq!(faces("3x1:0,1,2,7,8,9"), [(true, 1, 3), (true, 1, 3)]);
    }

    #[test]
    fn on_an_empty_board_every_dot_is_a_face() {
        let expected = [vec![(false, 4, 0)], vec![(true, 2, 0); 4], vec![(true, 3, 0); 4]];
        assert_eq!(faces("2x2"), expected.concat());
    }
}
