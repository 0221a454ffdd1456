//! Everything that plays.
//!
//! A [`PlayerSpec`] names a [`Player`], which threads share. On each thread an [`Agent`] decides its moves, and
//! the [`Driver`] has agents play many games at once, so that their leaves fill the network's batches.

mod agent;
mod batch_timer;
mod batching;
mod book;
mod decision;
mod driver;
mod guarantee;
mod handicap;
mod heuristics;
mod lineup;
mod memory;
mod model_source;
mod move_search;
mod parallel;
mod reach;
mod search_threads;
mod spec;
mod study;
mod traps;

#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use dotzero_core::game::{Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, EvaluatorFactory, RolloutFactory, evaluate_checked};
use dotzero_network::{Model, Network};
use dotzero_solver::cost::ONE_EVALUATION;
use dotzero_solver::{KeptTables, Solver, TranspositionTable};

pub use self::agent::Agent;
pub use self::book::{Book, BookEntry, BookLine, book_key};
pub use self::decision::{Budget, Decision};
pub use self::driver::{DecidedMove, Driver, Task};
pub use self::guarantee::Guarantee;
pub use self::handicap::Handicap;
pub use self::heuristics::{Heuristic, boxes_given, opening, sloppy_line};
pub use self::lineup::{inputs_of, load_players, remark_on_board, start_job};
pub use self::memory::GameMemory;
pub use self::model_source::ModelSource;
pub use self::parallel::play_all;
pub use self::reach::SolverReach;
pub use self::spec::{BookSource, MOST_SIMS, PlayerKind, PlayerSpec};
use self::study::Study;
use crate::host::{Host, StartEngine};

/// Pages that are never touched cost nothing, and a search touches few of them.
const TABLE: ByteSize = ByteSize::mib(32);

/// A spec with what it needs loaded.
#[derive(Clone)]
pub struct Player {
    pub spec: PlayerSpec,
    pub reach: SolverReach,
    evaluators: Option<Arc<dyn EvaluatorFactory>>,
    /// What its evaluators run, if that is a network.
    network: Option<Network>,
    table: Arc<TranspositionTable>,
    kept: Option<Arc<KeptTables>>,
    study: Option<Study>,
    book: Option<Arc<Book>>,
    start_engine: Option<StartEngine>,
}

impl Player {
    /// If it needs a model, that is its spec's, or else `default_model`, or else the built-in one.
    pub fn load(spec: PlayerSpec, default_model: Option<&ModelSource>, host: Host) -> Result<Player> {
        let table = TranspositionTable::new(TABLE)?;
        let backend = spec.backend(host.backend);

        let player = match spec.model.as_ref().or(default_model).cloned() {
            _ if !spec.needs_model() => {
                Player { start_engine: host.start_engine, ..Player::new(spec, table) }
            }
            None => Player::with_network(
                spec,
                Network::unchecked(host.storage.built_in_model()?, backend)?,
                table,
            ),
            Some(ModelSource::Path(path)) => {
                Player::with_network(spec, Network::new(host.storage.model(&path)?, backend)?, table)
            }
            Some(ModelSource::Loaded { mut network, .. }) => {
                let backend = spec.backend(network.backend);
                if backend != network.backend {
                    network = Network::new(network.model, backend)?;
                }
                Player::with_network(spec, network, table)
            }
            Some(ModelSource::Evaluators(evaluators)) => Player::with_evaluators(spec, evaluators, table),
        };

        if player.spec.time.is_some() {
            player.get_ready_for_a_clock();
        }

        let book = match &player.spec.book {
            Some(BookSource::BuiltIn) => Some(Book::read(host.storage.built_in_book()?)?),
            Some(BookSource::File(path)) => Some(Book::read(host.storage.suite(path)?.1).context("`book`")?),
            Some(BookSource::None) | None => None,
        };
        Ok(player.with_kept(host.storage.kept_tables()).with_book(book))
    }

    pub fn with_book(self, book: Option<Arc<Book>>) -> Player {
        Player { book, ..self }
    }

    /// It reads them if its spec says so.
    pub fn with_kept(self, tables: Option<Arc<KeptTables>>) -> Player {
        Player { kept: tables.filter(|_| self.spec.tables == Some(true)), ..self }
    }

    /// Whether it solves a root outright, for a move that may take as long as this many evaluations.
    pub fn solves_root(&self, position: &Position, evaluations: f64) -> bool {
        let is_kept = || self.kept.as_ref().is_some_and(|tables| tables.have(position));
        self.reach.covers_root(position, evaluations) || (!self.reach.is_off() && is_kept())
    }

    /// A player that needs no model.
    pub fn new(spec: PlayerSpec, table: Arc<TranspositionTable>) -> Player {
        let evaluators: Option<Arc<dyn EvaluatorFactory>> =
            if spec.kind == PlayerKind::Rollout { Some(Arc::new(RolloutFactory)) } else { None };
        Player {
            reach: SolverReach::of(&spec),
            spec,
            evaluators,
            network: None,
            table,
            kept: None,
            study: None,
            book: None,
            start_engine: None,
        }
    }

    /// An `mcts` or `net` player with any evaluator.
    pub fn with_evaluators(
        spec: PlayerSpec,
        evaluators: Arc<dyn EvaluatorFactory>,
        table: Arc<TranspositionTable>,
    ) -> Player {
        Player { evaluators: Some(evaluators), ..Player::new(spec, table) }
    }

    pub fn with_network(mut spec: PlayerSpec, network: Network, table: Arc<TranspositionTable>) -> Player {
        // Candidates would lend a network that learned from the rules alone a score that it has not earned.
        spec.reduce = spec.reduce.or(network.model.was_trained_on_candidates());
        Player { network: Some(network.clone()), ..Player::with_evaluators(spec, Arc::new(network), table) }
    }

    /// The same player, but its search never waits for the solver to finish a hard root.
    pub fn solving_only_leaves(self) -> Player {
        Player {
            reach: SolverReach { always: 0, difficulty: Some(ONE_EVALUATION), ..self.reach },
            kept: None,
            ..self
        }
    }

    pub fn get_ready_for_a_clock(&self) {
        if !self.reach.is_off() {
            self.table.touch();
        }
    }

    pub fn model(&self) -> Option<&Model> {
        self.network().map(|network| &*network.model)
    }

    pub fn network(&self) -> Option<&Network> {
        self.network.as_ref()
    }

    /// A new one, which shares the player's transposition table.
    pub fn solver(&self, threads: usize) -> Solver {
        Solver::with_memory(self.table.clone(), self.reach.memory, threads)
            .with_kept(self.kept.clone())
            .with_proofs(self.study.as_ref().map(|study| Arc::new(study.analysis.clone()) as _))
    }

    /// Tells its model from any other. An evaluator that is not ours is known only by its answers on `board`.
    pub fn model_checksum(&self, board: StartingBoard) -> Result<Option<u64>> {
        if let Some(model) = self.model() {
            return Ok(Some(model.checksum().into()));
        }
        let Some(evaluators) = self.evaluators.as_ref().filter(|_| self.spec.needs_model()) else {
            return Ok(None);
        };

        let mut rng = Rng::seeded(0);
        let mut game = board.game();
        while let Some(line) = Heuristic::Hard.line(game.position(), &mut rng) {
            game.play(line)?;
        }
        let positions = Vec::from_iter(game.history().map(|(position, _)| position));
        let evaluations = evaluate_checked(evaluators.new_evaluator(&mut rng)?.as_mut(), &positions)?;

        let mut hasher = DefaultHasher::new();
        for (position, evaluation) in positions.iter().zip(evaluations) {
            for number in evaluation.line_priors(position).chain([evaluation.value(0)]) {
                hasher.write_u32(number.to_bits());
            }
        }
        Ok(Some(hasher.finish()))
    }

    fn batch_size(&self) -> BatchSize {
        self.evaluators.as_ref().map_or(BatchSize::Few, |evaluators| evaluators.batch_size())
    }

    /// Whether it must have a thread to itself while it thinks, for its clock to be fair or its threads busy.
    fn plays_alone(&self) -> bool {
        self.spec.time.is_some() || self.spec.threads > Some(1) || self.spec.kind == PlayerKind::Ugi
    }
}
