//! Where a player fails: its score on each kind of puzzle, and how it differs from another's on the same ones.

use std::collections::BTreeMap;

use dotzero_core::game::{Line, Offer, Position};
use serde::{Deserialize, Serialize};

use super::{PlayerResults, PuzzleRow, PuzzleSet};
use crate::matches::wilson;

/// Free lines are counted in steps of so many.
const LINES_A_CLASS: usize = 4;
/// Games that end further apart than this are one class.
const WIDEST_ENDING: i32 = 5;

/// What puzzles are sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Breakdown {
    Lines,
    Closeness,
    Answer,
}

/// A player's score on one class of puzzles.
#[derive(Serialize)]
pub struct ClassScore {
    pub by: Breakdown,
    pub class: String,
    pub player: String,
    pub solved: usize,
    pub total: usize,
    pub share: f64,
    pub interval: [f64; 2],
}

/// How much more of the same puzzles `a` solves than `b`, as a share of all.
#[derive(Serialize)]
pub struct PairedDifference {
    pub a: String,
    pub b: String,
    pub only_a: usize,
    pub only_b: usize,
    pub total: usize,
    pub difference: f64,
    pub interval: [f64; 2],
}

impl Breakdown {
    /// With its place among the classes.
    fn class(self, puzzle: &PuzzleRow) -> (usize, String) {
        let position = puzzle.position();

        match (self, puzzle.row.margin) {
            (Breakdown::Lines, _) => {
                let least = position.free_count() / LINES_A_CLASS * LINES_A_CLASS;
                (least, format!("{least} to {} free lines", least + LINES_A_CLASS - 1))
            }
            (Breakdown::Closeness, None) => (usize::MAX, "margin not known".into()),
            (Breakdown::Closeness, Some(margin)) => match (position.lead() + margin).abs() {
                0 => (0, "a draw".into()),
                boxes @ ..WIDEST_ENDING => (boxes as usize, format!("decided by {boxes}")),
                _ => (WIDEST_ENDING as usize, format!("decided by {WIDEST_ENDING} or more")),
            },
            (Breakdown::Answer, _) => {
                let (place, kind) =
                    puzzle.answers.iter().map(|&line| kind_of(position, line)).min().unwrap_or_default();
                (place, kind.into())
            }
        }
    }

    pub fn scores(self, set: &PuzzleSet, results: &PlayerResults) -> Vec<ClassScore> {
        let mut counts = BTreeMap::<_, [usize; 2]>::new();
        for (named, attempt) in set.puzzles.iter().zip(&results.attempts) {
            let [solved, total] = counts.entry(self.class(&named.puzzle)).or_default();
            *solved += usize::from(attempt.correct);
            *total += 1;
        }

        let score = |((_, class), [solved, total]): (_, [usize; 2])| {
            let share = solved as f64 / total as f64;
            let player = results.summary.player.clone();
            ClassScore {
                by: self,
                class,
                player,
                solved,
                total,
                share,
                interval: wilson(share, total as f64),
            }
        };
        counts.into_iter().map(score).collect()
    }
}

/// The plainest comes first. A puzzle counts as a sacrifice only if no safe line solves it.
fn kind_of(position: &Position, line: Line) -> (usize, &'static str) {
    match position.offer() {
        _ if position.gain(line) > 0 => (0, "taking a box"),
        Offer::Nothing if position.is_safe(line) => (1, "a safe line"),
        Offer::Nothing if position.safe_count() == 0 => (2, "opening a chain or a loop"),
        Offer::Nothing => (3, "a sacrifice"),
        _ => (4, "double-dealing"),
    }
}

impl PairedDifference {
    /// The interval is that of Agresti and Min, 2005, which holds with few puzzles too.
    pub fn new(a: &PlayerResults, b: &PlayerResults) -> PairedDifference {
        let count = |wanted| {
            a.attempts.iter().zip(&b.attempts).filter(|(a, b)| (a.correct, b.correct) == wanted).count()
        };
        let (only_a, only_b, total) = (count((true, false)), count((false, true)), a.attempts.len());

        PairedDifference {
            a: a.summary.player.clone(),
            b: b.summary.player.clone(),
            only_a,
            only_b,
            total,
            difference: (only_a as f64 - only_b as f64) / total.max(1) as f64,
            interval: paired_interval(only_a, only_b, total),
        }
    }
}

fn paired_interval(only_a: usize, only_b: usize, total: usize) -> [f64; 2] {
    let (a, b, n) = (only_a as f64 + 0.5, only_b as f64 + 0.5, total as f64 + 2.0);
    let half_width = 1.96 * (a + b - (a - b).powi(2) / n).sqrt() / n;
    [-half_width, half_width].map(|offset| ((a - b) / n + offset).clamp(-1.0, 1.0))
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use dotzero_core::testing::position;
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_paired_interval_holds_the_truth_nineteen_times_in_twenty() {
        let mut rng = Rng::seeded(1);
        let holds_the_truth = |_: &usize| {
            let draws = Vec::from_iter((0..300).map(|_| rng.random::<f64>()));
            let count =
                |range: std::ops::Range<f64>| draws.iter().filter(|draw| range.contains(draw)).count();
            let [low, high] = paired_interval(count(0.0..0.08), count(0.08..0.11), draws.len());
            (low..high).contains(&0.05)
        };
        assert!((1870..1940).contains(&(0..2000).filter(holds_the_truth).count()));
    }

    #[test]
    fn answers_are_named_in_the_games_words() {
        for (typed, line, kind) in [
            ("3x3:0,1,2,4,6,10,11,12,13,18,19", 7, "a sacrifice"),
            ("2x2", 0, "a safe line"),
            ("2x1:0,1,5,6", 2, "opening a chain or a loop"),
            ("2x1:0,1,5,6,2", 3, "taking a box"),
            ("2x1:0,1,5,6,2", 4, "double-dealing"),
        ] {
            let position = position(typed);
            assert_eq!(kind_of(&position, position.board().line(line).unwrap()).1, kind, "{typed}");
        }
    }
}
