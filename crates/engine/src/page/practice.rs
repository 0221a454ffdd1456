//! The puzzles that a person can practise on.

use anyhow::{Context, Result};
use dotzero_core::game::{Bounds, Line, Margin, Outcome};
use dotzero_solver::Solver;
use serde::Serialize;
use ts_rs::TS;

use super::game_address::GameAddress;
use crate::puzzles::PuzzleRow;
use crate::reading::{PositionSource, Suite};
use crate::rows::Row;

/// Each suite with its name on the page and what it has. After the book's, they go from easy to hard.
const BUILT_IN: [(&str, &str, &str); 5] = [
    ("berlekamp", "Berlekamp", "The problems of Elwyn Berlekamp's The Dots and Boxes Game"),
    ("3x3", "Easy", "3x3, with 8 to 22 lines left"),
    ("5x5-late", "Medium", "5x5, with 28 to 32 lines left"),
    ("5x5-middle", "Hard", "5x5, with 33 to 37 lines left"),
    ("5x5-early", "Very hard", "5x5, with 38 to 42 lines left"),
];

#[derive(Serialize, TS)]
pub struct PracticeSet {
    name: String,
    about: &'static str,
    count: usize,
    #[serde(skip)]
    puzzles: Vec<PuzzleRow>,
}

#[derive(Serialize, TS)]
pub struct PuzzleView {
    name: Option<String>,
    game: GameAddress,
    /// What the mover is asked to reach, if the answers are all the lines that do.
    outcome: Option<Outcome>,
    /// Whether they are the lines with the best margin instead.
    every_box: bool,
    answers: Vec<Line>,
}

impl PracticeSet {
    pub fn built_in() -> Result<Vec<PracticeSet>> {
        let mut sets = Vec::new();

        for (suite, name, about) in BUILT_IN {
            let rows = PositionSource::of_suite(Suite::named(suite).context("a suite is missing")?)?;
            let mut puzzles = PuzzleRow::all_of(rows.into_rows())?;
            if suite != "berlekamp" {
                // Taking a box that lies there is no puzzle to a person.
                puzzles.retain(PuzzleRow::has_wrong_candidate);
                puzzles.sort_by_cached_key(|puzzle| Solver::difficulty(puzzle.position()));
            }
            sets.push(PracticeSet { name: name.into(), about, count: puzzles.len(), puzzles });
        }
        Ok(sets)
    }

    /// `None` if no row is a puzzle.
    pub fn new(name: &str, about: &'static str, rows: Vec<Row>) -> Option<PracticeSet> {
        let puzzles: Vec<PuzzleRow> = rows.into_iter().filter_map(PuzzleRow::from_row).collect();
        (!puzzles.is_empty()).then(|| PracticeSet { name: name.into(), about, count: puzzles.len(), puzzles })
    }

    /// `number` counts from 1.
    pub fn find<'a>(
        mut sets: impl Iterator<Item = &'a PracticeSet>,
        name: &str,
        number: usize,
    ) -> Result<&'a PuzzleRow> {
        let set = sets.find(|set| set.name == name).context("there is no such set of puzzles")?;
        let found = number.checked_sub(1).and_then(|index| set.puzzles.get(index));
        found.with_context(|| format!("the puzzles of {name} are 1 to {}", set.count))
    }
}

impl PuzzleView {
    pub fn of(puzzle @ PuzzleRow { row, answers }: &PuzzleRow) -> Result<PuzzleView> {
        let lead = row.position().lead();
        let proven = row.margin.filter(|_| row.exact).map(Bounds::exactly).or(row.bounds);

        let is_solved_just_by = |margins: &[(Line, Margin)], does_it: &dyn Fn(Margin) -> bool| {
            margins.iter().all(|&(line, margin)| puzzle.is_solved_by(line) == does_it(margin))
        };
        let outcome =
            proven.and_then(|margin| (margin + lead).outcome()).filter(|&outcome| match &row.margins {
                Some(margins) => is_solved_just_by(margins, &|margin| Outcome::of(lead + margin) == outcome),
                // As `review` writes a puzzle whose margins are out of reach.
                None => row.bounds.is_some(),
            });
        let is_by_margin = |margins| is_solved_just_by(margins, &|margin| Some(margin) == row.margin);

        Ok(PuzzleView {
            name: row.name.clone(),
            game: GameAddress::of(&row.game)?,
            outcome,
            every_box: outcome.is_none() && row.margins.as_deref().is_some_and(is_by_margin),
            answers: answers.clone(),
        })
    }
}
