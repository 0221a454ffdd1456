//! Solves positions on this machine, with a transposition table that grows as they need.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Position};
use dotzero_solver::{Goal, Proof, Solver, TranspositionTable};

use super::saved_work::SavedWork;
use super::{Answer, SolveGoal, SolveOptions};
use crate::base::stop::Stop;

/// Clearing a large table takes longer than an easy position.
const FIRST_TABLE: ByteSize = ByteSize::mib(8);
/// Up to this difficulty a position takes a fraction of a second, and hardly uses the table.
const EASY: usize = 33;
const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// How a position's solve is going.
pub struct Report {
    /// Since the last report.
    pub positions_searched: u64,
    pub proofs: Vec<Proof>,
    pub margin: Bounds,
}

pub struct LocalSolver {
    options: SolveOptions,
    table: Arc<TranspositionTable>,
    solver: Solver,
    positions_reported: u64,
}

impl LocalSolver {
    /// One with a table that suits `position`, and that carries on from the `saved` work.
    pub fn new(options: SolveOptions, position: &Position, saved: &SavedWork) -> Result<LocalSolver> {
        let size = table_size(position, options.memory);
        let table = TranspositionTable::with_seed(size, options.seed)?;
        for &proof in &saved.proofs {
            table.restore(proof);
        }
        table.take_costly_proofs();

        let mut solver = Solver::with_memory(table.clone(), options.memory - size, options.threads);
        if let Some(checkpoints) = &saved.checkpoints {
            solver.save_to(checkpoints.clone());
        }
        Ok(LocalSolver { options, table, solver, positions_reported: 0 })
    }

    pub fn suits(&self, position: &Position) -> bool {
        table_size(position, self.options.memory).as_u64() < 2 * self.table.size().as_u64()
    }

    /// Proves what it can before `stop`. `report` is called now and then, and at the end.
    pub fn prove(
        &mut self,
        position: &Position,
        stop: &Stop,
        mut report: impl FnMut(Report) + Send,
    ) -> Answer {
        let LocalSolver { options, table, solver, positions_reported } = self;
        let onlooker = Solver::new(table.clone(), 1);
        let mut look = || {
            let searched = table.searched();
            let positions_searched = searched - std::mem::replace(positions_reported, searched);
            report(Report {
                positions_searched,
                proofs: table.take_costly_proofs(),
                margin: onlooker.known_bounds(position),
            });
        };

        let answer = thread::scope(|scope| {
            // Nothing is ever sent: the reports end when the sender is dropped.
            let (_sender, receiver) = channel::<()>();
            if Solver::difficulty(position) > Some(EASY) {
                let look = &mut look;
                scope.spawn(move || {
                    while receiver.recv_timeout(BETWEEN_REPORTS) == Err(RecvTimeoutError::Timeout) {
                        look();
                    }
                });
            }
            prove(solver, position, options.goal, stop)
        });

        look();
        answer
    }
}

/// The share of `memory` for the transposition table. The rest is for a split's tables.
fn table_size(position: &Position, memory: ByteSize) -> ByteSize {
    let share = if Solver::difficulty(position) > Some(EASY) { memory.as_u64() / 16 } else { 0 };
    ByteSize(share.max(FIRST_TABLE.as_u64()).min(memory.as_u64() / 4 * 3))
}

fn prove(solver: &mut Solver, position: &Position, goal: SolveGoal, stop: &Stop) -> Answer {
    let margin =
        solver.bounds(position, if goal == SolveGoal::Outcome { Goal::Outcome } else { Goal::Margin }, stop);
    let mut answer = Answer { margin, lines: Vec::new(), best_line: None };

    if goal == SolveGoal::MarginOfEveryLine {
        if margin.exact().is_some() {
            answer.lines = solver.lines(position, stop);
        }
    } else if answer.has_values_for(goal, position) {
        answer.best_line = solver.line_reaching(position, margin.low, stop);
    }
    answer
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use super::*;
    use crate::base::journal::Journal;

    #[test]
    fn a_sweep_that_was_saved_is_not_worked_out_again() {
        let folder = tempfile::tempdir().unwrap();
        let position = position("5x5-swedish");
        let options = SolveOptions {
            goal: SolveGoal::MarginOfEveryLine,
            time: Duration::MAX,
            memory: ByteSize::mb(60),
            threads: 1,
            seed: 0,
        };

        let journal = Journal::open(&folder.path().join("solve"), "", 0);
        let saved = SavedWork::new(journal, options.memory).unwrap();

        // No proof is passed on, so only the checkpoint can help.
        let [first, second] = [(); 2].map(|()| {
            let mut work = 0;
            let mut solver = LocalSolver::new(options, &position, &saved).unwrap();
            let answer =
                solver.prove(&position, &Stop::default(), |report| work += report.positions_searched);
            assert_eq!(answer.margin.exact(), Some(-3));
            work
        });
        assert!(second < first / 2, "{first} and then {second}");
    }
}
