//! Fitting a network to files of rows, outside any run.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_core::game::Board;
use dotzero_core::rng::Rng;
use dotzero_network::FitSettings;
use rand::seq::SliceRandom;

use crate::base::stop::Stop;
use crate::base::threads::JobOptions;
use crate::dataset::{PackedRows, ReplayBuffer, read_rows};
use crate::network::{Learner, Losses};

/// One game in so many is held out, up to a number of rows that is quick to measure.
const HELD_OUT: u64 = 20;
const MOST_HELD_OUT: usize = 20_000;

pub struct Fitting {
    pub rows: ReplayBuffer,
    /// Whole games, since the rows of one game give each other away.
    pub held_out: ReplayBuffer,
    /// The rows that had nothing to learn from.
    pub skipped: usize,
    /// The board with the most rows.
    pub board: Option<Board>,
}

impl Fitting {
    /// `tick` is called for each row.
    pub fn read(paths: &[PathBuf], tick: impl Fn(), stop: &Stop) -> Result<Fitting> {
        let (mut rows, mut held_out, mut skipped) = (PackedRows::default(), PackedRows::default(), 0);
        // The games that are held out, by their file and number. The second is among them, so that a small
        // file has one too. A row without a game is a game of its own.
        let mut verdicts = rustc_hash::FxHashMap::default();
        let mut games = 0;
        let mut boards = rustc_hash::FxHashMap::<Board, usize>::default();
        for (file, path) in paths.iter().enumerate() {
            for row in read_rows(path)? {
                stop.check()?;
                tick();
                let row = row?;
                *boards.entry(row.game.board()).or_default() += 1;
                let mut judge = || {
                    games += 1;
                    games % HELD_OUT == 2 && held_out.len() < MOST_HELD_OUT
                };
                let is_held_out = match row.game_number {
                    Some(number) => *verdicts.entry((file, number)).or_insert_with(judge),
                    None => judge(),
                };
                skipped += usize::from(!if is_held_out { &mut held_out } else { &mut rows }.push(&row));
            }
        }
        if rows.len() == 0 {
            std::mem::swap(&mut rows, &mut held_out);
        }
        ensure!(
            rows.len() > 0,
            "no row has `margins`, or `policy` and `margin`; `dotzero selfplay` writes such rows"
        );
        let board = boards
            .into_iter()
            .max_by_key(|&(board, rows)| (rows, board.width(), board.height()))
            .map(|(board, _)| board);
        let mut fitting =
            Fitting { rows: ReplayBuffer::default(), held_out: ReplayBuffer::default(), skipped, board };
        fitting.rows.push(rows);
        fitting.held_out.push(held_out);
        Ok(fitting)
    }

    /// Goes through the rows in a random order, from the `done`th on or until the job is stopped. `tick` gets
    /// the rows done.
    pub fn epoch(
        &self,
        learner: &mut Learner,
        settings: &FitSettings,
        done: usize,
        job: JobOptions,
        tick: impl Fn(usize),
    ) -> Result<Losses> {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        order.shuffle(&mut Rng::seeded(job.seed));
        let batches =
            order[done..].chunks(settings.batch).inspect(|batch| tick(batch.len())).map(<[usize]>::to_vec);
        learner.fit(&self.rows, batches, settings, job.threads, job.stop)
    }
}
