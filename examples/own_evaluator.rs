//! Plugs an evaluator of your own into the search, and scores it on the puzzles.
//!
//!     cargo run --release --example own_evaluator

use anyhow::Result;
use dotzero::{Evaluation, Evaluator, Line, Position, Puzzle, best_line};

/// Likes lines that offer no box, and has no idea who is ahead.
struct Cautious;

impl Evaluator for Cautious {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let evaluate = |position: &Position| {
            let logit = |line| if offers_a_box(position, line) { 0.0 } else { 1.0 };
            Evaluation::new(position, logit, [])
        };
        Ok(positions.iter().map(evaluate).collect())
    }
}

fn offers_a_box(position: &Position, line: Line) -> bool {
    let mut after = *position;
    let passes_the_turn = after.play(line).is_ok_and(|boxes| boxes == 0);
    passes_the_turn && after.free_lines().any(|reply| { after }.play(reply).is_ok_and(|boxes| boxes > 0))
}

fn main() -> Result<()> {
    let puzzles = Puzzle::suite("berlekamp")?;
    for sims in [1, 100, 10_000] {
        let mut solved = 0;
        for puzzle in &puzzles {
            let line = best_line(puzzle.position(), &mut Cautious, sims)?;
            solved += usize::from(puzzle.is_solved_by(line));
        }
        println!("{sims:>6} simulations: {solved} of {}", puzzles.len());
    }
    Ok(())
}
