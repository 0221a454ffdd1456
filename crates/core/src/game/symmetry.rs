//! The reflections and rotations that map a board onto itself.

use super::{Board, Cell, Line, LineSet, Position};
use crate::words::joined;

/// A reflection or rotation of a board.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    board: Board,
    mirror_x: bool,
    mirror_y: bool,
    transpose: bool,
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Board {
    /// Eight on a square board, four on an oblong one. The first changes nothing.
    pub fn symmetries(self) -> impl Iterator<Item = Symmetry> {
        let count = if self.width() == self.height() { 8 } else { 4 };

        (0..count).map(move |bits| Symmetry {
            board: self,
            mirror_x: bits & 1 != 0,
            mirror_y: bits & 2 != 0,
            transpose: bits & 4 != 0,
        })
    }
}

/// What a position's free lines have in common with those of all its mirrors and turns.
pub struct Canonical {
    /// The board, and the free lines of one of them in hexadecimal.
    pub key: String,
    /// From the position to that one.
    pub symmetry: Symmetry,
}

impl Canonical {
    pub fn of(position: &Position) -> Canonical {
        let board = position.board();
        let bytes = |symmetry: Symmetry| Vec::from_iter(symmetry.free_lines(position).to_bytes(board));
        let symmetry =
            board.symmetries().min_by_key(|&symmetry| bytes(symmetry)).expect("one changes nothing");

        let digits = joined(bytes(symmetry).iter().map(|byte| format!("{byte:02x}")), "");
        Canonical { key: format!("{board}:{digits}"), symmetry }
    }
}

impl Symmetry {
    /// The image of a line.
    pub fn line(self, line: Line) -> Line {
        let [a, b] = self.board.dots(line).map(|dot| self.point(dot, 0));
        self.board.between(a, b).expect("a symmetry keeps neighbours together")
    }

    pub fn cell(self, cell: Cell) -> Cell {
        self.board.cell_at(self.point(self.board.corner(cell), 1))
    }

    /// The top left corner of the image of a square with this corner and side.
    fn point(self, (x, y): (usize, usize), side: usize) -> (usize, usize) {
        let x = if self.mirror_x { self.board.width() - side - x } else { x };
        let y = if self.mirror_y { self.board.height() - side - y } else { y };
        if self.transpose { (y, x) } else { (x, y) }
    }

    pub fn inverse(self) -> Symmetry {
        if self.transpose {
            Symmetry { mirror_x: self.mirror_y, mirror_y: self.mirror_x, ..self }
        } else {
            self
        }
    }

    pub fn keeps(self, position: &Position) -> bool {
        position.free_lines().all(|line| position.is_free(self.line(line)))
    }

    /// The image of a position's free lines.
    pub fn free_lines(self, position: &Position) -> LineSet {
        position.free_lines().map(|line| self.line(line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use crate::game::*;
    use crate::rng::Rng;
    use crate::testing::{BruteForce, board, random_position};

    #[test]
    fn symmetries_are_distinct_and_keep_the_value() {
        let mut rng = Rng::seeded(2);

        for (board, count) in [(board("2x2"), 8), (board("3x2"), 4)] {
            let image = |symmetry: Symmetry| board.lines().map(|line| symmetry.line(line)).collect();
            let images: HashSet<Vec<Line>> = board.symmetries().map(image).collect();
            assert_eq!(images.len(), count);

            let truth = BruteForce::new(board);
            for _ in 0..200 {
                let position = random_position(board, 8, &mut rng);
                for symmetry in board.symmetries() {
                    let image = Position::unscored(board, symmetry.free_lines(&position));
                    assert_eq!(truth.margin(&image), truth.margin(&position));
                }
            }
        }
    }
}
