//! Which positions a player hands to the solver.
//!
//! Reaches go by a position's difficulty and never by the clock, so that searches without `time` repeat.

use bytesize::ByteSize;
use dotzero_core::game::Position;
use dotzero_solver::Solver;
use dotzero_solver::cost::{ONE_EVALUATION, PLAYERS_MEMORY, affordable};

use super::{PlayerKind, PlayerSpec};

/// A proof that is tried beside a search may fail, and so can aim this many steps higher.
const OUTCOME_BONUS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SolverReach {
    /// A root with at most this many free lines is solved, whatever it costs.
    pub always: usize,
    /// Nothing with more free lines than this is solved.
    pub never_above: usize,
    /// The difficulty up to which other roots are solved. `None` goes by the move's budget.
    pub difficulty: Option<usize>,
    /// Whether a search's easy leaves are solved too.
    pub solves_leaves: bool,
    /// For the solver's own tables.
    pub memory: ByteSize,
}

impl SolverReach {
    pub fn of(spec: &PlayerSpec) -> SolverReach {
        let by_budget = SolverReach {
            always: 0,
            never_above: usize::MAX,
            difficulty: None,
            solves_leaves: true,
            memory: PLAYERS_MEMORY,
        };

        match (spec.kind, spec.solve) {
            (PlayerKind::Mcts, None) => by_budget,
            (PlayerKind::Mcts, Some(always @ 1..)) => {
                SolverReach { always, difficulty: Some(ONE_EVALUATION), ..by_budget }
            }
            (PlayerKind::Solver, solve) => {
                SolverReach { always: solve.unwrap_or(32), never_above: solve.unwrap_or(32), ..by_budget }
            }
            _ => SolverReach { never_above: 0, ..by_budget },
        }
    }

    pub fn is_off(&self) -> bool {
        self.never_above == 0
    }

    fn covers(&self, position: &Position, difficulty: usize) -> bool {
        position.free_count() <= self.never_above
            && Solver::difficulty(position).is_some_and(|d| d <= difficulty)
    }

    pub fn covers_leaf(&self, position: &Position) -> bool {
        self.solves_leaves
            && self.covers(position, self.difficulty.unwrap_or(ONE_EVALUATION).min(ONE_EVALUATION))
    }

    /// Whether to solve a root outright, for a move that may take as long as this many evaluations.
    pub fn covers_root(&self, position: &Position, evaluations: f64) -> bool {
        position.free_count() <= self.always
            || self.covers(position, self.difficulty.unwrap_or_else(|| affordable(evaluations, self.memory)))
    }

    /// Whether an attempt to prove the outcome of a root's best lines has a fair chance in the time of this
    /// many evaluations.
    pub fn invites_proof(&self, position: &Position, evaluations: f64) -> bool {
        self.covers(position, affordable(evaluations, self.memory) + OUTCOME_BONUS)
    }
}
