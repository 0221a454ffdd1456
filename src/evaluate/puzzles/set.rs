//! The puzzles of several suites or files, each with a name.

use std::path::Path;

use anyhow::{Result, anyhow};
use dotzero_core::game::{Board, Line};
use dotzero_core::words::{nearest, quoted, unknown};
use serde::Serialize;

use super::Puzzle;
use crate::base::progress::Progress;
use crate::dataset::{InputRow, PositionSource, Suite};

#[derive(Default)]
pub struct PuzzleSet {
    pub puzzles: Vec<NamedPuzzle>,
    /// The rows that were no puzzles.
    pub skipped: usize,
}

pub struct NamedPuzzle {
    /// A built-in suite's name, or a file's.
    pub suite: String,
    pub name: String,
    pub puzzle: Puzzle,
}

/// A puzzle in a list of them.
#[derive(Serialize)]
pub struct PuzzleRow<'a> {
    suite: &'a str,
    name: &'a str,
    board: Board,
    answers: &'a [Line],
}

impl NamedPuzzle {
    pub fn row(&self) -> PuzzleRow<'_> {
        PuzzleRow {
            suite: &self.suite,
            name: &self.name,
            board: self.puzzle.position().board(),
            answers: &self.puzzle.answers,
        }
    }
}

impl PuzzleSet {
    /// Each source is a built-in suite, or a file of position rows.
    pub fn read(sources: &[String], progress: &dyn Progress) -> Result<PuzzleSet> {
        let mut set = PuzzleSet::default();
        progress.begin("reading", 0, "rows");

        for source in sources {
            set.add_source(source, progress)?;
        }
        set.remark_if_empty(progress);
        Ok(set)
    }

    pub fn remark_if_empty(&self, progress: &dyn Progress) {
        if self.puzzles.is_empty() {
            progress.remark(
                "There is no puzzle here: a row needs `answers`, or `margins` whose lines differ in result.",
            );
        }
    }

    pub fn add_source(&mut self, source: &str, progress: &dyn Progress) -> Result<()> {
        let suite = Suite::named(source).map_or(source, |suite| suite.name);
        self.add_rows(suite, PositionSource::open_set(source)?.into_rows(), progress)
    }

    /// A row without a name is named by its suite and its number.
    pub fn add_rows(
        &mut self,
        suite: &str,
        rows: impl Iterator<Item = Result<InputRow>>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let stem = Path::new(suite).file_prefix().unwrap_or_default().to_string_lossy();

        for (number, input) in (1..).zip(rows) {
            let input = input?;
            progress.advance(1);

            let name = input.row.name.clone().unwrap_or_else(|| format!("{stem}-{number}"));
            match Puzzle::from_row(input.row) {
                Some(puzzle) => self.puzzles.push(NamedPuzzle { suite: suite.into(), name, puzzle }),
                None => self.skipped += 1,
            }
        }
        Ok(())
    }

    /// Keeps the puzzles with these names, each of which must exist.
    pub fn keep_only(&mut self, names: &[String]) -> Result<()> {
        for name in names {
            if !self.puzzles.iter().any(|named| is_same_name(&named.name, name)) {
                return Err(self.unknown_puzzle(name));
            }
        }

        self.puzzles.retain(|named| names.iter().any(|name| is_same_name(&named.name, name)));
        self.skipped = 0;
        Ok(())
    }

    fn unknown_puzzle(&self, typed: &str) -> anyhow::Error {
        let names: Vec<&str> = self.puzzles.iter().map(|named| named.name.as_str()).collect();

        match nearest(typed, &names) {
            Some(name) => unknown("puzzle", typed, &[name]),
            None => anyhow!("unknown puzzle {}; --list shows the names", quoted(typed)),
        }
    }
}

/// `Berlekamp-003` is `berlekamp-3`.
fn is_same_name(first: &str, second: &str) -> bool {
    normalised(first) == normalised(second)
}

fn normalised(name: &str) -> String {
    let name = name.trim().to_lowercase();

    match name.rsplit_once('-') {
        Some((stem, number)) => format!("{stem}-{}", number.trim_start_matches('0')),
        None => name,
    }
}
