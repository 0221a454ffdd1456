//! Measures each generation's network against exact values and fixed opponents.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Board, Game, LineSet, Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::solver::{Solver, TranspositionTable};
use dotzero_network::Model;
use rand::RngExt;
use rustc_hash::FxHashSet;

use super::{Metrics, Settings};
use crate::base::stop::Stop;
use crate::base::threads::{JobOptions, parallel_map};
use crate::dataset::Row;
use crate::evaluate::arena::{Match, OPENING};
use crate::evaluate::puzzles::{Puzzle, attempt};
use crate::evaluate::score::MatchPoints;
use crate::network::Network;
use crate::player::{Heuristic, Player, PlayerKind, PlayerSpec, sloppy_line};

/// From late in the game to just beyond the default reach of training's solver.
const DIFFICULTIES: RangeInclusive<usize> = 10..=20;
/// Some games have no choice that matters in them, and on the smallest boards none has.
const TRIES: usize = 8;
/// A board with no more lines than this has too few positions to hold any out.
const LINES_OF_TINY_BOARD: usize = 12;

/// Draws and solves a run's own test positions. `on_position` is called for each.
pub fn draw_positions(
    settings: &Settings,
    table: &Arc<TranspositionTable>,
    job: JobOptions,
    on_position: impl Fn() + Sync,
) -> Result<Vec<Row>> {
    let rows = parallel_map(settings.evaluate.positions, job.threads, job.stop, |index, stop| {
        let board = settings.boards[index % settings.boards.len()];
        let mut solver = Solver::new(table.clone(), 1);
        let mut rng = Rng::for_part(job.seed, &[0, index as u64]);

        let row = draw_position(board, &mut solver, &mut rng, stop)?;
        on_position();
        Ok(row)
    })?;
    Ok(rows.into_iter().flatten().collect())
}

fn draw_position(
    board: StartingBoard,
    solver: &mut Solver,
    rng: &mut Rng,
    stop: &Stop,
) -> Result<Option<Row>> {
    for _ in 0..TRIES {
        let mut row = Row::new(solvable_game(board, rng));
        row.set_margins(solver.margins(row.position(), stop)?);

        if board.position().free_count() > LINES_OF_TINY_BOARD
            && let Some(puzzle) = Puzzle::from_row(row)
        {
            return Ok(Some(puzzle.row));
        }
    }
    Ok(None)
}

/// A game that is played by rule until it is down to a random difficulty.
fn solvable_game(board: StartingBoard, rng: &mut Rng) -> Game {
    let most_difficult = rng.random_range(DIFFICULTIES);
    // The first positions are few and come up in every game, so training cannot do without them.
    let lines = board.position().free_count();
    let fewest_lines = rng.random_range(lines / 4..=lines / 3);

    let mut game = board.game();
    while game.moves().len() < fewest_lines
        || Solver::difficulty(game.position()).is_none_or(|difficulty| difficulty > most_difficult)
    {
        game.extend(sloppy_line(game.position(), rng));
    }
    game
}

/// An earlier generation, as an opponent.
pub struct RatedModel {
    pub model: Model,
    pub elo: f64,
}

/// A run's test positions, which it never trains on.
pub struct ValidationSet {
    puzzles: Vec<Puzzle>,
    /// Their free lines, in every mirror and turn.
    held_out: FxHashSet<(Board, LineSet)>,
}

impl ValidationSet {
    pub fn new(rows: Vec<Row>) -> ValidationSet {
        let mut held_out = FxHashSet::default();
        for position in rows.iter().map(Row::position) {
            let board = position.board();
            for symmetry in board.symmetries() {
                held_out.insert((board, symmetry.free_lines(position)));
            }
        }

        let puzzles = rows.into_iter().filter_map(Puzzle::from_row).collect();
        ValidationSet { puzzles, held_out }
    }

    /// Whether training must not see this position.
    pub fn holds_out(&self, position: &Position) -> bool {
        self.held_out.contains(&(position.board(), *position.free()))
    }

    /// Fills in how the network does alone, with no search and no solver.
    pub fn measure(
        &self,
        settings: &Settings,
        network: Network,
        earlier: Option<RatedModel>,
        metrics: &mut Metrics,
        job: JobOptions,
    ) -> Result<()> {
        let backend = network.backend;
        let no_table = TranspositionTable::new(ByteSize(0))?;
        let spec = PlayerSpec { reduce: settings.selfplay.reduce, ..PlayerSpec::new(PlayerKind::Net) };
        let player = Player::with_network(spec.clone(), network, no_table.clone());

        self.measure_accuracy(&player, metrics, job)?;

        if settings.evaluate.games > 0 {
            let hard = Player::new(PlayerSpec::new(PlayerKind::Heuristic(Heuristic::Hard)), no_table.clone());
            let score = play_match(settings, [&player, &hard], job)?;
            metrics.share_against_hard = Some(score.share());
            metrics.interval_against_hard = Some(score.interval());

            if let Some(RatedModel { model, elo }) = earlier {
                let opponent = Player::with_network(spec, Network::new(model, backend)?, no_table);
                let score = play_match(settings, [&player, &opponent], job)?;
                metrics.share_against_earlier = Some(score.share());
                metrics.interval_against_earlier = Some(score.interval());
                metrics.elo = Some(elo + score.cautious_elo());
            }
        }
        Ok(job.stop.check()?)
    }

    fn measure_accuracy(&self, player: &Player, metrics: &mut Metrics, job: JobOptions) -> Result<()> {
        let attempts = attempt(player, &self.puzzles, job, || ())?;

        let mut by_lines = BTreeMap::new();
        for (puzzle, attempt) in self.puzzles.iter().zip(&attempts) {
            let lines = puzzle.row.position().free_count();
            let [_, solved, positions] = by_lines.entry(lines).or_insert([lines, 0, 0]);
            *solved += usize::from(attempt.correct);
            *positions += 1;
        }
        metrics.accuracy_by_lines = by_lines.into_values().collect();

        if !attempts.is_empty() {
            let solved = attempts.iter().filter(|attempt| attempt.correct).count();
            metrics.accuracy = Some(solved as f64 / attempts.len() as f64);
        }
        Ok(())
    }
}

/// The first player's score.
fn play_match(settings: &Settings, players: [&Player; 2], job: JobOptions) -> Result<MatchPoints> {
    let games = Match { players, boards: &settings.boards, games: settings.evaluate.games, opening: OPENING };
    Ok(games.play(job, |_| Ok(()))?.score)
}
