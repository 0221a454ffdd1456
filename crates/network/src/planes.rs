//! Positions as planes, the input of a convolutional network, and the targets that go with them.
//!
//! A plane has a cell for each dot. A line lies in the cell of its top or left dot, and a box in that of its top left corner.

use anyhow::{Result, ensure};
use dotzero_core::game::{Board, Line, Position, Side};
use dotzero_core::search::Evaluation;
use dotzero_core::words::distinct;

use crate::Example;

/// Saved models depend on what each plane means.
pub const VERSION: u32 = 1;

/// The free lines across and down, the drawn lines across and down, the open boxes, and the mover's lead.
/// Then, as in the paper, the mover's colour and the count of moves.
pub const PLANES: usize = 8;
const DRAWN: usize = 2;
const OPEN_BOXES: usize = 4;
const LEAD: usize = 5;
const COLOUR: usize = 6;
const MOVE_COUNT: usize = 7;
/// The lead that is 1 in its plane.
const LEAD_UNIT: f32 = 4.0;

/// Positions of one board.
pub struct Planes {
    pub board: Board,
    /// `[positions, PLANES, height + 1, width + 1]`
    pub shape: [usize; 4],
    pub numbers: Vec<f32>,
}

/// What a network should say of positions of one board.
pub struct PlaneBatch {
    pub planes: Planes,
    /// `[positions, lines]`
    pub policy: Vec<f32>,
    /// `[positions]`
    pub value: Vec<f32>,
}

/// Where a line lies in the first two planes, read as one row. A network's logits come in two such planes.
pub fn cell_of(board: Board, line: Line) -> usize {
    let [(x, y), (other_x, other_y)] = board.dots(line);
    let plane = usize::from(x == other_x);
    (plane * (board.height() + 1) + y.min(other_y)) * (board.width() + 1) + x.min(other_x)
}

impl Planes {
    /// There must be at least one.
    pub fn of(positions: &[Position]) -> Planes {
        let board = positions[0].board();
        let shape = [positions.len(), PLANES, board.height() + 1, board.width() + 1];
        let area = shape[2] * shape[3];
        let cells = Vec::from_iter(board.lines().map(|line| cell_of(board, line)));

        let mut numbers = vec![0.0; positions.len() * PLANES * area];
        for (position, planes) in positions.iter().zip(numbers.chunks_mut(PLANES * area)) {
            for (line, cell) in board.lines().zip(&cells) {
                planes[if position.is_free(line) { 0 } else { DRAWN * area } + cell] = 1.0;
            }
            for cell in board.cells().filter(|&cell| position.degree(cell) > 0) {
                let (x, y) = board.corner(cell);
                planes[OPEN_BOXES * area + y * shape[3] + x] = 1.0;
            }

            let mut fill = |plane: usize, number: f32| planes[plane * area..][..area].fill(number);
            fill(LEAD, position.lead() as f32 / LEAD_UNIT);
            // The colour goes by the lines alone, since the same position is worth the same to either side.
            fill(COLOUR, f32::from(position.likely_mover() == Side::A));
            fill(MOVE_COUNT, position.drawn_lines().count() as f32 / board.line_count() as f32);
        }
        Planes { board, shape, numbers }
    }
}

impl PlaneBatch {
    /// One for each board among the examples.
    pub fn of(examples: &[Example]) -> Vec<PlaneBatch> {
        let boards = Vec::from_iter(examples.iter().map(|example| example.position.board()));
        let on_board = |&board: &Board| {
            let own = Vec::from_iter(examples.iter().filter(|example| example.position.board() == board));
            let mut policy = vec![0.0; own.len() * board.line_count()];

            for (example, shares) in own.iter().zip(policy.chunks_mut(board.line_count())) {
                for (line, share) in example.position.free_lines().zip(example.line_policy()) {
                    shares[line.index()] = share;
                }
            }
            let planes = Planes::of(&Vec::from_iter(own.iter().map(|example| example.position)));
            PlaneBatch { planes, policy, value: own.iter().map(|example| example.value_target()).collect() }
        };
        distinct(&boards).map(on_board).collect()
    }
}

/// Evaluates positions board by board. `network` returns their logits, `[positions, lines]`, and their values.
pub fn evaluate(
    positions: &[Position],
    mut network: impl FnMut(Planes) -> Result<(Vec<f32>, Vec<f32>)>,
) -> Result<Vec<Evaluation>> {
    let boards = Vec::from_iter(positions.iter().map(Position::board));
    let mut evaluations = vec![None; positions.len()];

    for &board in distinct(&boards) {
        let indices = Vec::from_iter((0..boards.len()).filter(|&index| boards[index] == board));
        let (logits, values) =
            network(Planes::of(&Vec::from_iter(indices.iter().map(|&index| positions[index]))))?;
        ensure!(!logits.iter().chain(&values).any(|number| number.is_nan()), "the network gave NaN");

        for ((index, logits), value) in indices.into_iter().zip(logits.chunks(board.line_count())).zip(values)
        {
            evaluations[index] =
                Some(Evaluation::with_value(&positions[index], |line| logits[line.index()], value));
        }
    }
    Ok(evaluations.into_iter().flatten().collect())
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use super::*;

    #[test]
    fn each_plane_shows_what_it_says() {
        // B has taken the left box of two, and is still to move.
        let planes = Planes::of(&[position("2x1:0,2,3,5")]);
        assert_eq!(planes.shape, [1, 8, 2, 3]);

        let expected = [
            [0, 4, 0, 0, 4, 0],
            [0, 0, 4, 0, 0, 0],
            [4, 0, 0, 4, 0, 0],
            [4, 4, 0, 0, 0, 0],
            [0, 4, 0, 0, 0, 0],
            [1; 6],
            [0; 6],
        ];
        let (first_planes, move_count) = planes.numbers.split_at(MOVE_COUNT * 6);
        assert_eq!(
            first_planes,
            Vec::from_iter(expected.as_flattened().iter().map(|&quarters| quarters as f32 / 4.0))
        );
        assert_eq!(move_count, [4.0 / 7.0; 6]);

        let colour = |typed| Planes::of(&[position(typed)]).numbers[COLOUR * 6];
        assert_eq!(["2x1", "2x1:0", "2x1:0,2"].map(colour), [1.0, 0.0, 1.0]);
    }
}
