//! Everything that plays.
//!
//! A [`PlayerSpec`] names a [`Player`], which threads share. On each thread an [`Agent`] decides its moves, and
//! the [`Driver`] has agents play many games at once, so that their leaves fill the network's batches.

mod agent;
mod batch_timer;
mod batching;
mod decision;
mod driver;
mod guarantee;
mod handicap;
mod heuristics;
mod memory;
mod move_search;
mod parallel;
mod reach;
mod search_threads;
mod spec;
mod traps;
mod ugi_engine;

#[cfg(test)]
pub mod tests;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::search::{BatchSize, EvaluatorFactory, RolloutFactory};
use dotzero_network::Model;
use dotzero_solver::{Solver, TranspositionTable};

pub use self::agent::Agent;
pub use self::decision::{Budget, Decision};
pub use self::driver::{DecidedMove, Driver, Task};
pub use self::handicap::Handicap;
pub use self::heuristics::{Heuristic, boxes_given, opening, sloppy_line};
pub use self::memory::GameMemory;
pub use self::parallel::play_all;
pub use self::reach::{SolverReach, is_affordable, solving_cost};
pub use self::spec::{MOST_SIMS, PlayerKind, PlayerSpec};
pub use self::ugi_engine::Forfeit;
use crate::network::{Backend, Network, load_model};

/// Pages that are never touched cost nothing, and a search touches few of them.
const TABLE: ByteSize = ByteSize::mib(32);
/// The most for a solver's own tables. All but the hardest positions take a few megabytes.
const SOLVER_MEMORY: ByteSize = ByteSize::mib(512);

/// A spec with what it needs loaded.
#[derive(Clone)]
pub struct Player {
    pub spec: PlayerSpec,
    pub reach: SolverReach,
    evaluators: Option<Arc<dyn EvaluatorFactory>>,
    /// What its evaluators run, if that is a network.
    network: Option<Network>,
    table: Arc<TranspositionTable>,
}

impl Player {
    /// If the player needs a model, loads the spec's, or else `default_model`, or else the built-in one.
    pub fn load(spec: PlayerSpec, default_model: Option<&Path>, backend: Backend) -> Result<Player> {
        if !spec.needs_model() {
            return Player::with_own_table(|table| Player::new(spec, table));
        }

        let backend = spec.backend(backend);
        let network = match spec.model.as_deref().or(default_model) {
            Some(path) => Network::new(load_model(path)?, backend)?,
            None => Network::built_in(backend)?,
        };
        Player::with_own_table(|table| Player::with_network(spec, network, table))
    }

    /// The player that `new` makes of a fresh transposition table.
    pub fn with_own_table(new: impl FnOnce(Arc<TranspositionTable>) -> Player) -> Result<Player> {
        let player = new(TranspositionTable::new(TABLE)?);

        if player.spec.time.is_some() {
            player.get_ready_for_a_clock();
        }
        Ok(player)
    }

    /// A player that needs no model.
    pub fn new(spec: PlayerSpec, table: Arc<TranspositionTable>) -> Player {
        let evaluators: Option<Arc<dyn EvaluatorFactory>> =
            if spec.kind == PlayerKind::Rollout { Some(Arc::new(RolloutFactory)) } else { None };
        Player { reach: SolverReach::of(&spec), spec, evaluators, network: None, table }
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
            reach: SolverReach { always: 0, difficulty: Some(reach::ONE_EVALUATION), ..self.reach },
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
        Solver::with_memory(self.table.clone(), SOLVER_MEMORY, threads)
    }

    fn batch_size(&self) -> BatchSize {
        self.evaluators.as_ref().map_or(BatchSize::Few, |evaluators| evaluators.batch_size())
    }

    /// Whether it must have a thread to itself while it thinks, for its clock to be fair or its threads busy.
    fn plays_alone(&self) -> bool {
        self.spec.time.is_some() || self.spec.threads > Some(1) || self.spec.kind == PlayerKind::Ugi
    }
}
