//! Positions with known answers, and how a player does on them.

mod breakdown;
mod generations;
mod request;
mod results;
mod set;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Outcome, Position};
use dotzero_core::rng::Rng;

pub use self::breakdown::{Breakdown, ClassScore, PairedDifference};
pub use self::generations::GenerationScore;
pub use self::request::{PuzzleScores, PuzzleSource, PuzzlesRequest};
pub use self::results::{PlayerResults, score_player};
pub use self::set::{NamedPuzzle, PuzzleSet};
use crate::host::{JobOptions, Silent};
use crate::player::{DecidedMove, Player, Task, play_all};
use crate::rows::{InputRow, Row};

/// A row that is a puzzle: a position, and the lines that solve it.
#[derive(Clone, Debug)]
pub struct PuzzleRow {
    pub row: Row,
    pub answers: Vec<Line>,
}

impl PuzzleRow {
    /// The puzzles among these rows.
    pub fn all_of(rows: impl Iterator<Item = Result<InputRow>>) -> Result<Vec<PuzzleRow>> {
        rows.filter_map(|input| input.map(|input| PuzzleRow::from_row(input.row)).transpose()).collect()
    }

    /// The position to find a line in.
    pub fn position(&self) -> &Position {
        self.row.position()
    }

    /// A row is a puzzle if it has `answers`, or exact margins by which its lines differ in outcome.
    pub fn from_row(row: Row) -> Option<PuzzleRow> {
        let answers = row.answers.clone().or_else(|| lines_with_the_best_outcome(&row))?;
        Some(PuzzleRow { row, answers })
    }

    /// Whether `line` is an answer, or equal to one.
    pub fn is_solved_by(&self, line: Line) -> bool {
        let equals = Candidates::of(self.position(), true).equals(line);
        equals.iter().any(|equal| self.answers.contains(equal))
    }

    /// Without one, any player that keeps to the candidates would pass.
    pub fn has_wrong_candidate(&self) -> bool {
        Candidates::of(self.position(), true).lines().any(|line| !self.is_solved_by(line))
    }

    /// The boxes that `line` gets fewer than the best line. Each changes the margin by two.
    fn boxes_lost(&self, line: Line) -> Option<u32> {
        let &(_, margin) = self.row.margins.as_ref()?.iter().find(|&&(known, _)| known == line)?;
        Some((self.row.margin? - margin).unsigned_abs() / 2)
    }
}

/// `None` if the margins are not known, or if every line has the same outcome.
fn lines_with_the_best_outcome(row: &Row) -> Option<Vec<Line>> {
    let margins = row.margins.as_ref()?;
    let lead = row.position().lead();
    let best = Outcome::of(lead + row.margin?);

    let mut lines = Vec::new();
    for &(line, margin) in margins {
        if Outcome::of(lead + margin) == best {
            lines.push(line);
        }
    }
    (lines.len() < margins.len()).then_some(lines)
}

/// The line that a player chose in a puzzle.
pub struct Attempt {
    pub line: Line,
    pub correct: bool,
    /// Zero where the margins are not known.
    pub boxes_lost: u32,
    pub time: Duration,
}

/// A puzzle as a task for the driver. It ends after one move.
struct PuzzleTask<'a> {
    puzzle: &'a PuzzleRow,
    attempt: Option<Attempt>,
}

impl Task for PuzzleTask<'_> {
    fn game(&self) -> &Game {
        &self.puzzle.row.game
    }

    fn player(&self) -> Option<usize> {
        self.attempt.is_none().then_some(0)
    }

    fn decided(&mut self, DecidedMove { decision, .. }: DecidedMove) -> Result<()> {
        self.attempt = Some(Attempt {
            line: decision.line,
            correct: self.puzzle.is_solved_by(decision.line),
            boxes_lost: self.puzzle.boxes_lost(decision.line).unwrap_or(0),
            time: decision.time,
        });
        Ok(())
    }
}

/// The player's attempt at each puzzle. `tick` is called for each.
pub fn attempt(
    player: &Player,
    puzzles: &[PuzzleRow],
    job: JobOptions,
    tick: impl Fn() + Sync,
) -> Result<Vec<Attempt>> {
    let indices = Vec::from_iter(0..puzzles.len());
    let new_task = |index: usize, _: &mut Rng| PuzzleTask { puzzle: &puzzles[index], attempt: None };

    let mut attempts = BTreeMap::new();
    let done = |index, task: PuzzleTask| {
        attempts.insert(index, task.attempt);
        tick();
        Ok(())
    };

    play_all(&[player], &indices, new_task, done, &Silent, job)?;
    Ok(attempts.into_values().flatten().collect())
}
