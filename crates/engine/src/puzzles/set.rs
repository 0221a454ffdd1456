//! The puzzles of several suites or files, each with a name.

use std::path::Path;

use anyhow::Result;
use dotzero_core::game::{Board, Line};
use dotzero_core::message::Message;
use dotzero_core::words::{nearest, quoted, unknown};
use serde::Serialize;

use super::PuzzleRow;
use crate::host::Host;
use crate::rows::InputRow;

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
    /// Among all the rows of that suite or file, from 0.
    pub index: usize,
    pub puzzle: PuzzleRow,
}

/// A puzzle in a list of them.
#[derive(Serialize)]
pub struct ListedPuzzle<'a> {
    suite: &'a str,
    name: &'a str,
    board: Board,
    answers: &'a [Line],
}

impl NamedPuzzle {
    pub fn row(&self) -> ListedPuzzle<'_> {
        ListedPuzzle {
            suite: &self.suite,
            name: &self.name,
            board: self.puzzle.position().board(),
            answers: &self.puzzle.answers,
        }
    }
}

impl PuzzleSet {
    /// A row without a name is named by its suite and its number.
    pub fn add_rows(
        &mut self,
        suite: &str,
        rows: impl Iterator<Item = Result<InputRow>>,
        host: Host,
    ) -> Result<()> {
        let stem = Path::new(suite).file_prefix().unwrap_or_default().to_string_lossy();

        for (number, input) in (1..).zip(rows) {
            let input = input?;
            host.stop.check()?;
            host.progress.advance(1);

            let name = input.row.name.clone().unwrap_or_else(|| format!("{stem}-{number}"));
            match PuzzleRow::from_row(input.row) {
                Some(puzzle) => {
                    self.puzzles.push(NamedPuzzle { suite: suite.into(), name, index: number - 1, puzzle })
                }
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
            None => Message::from(format!("unknown puzzle {}; ", quoted(typed)))
                .field("list")
                .then(" shows the names")
                .into(),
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
