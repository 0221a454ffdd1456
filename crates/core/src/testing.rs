//! Positions and a brute-force oracle for tests.

use rand::seq::SliceRandom;

use crate::game::{Board, Line, LineSet, Margin, Position};
use crate::rng::Rng;

pub fn board(text: &str) -> Board {
    text.parse().unwrap()
}

pub fn position(text: &str) -> Position {
    text.parse().unwrap()
}

/// Draws lines at random until `left` are free.
pub fn random_position(board: Board, left: usize, rng: &mut Rng) -> Position {
    let mut lines: Vec<Line> = board.lines().collect();
    lines.shuffle(rng);
    lines.into_iter().skip(left).fold(Position::new(board), Position::after)
}

/// The margin of every position of a small board, by trying every line. It knows only the rules.
pub struct BruteForce {
    board: Board,
    /// For each line, the sides of the boxes beside it.
    boxes: Vec<Vec<usize>>,
    margins: Vec<i8>,
}

impl BruteForce {
    pub fn new(board: Board) -> BruteForce {
        let (width, row) = (board.width(), 2 * board.width() + 1);
        let tops = (0..board.box_count()).map(|at| at / width * row + at % width);
        let all: Vec<usize> = tops.map(|top| (1 | 3 << width | 1 << row) << top).collect();
        let beside = |line: Line| all.iter().copied().filter(|sides| sides >> line.0 & 1 == 1).collect();
        let mut truth = BruteForce { board, boxes: board.lines().map(beside).collect(), margins: vec![0] };
        for free in 1..1usize << board.line_count() {
            let (mut best, mut lines) = (i8::MIN, free);
            while lines != 0 {
                best = best.max(truth.of_line(free, lines.trailing_zeros() as usize));
                lines &= lines - 1;
            }
            truth.margins.push(best);
        }
        truth
    }

    fn of_line(&self, free: usize, line: usize) -> i8 {
        let gain = self.boxes[line].iter().filter(|&sides| sides & free == 1 << line).count() as i8;
        let rest = self.margins[free ^ 1 << line];
        if gain > 0 { gain + rest } else { -rest }
    }

    pub fn margin(&self, position: &Position) -> Margin {
        self.margins[bits(position)].into()
    }

    pub fn line_margin(&self, position: &Position, line: Line) -> Margin {
        self.of_line(bits(position), line.index()).into()
    }

    /// Every `step`th position, from the full board on.
    pub fn positions(&self, step: usize) -> impl Iterator<Item = Position> + '_ {
        let position = |free: usize| Position::unscored(self.board, LineSet::from_bytes(&free.to_le_bytes()));
        (0..self.margins.len()).step_by(step).map(position)
    }
}

fn bits(position: &Position) -> usize {
    position.free().to_bytes(position.board()).zip(0..).map(|(byte, at)| usize::from(byte) << (8 * at)).sum()
}
