//! Puzzles, for those who score an evaluator of their own.

use anyhow::Result;
use dotzero_core::game::{Line, Position};
use dotzero_engine::puzzles::PuzzleRow;

use crate::dataset::open_set;

/// A position, and the lines that solve it.
///
/// ```
/// let problems = dotzero::Puzzle::suite("berlekamp")?;
/// let third = &problems[2];
/// assert!(third.is_solved_by(third.position().board().line(7)?));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Puzzle(PuzzleRow);

impl Puzzle {
    /// The puzzles of a built-in suite, or of a file of position rows, as `dotzero puzzles` takes them.
    pub fn suite(name: &str) -> Result<Vec<Puzzle>> {
        let puzzles = PuzzleRow::all_of(open_set(name)?.into_rows())?;
        Ok(puzzles.into_iter().map(Puzzle).collect())
    }

    /// The position to find a line in.
    pub fn position(&self) -> &Position {
        self.0.position()
    }

    /// Whether `line` is an answer, or equal to one.
    pub fn is_solved_by(&self, line: Line) -> bool {
        self.0.is_solved_by(line)
    }
}
