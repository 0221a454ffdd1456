//! The validation positions, on which each generation's network is measured.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::Result;
use dotzero_core::game::{Board, Candidates, Game, LineSet, Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::words::distinct;
use dotzero_engine::host::{JobOptions, Stop, parallel_map};
use dotzero_engine::player::{Player, sloppy_line};
use dotzero_engine::puzzles::{PuzzleRow, attempt};
use dotzero_engine::reading::{JsonRows, SUITES};
use dotzero_engine::rows::Row;
use dotzero_solver::{MAX_BOXES, Solver, TranspositionTable};
use rand::RngExt;
use rustc_hash::FxHashSet;

use super::curriculum::LARGEST_SOLVED_SIDE;
use super::{Metrics, Settings};

/// From late in the game to where training's solver first takes over.
const DIFFICULTIES: RangeInclusive<usize> = 10..=20;
/// Some games have no choice that matters in them, and on the smallest boards none has.
const TRIES: usize = 24;
/// Any number would do, but another would give other positions, whose accuracies could not be compared with those so far.
const SEED: u64 = 0x7661_6c69;
/// So many are drawn at a time.
const ROUND: usize = 500;
/// If a round has fewer new positions than this, the board has few left.
const FEWEST_NEW_ONE_IN: usize = 10;
/// A board with no more lines than this has too few positions to hold any out.
const LINES_OF_TINY_BOARD: usize = 12;

/// Draws and solves the positions for these boards. They are the same for every run, and none is in a built-in suite.
/// A small board may have fewer than are asked for. `on_position` is called for each try.
pub fn draw_positions(
    settings: &Settings,
    table: &Arc<TranspositionTable>,
    threads: usize,
    stop: &Stop,
    on_position: impl Fn() + Sync,
) -> Result<Vec<Row>> {
    let mut boards = Vec::from_iter(distinct(&settings.boards).map(|&board| solvable_board(board)));
    boards.sort_by_key(ToString::to_string);

    let mut taken = FxHashSet::default();
    for suite in SUITES.iter().filter(|_| settings.evaluate.positions > 0) {
        for row in JsonRows::of_suite(suite)?.rows() {
            let row = row?;
            if boards.iter().any(|board| board.size() == row.game.board()) {
                taken.extend(images(row.position()));
            }
        }
    }

    let wanted = settings.evaluate.positions;
    let mut rows = Vec::new();
    for first in (0..).step_by(ROUND) {
        let count = ROUND.min(2 * (wanted - rows.len()));
        let before = rows.len();

        let drawn = parallel_map(count, threads, stop, |index, stop| {
            on_position();
            let mut rng = Rng::for_part(SEED, &[(first + index) as u64]);
            draw_position(
                boards[(first + index) % boards.len()],
                &mut Solver::new(table.clone(), 1),
                &mut rng,
                stop,
            )
        })?;
        for row in drawn.into_iter().flatten() {
            if rows.len() < wanted && !taken.contains(&key(row.position())) {
                taken.extend(images(row.position()));
                rows.push(row);
            }
        }

        if rows.len() - before <= count / FEWEST_NEW_ONE_IN {
            break;
        }
    }
    Ok(rows)
}

fn key(position: &Position) -> (Board, LineSet) {
    (position.board(), *position.free())
}

/// Its free lines, in every mirror and turn.
fn images(position: &Position) -> impl Iterator<Item = (Board, LineSet)> {
    position.board().symmetries().map(|symmetry| (position.board(), symmetry.free_lines(position)))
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
            && let Some(puzzle) = PuzzleRow::from_row(row)
            && puzzle.has_wrong_candidate()
        {
            return Ok(Some(puzzle.row));
        }
    }
    Ok(None)
}

/// On a larger board, the solver takes over only when the game is long decided, and any network would pass.
pub fn solvable_board(board: StartingBoard) -> StartingBoard {
    let size = board.size();
    if size.box_count() <= MAX_BOXES {
        return board;
    }

    let [width, height] = [size.width(), size.height()].map(|side| side.min(LARGEST_SOLVED_SIDE));
    Board::new(width, height).map_or(board, StartingBoard::from)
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
        || Candidates::of(game.position(), true).len() == 1
    {
        game.extend(sloppy_line(game.position(), rng));
    }
    game
}

/// A run's test positions, which it never trains on.
pub struct ValidationSet {
    puzzles: Vec<PuzzleRow>,
    /// Their free lines, in every mirror and turn.
    held_out: FxHashSet<(Board, LineSet)>,
}

impl ValidationSet {
    pub fn new(rows: Vec<Row>) -> ValidationSet {
        let held_out = rows.iter().flat_map(|row| images(row.position())).collect();
        let puzzles = rows.into_iter().filter_map(PuzzleRow::from_row).collect();
        ValidationSet { puzzles, held_out }
    }

    /// Whether training must not see this position.
    pub fn holds_out(&self, position: &Position) -> bool {
        self.held_out.contains(&key(position))
    }

    /// Fills in how often `player` keeps the best outcome.
    pub fn measure(&self, player: &Player, metrics: &mut Metrics, job: JobOptions) -> Result<()> {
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
