//! An evaluator that knows nothing: flat priors, and the margin of one random game.

use anyhow::Result;
use rand::RngExt;

use super::{Evaluation, Evaluator, EvaluatorFactory};
use crate::game::{Board, Margin, Position};
use crate::rng::Rng;

/// Evaluates each position by one [`playout`].
pub struct Rollouts(pub Rng);

impl Evaluator for Rollouts {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let evaluate = |position| Evaluation::new(position, |_| 0.0, [(playout(position, &mut self.0), 1.0)]);
        Ok(positions.iter().map(evaluate).collect())
    }
}

/// Makes [`Rollouts`], each with a seed of its own.
pub struct RolloutFactory;

impl EvaluatorFactory for RolloutFactory {
    fn new_evaluator(&self, rng: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(Rollouts(Rng::seeded(rng.seed()))))
    }

    fn is_random(&self) -> bool {
        true
    }
}

/// The margin that the mover gets when both players draw lines at random.
pub fn playout(position: &Position, rng: &mut Rng) -> Margin {
    const OUTSIDE: usize = Board::MAX_BOXES;
    let board = position.board();

    // The free sides of each box. The outside starts at zero and wraps, so it never reaches zero again.
    let mut degrees = [0u16; OUTSIDE + 1];
    for cell in board.cells() {
        degrees[cell.index()] = position.degree(cell) as u16;
    }

    let mut lines = Vec::with_capacity(board.line_count());
    for line in position.free_lines() {
        lines.push(line);
    }

    let mut margin = 0;
    // 1 on the first mover's turn, and -1 on the other player's.
    let mut sign = 1;

    while !lines.is_empty() {
        let line = lines.swap_remove(rng.random_range(0..lines.len() as u32) as usize);

        let mut gain = 0;
        for cell in board.beside(line) {
            let degree = &mut degrees[cell.map_or(OUTSIDE, |cell| cell.index())];
            *degree = degree.wrapping_sub(1);
            gain += Margin::from(*degree == 0);
        }

        margin += sign * gain;
        // The turn passes unless a box was closed. A branch here would often be mispredicted.
        sign *= 2 * gain.min(1) - 1;
    }
    margin
}
