//! Finds the exact values of positions, one after another, and saves its work as it goes.

mod answer;
mod checkpoint_files;
mod external;
mod local;
mod saved_work;

use std::time::{Duration, Instant};

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Position};
use dotzero_core::words::counted;
use dotzero_solver::Solver;

use self::answer::Incomplete;
pub use self::answer::{Answer, Solution, SolveGoal};
pub use self::external::{Job, Workers};
use self::local::{LocalSolver, Report};
use self::saved_work::SavedWork;
use crate::base::journal::Journal;
use crate::base::progress::Progress;
use crate::base::stop::Stop;
use crate::dataset::InputRow;

#[derive(Clone, Copy)]
pub struct SolveOptions {
    pub goal: SolveGoal,
    /// For each position.
    pub time: Duration,
    /// The most for all the solver's tables.
    pub memory: ByteSize,
    pub threads: usize,
    /// Of the hashes and the order of moves. No value depends on it.
    pub seed: u64,
}

/// One run of the solver over some positions.
pub struct Session<'a> {
    options: SolveOptions,
    progress: &'a dyn Progress,
    stop: &'a Stop,
    saved: SavedWork,
    /// Whether more time could prove more.
    is_unfinished: bool,
}

impl<'a> Session<'a> {
    /// It carries on from what `journal` has, which must be of the same goal and seed. If that could not be opened,
    /// it says so once there is work to save.
    pub fn new(
        options: SolveOptions,
        journal: Result<Option<Journal>>,
        progress: &'a dyn Progress,
        stop: &'a Stop,
    ) -> Result<Session<'a>> {
        let saved = SavedWork::new(journal, options.memory)?;
        if saved.is_resumed() {
            progress.remark("Carrying on from the work that an earlier run saved.");
        }
        Ok(Session { options, progress, stop, saved, is_unfinished: false })
    }

    /// Gives each solution to `done` as soon as it is found, and returns how many there were. If the stop cuts a
    /// position short, `done` still gets what was proven of it.
    pub fn solve(
        &mut self,
        inputs: impl Iterator<Item = Result<InputRow>>,
        mut done: impl FnMut(Solution) -> Result<()>,
    ) -> Result<usize> {
        let mut solver = None;
        let mut solved = 0;
        self.progress.begin("solving", 0, "positions searched");

        for input in inputs {
            let input = input?;
            let position = input.row.position();
            let began = Instant::now();

            let answer = match self
                .saved
                .answer(position)
                .filter(|answer| answer.meets(self.options.goal, position))
            {
                Some(answer) => answer,
                None => self.prove(&mut solver, position, solved)?,
            };
            solved += 1;

            done(self.solution(input, answer, began.elapsed())?)?;
            self.stop.check()?;
        }
        Ok(solved)
    }

    /// Deletes the saved work if every position has met its goal and there were no more, and else keeps it.
    pub fn close(mut self, was_cut_short: bool) {
        if was_cut_short || self.is_unfinished {
            remark_on_failure(self.saved.save(), self.progress);
        } else {
            self.saved.remove();
        }
    }

    fn prove(
        &mut self,
        solver: &mut Option<LocalSolver>,
        position: &Position,
        rows_done: usize,
    ) -> Result<Answer> {
        let Session { options, progress, ref mut saved, .. } = *self;
        let solver = match solver.take().filter(|solver| solver.suits(position)) {
            Some(last) => solver.insert(last),
            None => solver.insert(LocalSolver::new(options, position, saved)?),
        };

        let answer = solver.prove(position, &self.stop.within(options.time), |report| {
            let Report { positions_searched, proofs, margin: Bounds { low, high } } = report;
            progress.advance(positions_searched as usize);
            progress.note(&format!("(margin {low} to {high}, {} done)", counted(rows_done, "row")));

            saved.add_proofs(proofs);
            remark_on_failure(saved.save_if_due(), progress);
        });

        let is_solved = answer.meets(options.goal, position);
        if is_solved {
            saved.add_answer(position, &answer);
        }
        remark_on_failure(saved.end_row(is_solved), progress);
        Ok(answer)
    }

    fn solution(&mut self, input: InputRow, answer: Answer, time: Duration) -> Result<Solution> {
        let position = input.row.position();

        let incomplete = if answer.meets(self.options.goal, position) {
            None
        } else if !Solver::takes(position) {
            Some(Incomplete::TooLarge)
        } else {
            self.is_unfinished = true;
            Some(if self.stop.is_due() { Incomplete::Interrupted } else { Incomplete::OutOfTime })
        };
        Solution::new(input, answer, incomplete, time)
    }
}

/// A full disk is no reason to give up a proof.
fn remark_on_failure(saving: Result<()>, progress: &dyn Progress) {
    if let Err(error) = saving {
        progress.remark(&format!("The work cannot be saved: {error:#}."));
    }
}
