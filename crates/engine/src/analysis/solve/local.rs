//! Solves positions on this machine, with a transposition table that grows as they need.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Bounds, Position};
use dotzero_solver::cost::{is_hard, transposition_table_size};
use dotzero_solver::{Answer, Goal, KeptProofs, KeptTables, Plan, Proof, Shelf, Solver, TranspositionTable};

use super::SolveRequest;
use crate::host::{KeptAnalysis, SolveShelf, Stop};

const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// How a position's solve is going.
pub struct Report {
    pub plan: Option<Plan>,
    /// Since the last report, as are the proofs.
    pub positions_searched: u64,
    pub proofs: Vec<Proof>,
    pub margin: Bounds,
}

pub struct LocalSolver {
    table: Arc<TranspositionTable>,
    pub solver: Solver,
    shelf: Option<Arc<dyn SolveShelf>>,
    positions_reported: u64,
}

struct WriteOnly(KeptAnalysis);

impl KeptProofs for WriteOnly {
    fn recall(&self, _: &Position) -> Option<Bounds> {
        None
    }

    fn keep(&self, position: &Position, margin: Bounds) {
        self.0.keep(position, margin);
    }
}

impl LocalSolver {
    /// One with a table that suits `position`, and that carries on from saved `proofs`.
    ///
    /// Only a single position's table is kept. Those of a file would be slow to write, and would push out all others.
    pub fn new(
        request: &SolveRequest,
        threads: usize,
        position: &Position,
        proofs: &[Proof],
        shelf: Option<Arc<dyn SolveShelf>>,
        is_single: bool,
    ) -> Result<LocalSolver> {
        let size = transposition_table_size(position, request.memory);
        let table = TranspositionTable::with_seed(size, request.seed)?;
        for &proof in proofs {
            table.restore(proof);
        }
        table.take_costly_proofs();

        let lent = shelf.clone().map(|shelf| shelf as Arc<dyn Shelf>);
        // Another seed is asked for to check a proof, so it must not just read the last one.
        let kept = lent.clone().filter(|_| request.seed == 0).map(KeptTables::new);
        let solver = Solver::with_memory(table.clone(), request.memory - size, threads)
            .with_shelf(lent)
            .keeping_tables(is_single && request.seed == 0)
            .with_kept(kept);
        Ok(LocalSolver { table, solver, shelf, positions_reported: 0 })
    }

    /// A solve of every line only adds to it. It makes a table too, which is the way to get one back that was cleared.
    pub fn studying(self, analysis: Option<KeptAnalysis>, goal: Goal) -> LocalSolver {
        let proofs = analysis.map(|analysis| match goal {
            Goal::EveryLine => Arc::new(WriteOnly(analysis)) as Arc<dyn KeptProofs>,
            Goal::Margin | Goal::Outcome => Arc::new(analysis),
        });
        LocalSolver { solver: self.solver.with_proofs(proofs), ..self }
    }

    pub fn suits(&self, position: &Position, request: &SolveRequest) -> bool {
        transposition_table_size(position, request.memory).as_u64() < 2 * self.table.size().as_u64()
    }

    /// Proves what it can before `stop`. `report` is called now and then, and at the end.
    pub fn prove(
        &mut self,
        position: &Position,
        goal: Goal,
        stop: &Stop,
        mut report: impl FnMut(Report) + Send,
    ) -> Answer {
        let LocalSolver { table, solver, shelf, positions_reported } = self;
        let is_recalled = Answer { margin: solver.recall(position), ..Answer::unknown(position) }
            .has_values_for(goal, position);
        let is_hard = is_hard(position) && !is_recalled;
        let plan = if is_hard { solver.plan(position, goal, stop) } else { None };

        let onlooker = Solver::new(table.clone(), 1);
        let look = || {
            let searched = table.searched();
            let positions_searched = searched - std::mem::replace(positions_reported, searched);
            let margin = onlooker.known_bounds(position);
            report(Report { plan, positions_searched, proofs: table.take_costly_proofs(), margin });
        };
        let reporter = Mutex::new((look, stop.clock.stopwatch()));

        // The solver asks many times a second whether to stop, so reporting needs no thread of its own.
        let report_and_check = || {
            if is_hard
                && let Ok((look, since_last)) = reporter.try_lock().as_deref_mut()
                && since_last.elapsed() >= BETWEEN_REPORTS
            {
                look();
                since_last.restart();
            }
            stop.is_due() || shelf.as_ref().is_some_and(|shelf| shelf.has_failed())
        };
        let answer = solver.solve(position, goal, &report_and_check);

        let (mut look, _) = reporter.into_inner().unwrap_or_else(PoisonError::into_inner);
        look();
        answer
    }
}
