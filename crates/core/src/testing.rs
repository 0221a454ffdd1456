//! Positions and a brute-force oracle for tests.

use rand::seq::SliceRandom;

use crate::game::{Board, Line, LineSet, Margin, Position};
use crate::rng::Rng;

/// Reads a board such as `3x3`, and panics on a mistake.
pub fn board(text: &str) -> Board {
    text.parse().unwrap()
}

/// Reads a position such as `3x3:0,1,2`, and panics on a mistake.
pub fn position(text: &str) -> Position {
    text.parse().unwrap()
}

/// Draws lines at random until `left` are free.
pub fn random_position(board: Board, left: usize, rng: &mut Rng) -> Position {
    let mut lines: Vec<Line> = board.lines().collect();
    lines.shuffle(rng);
    lines.into_iter().skip(left).fold(Position::new(board), Position::after)
}

/// A set of lines of a small board, with a bit for each line.
type LineBits = usize;

/// The margin of every position of a small board, by trying every line. It knows only the rules.
pub struct BruteForce {
    board: Board,
    /// For each line, the sides of each box beside it.
    boxes_beside: Vec<Vec<LineBits>>,
    /// For each set of free lines.
    margins: Vec<i8>,
}

impl BruteForce {
    /// Solves all positions. That takes a byte for each, so 3x3 is about the largest board.
    pub fn new(board: Board) -> BruteForce {
        let boxes = sides_of_boxes(board);
        let beside = |line: Line| boxes.iter().copied().filter(|sides| sides >> line.0 & 1 == 1).collect();
        let boxes_beside = board.lines().map(beside).collect();
        let mut truth = BruteForce { board, boxes_beside, margins: vec![0] };

        // Drawing a line leads to a lower number, whose margin is known by then.
        for free in 1..1 << board.line_count() {
            let margin = truth.best_margin(free);
            truth.margins.push(margin);
        }
        truth
    }

    /// The mover's margin with best play.
    pub fn margin(&self, position: &Position) -> Margin {
        self.margins[free_bits(position)].into()
    }

    /// The mover's margin with best play after `line`.
    pub fn line_margin(&self, position: &Position, line: Line) -> Margin {
        self.margin_of_drawing(free_bits(position), line.index()).into()
    }

    /// Every `step`th position, from the full board on.
    pub fn positions(&self, step: usize) -> impl Iterator<Item = Position> + '_ {
        let position =
            |free: LineBits| Position::unscored(self.board, LineSet::from_bytes(&free.to_le_bytes()));
        (0..self.margins.len()).step_by(step).map(position)
    }

    fn best_margin(&self, free: LineBits) -> i8 {
        let mut best = i8::MIN;
        let mut untried = free;

        while untried != 0 {
            best = best.max(self.margin_of_drawing(free, untried.trailing_zeros() as usize));
            untried &= untried - 1;
        }
        best
    }

    fn margin_of_drawing(&self, free: LineBits, line: usize) -> i8 {
        let bit = 1 << line;
        let gain = self.boxes_beside[line].iter().filter(|&sides| sides & free == bit).count() as i8;
        let rest = self.margins[free ^ bit];
        if gain > 0 { gain + rest } else { -rest }
    }
}

/// Worked out afresh, so that a mistake in [`Board`] would show.
fn sides_of_boxes(board: Board) -> Vec<LineBits> {
    let width = board.width();
    let lines_a_row = 2 * width + 1;
    let sides_of_first_box: LineBits = 1 | 1 << width | 1 << (width + 1) | 1 << lines_a_row;

    let tops = (0..board.box_count()).map(|index| index / width * lines_a_row + index % width);
    tops.map(|top| sides_of_first_box << top).collect()
}

fn free_bits(position: &Position) -> LineBits {
    let bytes = position.free().to_bytes(position.board());
    bytes.enumerate().map(|(index, byte)| usize::from(byte) << (8 * index)).sum()
}
