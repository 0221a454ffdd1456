//! Measures each generation's network against exact values and fixed opponents.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use dotzero_core::game::{Board, Game, LineSet, Position};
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
use crate::evaluate::score::Score;
use crate::network::{Backend, Network};
use crate::player::{Player, PlayerKind, PlayerSpec, Rule, sloppy_line};

/// From late in the game to just beyond the default reach of training's solver.
const DIFFICULTIES: std::ops::RangeInclusive<usize> = 10..=20;
/// Some games have no choice that matters in them, and on the smallest boards none has.
const TRIES: usize = 8;

/// Draws and solves a run's own test positions. `tick` is called for each.
pub fn draw_positions(
    settings: &Settings,
    table: &Arc<TranspositionTable>,
    job: JobOptions,
    tick: impl Fn() + Sync,
) -> Result<Vec<Row>> {
    let rows = parallel_map(settings.evaluate.positions, job.threads, job.stop, |index, stop| {
        let board = settings.boards[index % settings.boards.len()];
        let mut rng = Rng::for_part(job.seed, &[0, index as u64]);
        let row = draw_position(board, &mut Solver::new(table.clone(), 1), &mut rng, stop)?;
        tick();
        Ok(row)
    })?;
    Ok(rows.into_iter().flatten().collect())
}

fn draw_position(board: Board, solver: &mut Solver, rng: &mut Rng, stop: &Stop) -> Result<Option<Row>> {
    for _ in 0..TRIES {
        let (mut game, difficulty) = (Game::new(board), rng.random_range(DIFFICULTIES));
        // The first positions are few and come up in every game, so training cannot do without them.
        let opening = rng.random_range(board.line_count() / 4..=board.line_count() / 3);
        while game.moves().len() < opening
            || Solver::difficulty(game.position()).is_none_or(|d| d > difficulty)
        {
            game.extend(sloppy_line(game.position(), rng));
        }
        let mut row = Row::new(game);
        row.set_margins(solver.margins(row.position(), stop)?);
        if board.line_count() > 12
            && let Some(puzzle) = Puzzle::from_row(row)
        {
            return Ok(Some(puzzle.row));
        }
    }
    Ok(None)
}

pub struct ValidationSet {
    puzzles: Vec<Puzzle>,
    /// Their free lines, in every mirror and turn.
    held_out: FxHashSet<(Board, LineSet)>,
}

impl ValidationSet {
    pub fn new(rows: Vec<Row>) -> ValidationSet {
        let images = |position: &Position| {
            let board = position.board();
            board.symmetries().map(|symmetry| (board, symmetry.free_lines(position))).collect::<Vec<_>>()
        };
        let held_out = rows.iter().flat_map(|row| images(row.position())).collect();
        ValidationSet { puzzles: rows.into_iter().filter_map(Puzzle::from_row).collect(), held_out }
    }

    /// Whether training must not see this position.
    pub fn holds_out(&self, position: &Position) -> bool {
        self.held_out.contains(&(position.board(), *position.free()))
    }

    /// Fills in how the network alone does. `earlier` is an earlier generation's model, with its Elo.
    pub fn measure(
        &self,
        settings: &Settings,
        (model, backend): (&Arc<Model>, Backend),
        earlier: Option<(Model, f64)>,
        metrics: &mut Metrics,
        job: JobOptions,
    ) -> Result<()> {
        let no_table = TranspositionTable::new(bytesize::ByteSize(0))?;
        let spec = PlayerSpec { reduce: settings.selfplay.reduce, ..PlayerSpec::new(PlayerKind::Net) };
        let net = |model| Player::with_network(spec.clone(), Network::new(model, backend), no_table.clone());
        let player = net(model.clone());

        let attempts = attempt(&player, &self.puzzles, job, || ())?;
        let mut by_lines = BTreeMap::<usize, [usize; 2]>::new();
        for (puzzle, attempt) in self.puzzles.iter().zip(&attempts) {
            let [solved, total] = by_lines.entry(puzzle.row.position().free_count()).or_default();
            (*solved, *total) = (*solved + usize::from(attempt.correct), *total + 1);
        }
        let solved = attempts.iter().filter(|attempt| attempt.correct).count();
        metrics.accuracy = (!attempts.is_empty()).then(|| solved as f64 / attempts.len() as f64);
        metrics.accuracy_by_lines =
            by_lines.into_iter().map(|(lines, [solved, total])| [lines, solved, total]).collect();

        let games = settings.evaluate.games;
        let against = |opponent: &Player| -> Result<Score> {
            let players = [&player, opponent];
            Ok(Match { players, boards: &settings.boards, games, opening: OPENING }
                .play(job, |_| Ok(()))?
                .score)
        };
        if games > 0 {
            let score =
                against(&Player::new(PlayerSpec::new(PlayerKind::Rule(Rule::Hard)), no_table.clone()))?;
            (metrics.share_against_hard, metrics.interval_against_hard) =
                (Some(score.share()), Some(score.interval()));
        }
        if let Some((model, elo)) = earlier.filter(|_| games > 0) {
            let score = against(&net(Arc::new(model)))?;
            (metrics.share_against_earlier, metrics.interval_against_earlier) =
                (Some(score.share()), Some(score.interval()));
            metrics.elo = Some(elo + score.cautious_elo());
        }
        Ok(job.stop.check()?)
    }
}
