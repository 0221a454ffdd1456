//! Reads files of rows for fitting, and holds some of their games out.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use dotzero_core::game::Board;
use dotzero_engine::host::{Progress, Stop};
use rustc_hash::FxHashMap;

use super::run_folder::{SHARDS, VALIDATION};
use super::validation::ValidationSet;
use crate::dataset::{PackedRows, ReplayBuffer, open_dataset, read_rows};

/// One game in so many is held out, up to a number of rows that is quick to measure.
const HELD_OUT_ONE_IN: u64 = 20;
const MOST_HELD_OUT_ROWS: usize = 20_000;

pub struct FitData {
    pub rows: ReplayBuffer,
    /// Whole games, since the rows of one game give each other away.
    pub held_out: ReplayBuffer,
    /// The rows that had nothing to learn from.
    pub skipped: usize,
    /// The board with the most rows.
    pub board: Option<Board>,
}

impl FitData {
    pub fn read(paths: &[PathBuf], progress: &dyn Progress, stop: &Stop) -> Result<FitData> {
        progress.begin("reading", 0, "rows");
        let mut split = HeldOutSplit::default();
        let mut rows_by_board = FxHashMap::<Board, usize>::default();
        let mut skipped = 0;
        let mut validation_sets = FxHashMap::default();

        for (file, path) in paths.iter().enumerate() {
            let validation = match validation_sets.entry(validation_file_beside(path)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let rows = new.key().as_deref().map(|path| read_rows(path)?.collect()).transpose()?;
                    new.insert(ValidationSet::new(rows.unwrap_or_default()))
                }
            };

            for row in open_dataset(path)?.into_bare_rows() {
                stop.check()?;
                progress.advance(1);
                let row = row?;

                *rows_by_board.entry(row.game.board()).or_default() += 1;
                if validation.holds_out(row.position()) {
                    continue;
                }
                if !split.part_for(file, row.game_number).push(&row) {
                    skipped += 1;
                }
            }
        }

        if split.fitted.len() == 0 {
            std::mem::swap(&mut split.fitted, &mut split.held_out);
        }
        ensure!(
            split.fitted.len() > 0,
            "no row has `margins`, or `policy` and `margin`; `dotzero selfplay` writes such rows"
        );

        let commonest =
            rows_by_board.into_iter().max_by_key(|&(board, rows)| (rows, board.width(), board.height()));
        Ok(FitData {
            rows: buffer_of(split.fitted),
            held_out: buffer_of(split.held_out),
            skipped,
            board: commonest.map(|(board, _)| board),
        })
    }
}

/// That of the run whose shard this is. Its positions may be in the shard, and are never trained on.
fn validation_file_beside(shard: &Path) -> Option<PathBuf> {
    let shard = shard.canonicalize().ok()?;
    let shards = shard.parent().filter(|folder| folder.ends_with(SHARDS))?;
    Some(shards.with_file_name(VALIDATION)).filter(|path| path.exists())
}

/// Deals games out to the rows that are fitted and those that are held out.
#[derive(Default)]
struct HeldOutSplit {
    fitted: PackedRows,
    held_out: PackedRows,
    games: u64,
    /// By a game's file and number.
    is_held_out: FxHashMap<(usize, i64), bool>,
}

impl HeldOutSplit {
    /// Where the rows of this game go. A row without a game is a game of its own.
    fn part_for(&mut self, file: usize, game_number: Option<i64>) -> &mut PackedRows {
        let mut holds_out_next_game = || {
            self.games += 1;
            // The second game is among them, so that a small file has one too.
            self.games % HELD_OUT_ONE_IN == 2 && self.held_out.len() < MOST_HELD_OUT_ROWS
        };

        let is_held_out = match game_number {
            Some(number) => *self.is_held_out.entry((file, number)).or_insert_with(holds_out_next_game),
            None => holds_out_next_game(),
        };
        if is_held_out { &mut self.held_out } else { &mut self.fitted }
    }
}

fn buffer_of(rows: PackedRows) -> ReplayBuffer {
    let mut buffer = ReplayBuffer::default();
    buffer.push(rows);
    buffer
}
