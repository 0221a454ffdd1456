//! Positions with known answers, and how a player does on them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Outcome, Position};
use dotzero_core::rng::Rng;

use crate::base::progress::Silent;
use crate::base::threads::JobOptions;
use crate::dataset::{PositionSource, Row};
use crate::player::{Player, Task, Turn, play_all};

/// A position, and the lines that solve it.
///
/// ```
/// let problems = dotzero::Puzzle::suite("berlekamp")?;
/// let third = &problems[2];
/// assert!(third.is_solved_by(third.position().board().line(7)?));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Puzzle {
    pub(crate) row: Row,
    pub(crate) answers: Vec<Line>,
}

impl Puzzle {
    /// The puzzles of a built-in suite, or of a file of position rows, as `dotzero puzzles` takes them.
    pub fn suite(name: &str) -> Result<Vec<Puzzle>> {
        let (mut source, mut puzzles) = (PositionSource::open_set(name)?, Vec::new());
        while let Some(found) = source.next()? {
            puzzles.extend(Puzzle::from_row(found.row));
        }
        Ok(puzzles)
    }

    /// The position to find a line in.
    pub fn position(&self) -> &Position {
        self.row.position()
    }

    /// A row is a puzzle if it has `answers`, or exact margins by which its lines differ in outcome.
    pub(crate) fn from_row(row: Row) -> Option<Puzzle> {
        let answers = row.answers.clone().or_else(|| {
            let (margins, lead) = (row.margins.as_ref()?, row.position().lead());
            let best = Outcome::of(lead + row.margin?);
            let lines: Vec<Line> =
                margins.iter().filter(|m| Outcome::of(lead + m.1) == best).map(|m| m.0).collect();
            (lines.len() < margins.len()).then_some(lines)
        })?;
        Some(Puzzle { row, answers })
    }

    /// Whether `line` is an answer, or equal to one.
    pub fn is_solved_by(&self, line: Line) -> bool {
        Candidates::of(self.row.position(), true)
            .equals(line)
            .iter()
            .any(|equal| self.answers.contains(equal))
    }

    /// The boxes that `line` gets fewer than the best line. Each changes the margin by two.
    fn boxes_lost(&self, line: Line) -> Option<u32> {
        let &(_, margin) = self.row.margins.as_ref()?.iter().find(|known| known.0 == line)?;
        Some((self.row.margin? - margin).unsigned_abs() / 2)
    }
}

pub struct Attempt {
    pub line: Line,
    pub correct: bool,
    /// Zero where the margins are not known.
    pub boxes_lost: u32,
    pub time: Duration,
}

struct Question<'a> {
    puzzle: &'a Puzzle,
    attempt: Option<Attempt>,
}

impl Task for Question<'_> {
    fn game(&self) -> &Game {
        &self.puzzle.row.game
    }

    fn player(&self) -> Option<usize> {
        self.attempt.is_none().then_some(0)
    }

    fn decided(&mut self, Turn { decision, .. }: Turn) -> Result<()> {
        let (line, time) = (decision.line, decision.time);
        let boxes_lost = self.puzzle.boxes_lost(line).unwrap_or(0);
        self.attempt = Some(Attempt { line, correct: self.puzzle.is_solved_by(line), boxes_lost, time });
        Ok(())
    }
}

/// The player's attempt at each puzzle. `tick` is called for each.
pub fn attempt(
    player: &Player,
    puzzles: &[Puzzle],
    job: JobOptions,
    tick: impl Fn() + Sync,
) -> Result<Vec<Attempt>> {
    let mut attempts = BTreeMap::new();
    let keep = |index, question: Question| {
        attempts.insert(index, question.attempt);
        tick();
        Ok(())
    };
    let ask = |index: usize, _: &mut Rng| Question { puzzle: &puzzles[index], attempt: None };

    play_all(&[player], &Vec::from_iter(0..puzzles.len()), ask, keep, &Silent, job)?;
    Ok(attempts.into_values().flatten().collect())
}
