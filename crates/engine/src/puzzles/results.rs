//! How players do on a set of puzzles: on each, by suite, and in all.

use anyhow::Result;
use dotzero_core::game::Line;
use serde::Serialize;

use super::{Attempt, PuzzleRow, PuzzleSet, attempt};
use crate::host::{JobOptions, Progress};
use crate::matches::wilson;
use crate::player::Player;

/// One player's results.
pub struct PlayerResults {
    /// In the order of the set's puzzles.
    pub attempts: Vec<AttemptRow>,
    pub summary: SummaryRow,
}

#[derive(Serialize)]
pub struct AttemptRow {
    pub player: String,
    pub suite: String,
    pub name: String,
    pub index: usize,
    pub line: Line,
    pub answers: Vec<Line>,
    pub correct: bool,
    pub seconds: f64,
    #[serde(skip)]
    pub boxes_lost: u32,
}

/// The row that follows a player's attempts.
#[derive(Serialize)]
pub struct SummaryRow {
    /// Always true. It tells this row from the others.
    summary: bool,
    pub player: String,
    pub solved: usize,
    pub total: usize,
    pub skipped: usize,
    pub boxes_lost: u32,
}

/// A player's totals on one suite.
pub struct SuiteScore<'a> {
    pub suite: &'a str,
    pub solved: usize,
    pub total: usize,
    pub boxes_lost: u32,
}

impl SuiteScore<'_> {
    pub fn share(&self) -> f64 {
        self.solved as f64 / self.total as f64
    }

    /// The share's 95 % interval.
    pub fn interval(&self) -> [f64; 2] {
        wilson(self.share(), self.total as f64)
    }
}

/// Has the player attempt every puzzle.
pub fn score_player(
    set: &PuzzleSet,
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<PlayerResults> {
    let puzzles: Vec<PuzzleRow> = set.puzzles.iter().map(|named| named.puzzle.clone()).collect();
    let label = &player.spec.label;
    progress.begin(label, puzzles.len(), "puzzles");

    let attempts = attempt(player, &puzzles, job, || progress.advance(1))?;
    Ok(PlayerResults::new(label, set, attempts))
}

impl PlayerResults {
    fn new(player: &str, set: &PuzzleSet, attempts: Vec<Attempt>) -> PlayerResults {
        let mut rows = Vec::new();
        for (named, attempt) in set.puzzles.iter().zip(attempts) {
            rows.push(AttemptRow {
                player: player.into(),
                suite: named.suite.clone(),
                name: named.name.clone(),
                index: named.index,
                line: attempt.line,
                answers: named.puzzle.answers.clone(),
                correct: attempt.correct,
                seconds: attempt.time.as_secs_f64(),
                boxes_lost: attempt.boxes_lost,
            });
        }

        let summary = SummaryRow {
            summary: true,
            player: player.into(),
            solved: count_solved(&rows),
            total: rows.len(),
            skipped: set.skipped,
            boxes_lost: count_boxes_lost(&rows),
        };
        PlayerResults { attempts: rows, summary }
    }

    pub fn by_suite(&self) -> impl Iterator<Item = SuiteScore<'_>> {
        self.attempts.chunk_by(|first, second| first.suite == second.suite).map(|attempts| SuiteScore {
            suite: &attempts[0].suite,
            solved: count_solved(attempts),
            total: attempts.len(),
            boxes_lost: count_boxes_lost(attempts),
        })
    }
}

fn count_solved(attempts: &[AttemptRow]) -> usize {
    attempts.iter().filter(|attempt| attempt.correct).count()
}

fn count_boxes_lost(attempts: &[AttemptRow]) -> u32 {
    attempts.iter().map(|attempt| attempt.boxes_lost).sum()
}
