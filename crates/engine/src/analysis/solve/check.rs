//! Checks a kept table by the rules alone: each position's margin must be the best that its lines lead to.
//!
//! If that holds everywhere, and the end of the game has the margin 0, the table is right. It knows nothing of chains,
//! halves or mirrors, so it shares no mistake with the solver.

use std::sync::Arc;

use anyhow::{Context, Result};
use dotzero_core::game::{Game, Margin, Position};
use dotzero_core::rng::Rng;
use dotzero_solver::{KeptTables, Shelf};
use rand::RngExt;
use rand::seq::IteratorRandom;
use serde::Serialize;

use super::SolveRequest;
use crate::host::Host;
use crate::rows::Row;

/// Games of random lines give boxes away at once, and would miss the middle of the table.
const SHARE_OF_SAFE_LINES: f64 = 0.8;

#[derive(Serialize)]
pub struct TableCheck {
    pub checked: usize,
    /// The table lacks a few positions that no good line leads to.
    pub skipped: usize,
    pub wrong: Vec<Row>,
}

impl SolveRequest {
    /// At so many random positions that can follow from `root`.
    pub fn check(&self, root: &Position, count: usize, host: Host) -> Result<TableCheck> {
        let shelf = self.shelf(host)?;
        let tables = shelf.clone().map(|shelf| KeptTables::new(shelf as Arc<dyn Shelf>));
        let table = tables.and_then(|tables| tables.table_for(root, host.stop));
        host.stop.check()?;
        let table = table
            .context("no table is kept for this position; only a long solve of every line leaves one")?;

        let found = check(root, count, |position| table.margin(position), &mut Rng::seeded(self.seed), host)?;

        let Some(shelf) = shelf else { return Ok(found) };
        let damage = shelf.end_position(false).map(|failure| failure.to_string()).or(shelf.take_news().pop());
        anyhow::ensure!(
            shelf.kept().iter().any(|label| label.has(root)) && damage.is_none(),
            "the table is not whole; solve the position that it is of again, which mends it. {}",
            damage.unwrap_or("A file is missing.".into())
        );
        Ok(found)
    }
}

fn check(
    root: &Position,
    count: usize,
    margin_of: impl Fn(&Position) -> Option<Margin>,
    rng: &mut Rng,
    host: Host,
) -> Result<TableCheck> {
    let mut positions = Vec::from_iter((0..count).map(|_| random_position(root, rng)));
    // Those that are equally far from the end lie in the same files.
    positions.sort_by_key(|position| position.free_count() as isize - position.open_boxes() as isize);

    let mut found = TableCheck { checked: 0, skipped: 0, wrong: Vec::new() };
    host.progress.begin("checking", count, "positions");

    for position in positions {
        host.stop.check()?;
        host.progress.advance(1);

        let by_line = position.free_lines().map(|line| {
            let (boxes, rest) = (position.gain(line) as Margin, margin_of(&position.after(line))?);
            Some(if boxes > 0 { boxes + rest } else { -rest })
        });
        let Some((margin, by_line)) = margin_of(&position).zip(by_line.collect::<Option<Vec<Margin>>>())
        else {
            found.skipped += 1;
            continue;
        };

        found.checked += 1;
        if margin != by_line.into_iter().max().unwrap_or(0) {
            found.wrong.push(Row::new(Game::starting_at(position, Vec::new())));
        }
    }
    Ok(found)
}

fn random_position(root: &Position, rng: &mut Rng) -> Position {
    let mut position = *root;

    for _ in 0..rng.random_range(0..=root.free_count()) {
        let safe = position.free_lines().filter(|&line| position.is_safe(line)).choose(rng);
        let line =
            safe.filter(|_| rng.random_bool(SHARE_OF_SAFE_LINES)).or(position.free_lines().choose(rng));
        position = line.map_or(position, |line| position.after(line));
    }
    position
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::{BruteForce, board, position};

    use super::*;
    use crate::testing::{host, stop};

    #[test]
    fn a_right_table_passes_and_one_with_a_few_wrong_margins_fails() {
        let truth = BruteForce::new(board("3x2"));
        let wrong_in = |margin_of: &dyn Fn(&Position) -> Option<Margin>| {
            check(&position("3x2"), 2000, margin_of, &mut Rng::seeded(1), host(&stop())).unwrap().wrong.len()
        };

        assert_eq!(wrong_in(&|position| Some(truth.margin(position))), 0);
        let is_spoilt =
            |position: &Position| position.free_lines().map(|line| line.index()).sum::<usize>() == 77;
        assert!(
            wrong_in(&|position| Some(truth.margin(position) + 2 * Margin::from(is_spoilt(position)))) > 0
        );
    }
}
