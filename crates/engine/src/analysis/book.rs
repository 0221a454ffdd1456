//! The use case `book`: builds an opening book, or extends one.
//!
//! The next position is always the one that the fewest and the best lines lead to. See Lincke, "Strategies for the
//! Automatic Construction of Opening Books", 2000, which calls that drop-out expansion.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_core::game::{Game, StartingBoard};
use serde_json::json;

use super::analyse::{RankedLine, analyse};
use crate::host::{Host, JobOptions, Silent, Stop, parallel_map};
use crate::player::{
    Book, BookEntry, BookLine, ModelSource, Player, PlayerKind, PlayerSpec, book_key, inputs_of,
    load_players, start_job,
};
use crate::rows::{InputRow, Row};

/// A line that is worse than the best by so much is followed one move less far.
const VALUE_A_MOVE: f64 = 0.02;
/// The value of a line with a smaller share of the visits is too unsure to play by.
const LEAST_SHARE: f64 = 0.02;

pub struct BookRequest {
    pub out: PathBuf,
    pub board: StartingBoard,
    /// In all, with those that it has already.
    pub positions: usize,
    pub player: PlayerSpec,
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl BookRequest {
    /// `rows` are those that `out` has. It is written again as it grows. Returns its number of positions.
    pub fn run(&self, mut rows: Vec<InputRow>, host: Host) -> Result<usize> {
        ensure!(
            self.player.kind == PlayerKind::Mcts,
            "a book is made by `mcts`, and not by `{}`",
            self.player
        );
        let mut book = Book::of(&rows)?;

        let specs = std::slice::from_ref(&self.player);
        let players = load_players(specs, self.model.as_ref(), host)?;
        let job = start_job(&players, self.seed, host);
        host.progress.begin("searching", self.positions.saturating_sub(rows.len()), "positions");

        while rows.len() < self.positions {
            let games = next_positions(&book, self.board, job.threads.min(self.positions - rows.len()));
            if games.is_empty() {
                break;
            }

            let mut file = host.storage.create(&self.out, &inputs_of(specs, self.model.as_ref()), &Silent)?;
            let search = |index: usize, stop: &Stop| {
                searched(&games[index], &players[0], JobOptions { threads: 1, stop, ..job })
            };
            rows.extend(parallel_map(games.len(), job.threads, job.stop, search)?);
            book = Book::of(&rows)?;

            rows.iter().try_for_each(|input| file.write(&input.fields))?;
            file.finish()?;
            host.progress.advance(games.len());
        }
        Ok(rows.len())
    }
}

/// Up to `count` that the book lacks, the most wanted first.
fn next_positions(book: &Book, board: StartingBoard, count: usize) -> Vec<Game> {
    let mut waiting = vec![(0.0, board.game())];
    let mut seen = HashSet::new();
    let mut lacking = Vec::new();

    while lacking.len() < count
        && let Some((cost, game)) = waiting.pop()
    {
        if game.position().is_over() || !seen.insert(book_key(game.position())) {
            continue;
        }
        let lines = book.lines(game.position());

        // After a proven line, the solver needs no book.
        for &(line, found) in lines.iter().filter(|(_, found)| found.proven.is_none()) {
            let cost = cost + 1.0 + (lines[0].1.value - found.value) / VALUE_A_MOVE;
            let mut next = game.clone();
            next.extend([line]);
            waiting.insert(waiting.partition_point(|&(other, _)| other > cost), (cost, next));
        }
        if lines.is_empty() {
            lacking.push(game);
        }
    }
    lacking
}

fn searched(game: &Game, player: &Player, job: JobOptions) -> Result<InputRow> {
    let analysis = analyse(game, player, &Silent, job)?;
    job.stop.check()?;

    let is_sure = |ranked: &&RankedLine| {
        ranked.line == analysis.best || f64::from(ranked.visits) > LEAST_SHARE * f64::from(analysis.sims)
    };
    let book_line = |ranked: &RankedLine| BookLine {
        line: ranked.line.index(),
        value: (ranked.value * 1e3).round() / 1e3,
        proven: ranked.proven,
    };
    let lines = Vec::from_iter(analysis.lines.iter().filter(is_sure).map(book_line));
    let sims = if lines[0].proven.is_some() { u32::MAX } else { analysis.sims };

    let mut input = InputRow::new(Row::new(game.clone()));
    input.fields = serde_json::from_value(json!(input.row))?;
    input.fields.insert("book".into(), json!(BookEntry { sims, lines }));
    Ok(input)
}
