//! One run of the solver over some positions.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Bounds, Position};
use dotzero_core::message::Message;
use dotzero_core::words::counted;
use dotzero_solver::{Answer, Solver};

use super::estimate::why_it_does_not_fit;
use super::local::{LocalSolver, Report};
use super::saved_work::SavedWork;
use super::{Solution, SolveRequest};
use crate::host::{Host, KeptAnalysis, Progress, SolveShelf};
use crate::rows::InputRow;

const WORTH_SAVING_AT_ONCE: Duration = Duration::from_secs(1);

pub struct SolveSession<'a> {
    pub request: &'a SolveRequest,
    pub saved: SavedWork,
    shelf: Option<Arc<dyn SolveShelf>>,
    pub analysis: Option<KeptAnalysis>,
    /// Whether it has one position, and not a file of them.
    pub is_single: bool,
    pub host: Host<'a>,
    /// Whether more time could prove more.
    is_unfinished: bool,
}

impl<'a> SolveSession<'a> {
    pub fn new(request: &'a SolveRequest, saved: SavedWork, host: Host<'a>) -> Result<SolveSession<'a>> {
        if saved.is_resumed() {
            host.progress.remark("Carrying on from the work that an earlier run saved.");
        }
        Ok(SolveSession {
            request,
            saved,
            shelf: request.shelf(host)?,
            analysis: None,
            is_single: false,
            host,
            is_unfinished: false,
        })
    }

    pub fn solve(
        &mut self,
        inputs: impl Iterator<Item = Result<InputRow>>,
        mut done: impl FnMut(Solution) -> Result<()>,
    ) -> Result<usize> {
        let mut solver = None;
        let mut solved = 0;
        self.host.progress.begin("solving", 0, "positions searched");

        for input in inputs {
            let input = input?;
            let position = input.row.position();
            let began = self.host.stop.clock.stopwatch();

            let answer =
                match self.saved.visit(position).filter(|answer| answer.meets(self.request.goal(), position))
                {
                    Some(answer) => answer,
                    None => self.prove(&mut solver, position, solved)?,
                };
            solved += 1;

            done(self.solution(input, answer, began.elapsed())?)?;
            self.host.stop.check()?;
        }
        Ok(solved)
    }

    /// Deletes the saved work if every position has met its goal and there were no more, and else keeps it.
    pub fn close(mut self, was_cut_short: bool) {
        self.analysis.as_ref().inspect(|kept| kept.tell_of_failure(self.host.progress));

        if was_cut_short || self.is_unfinished {
            remark_on_failure(self.saved.save(), self.host.progress);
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
        let SolveSession { request, host, ref mut saved, ref shelf, ref analysis, is_single, .. } = *self;
        let progress = host.progress;
        let solver = match solver.take().filter(|solver| solver.suits(position, request)) {
            Some(last) => solver.insert(last),
            None => solver.insert(
                LocalSolver::new(request, host.threads, position, &saved.proofs, shelf.clone(), is_single)?
                    .studying(analysis.clone(), request.goal()),
            ),
        };

        let began = host.stop.clock.stopwatch();
        let mut has_warned = false;
        let answer = solver.prove(position, request.goal(), &host.stop.within(request.time), |report| {
            let Report { plan, positions_searched, proofs, margin: Bounds { low, high } } = report;
            let method = plan.map_or(String::new(), |plan| format!("{plan}, "));
            if let Some(why) =
                plan.and_then(why_it_does_not_fit).filter(|_| !std::mem::replace(&mut has_warned, true))
            {
                progress.remark(why.then(" A search takes over, which may never end."));
            }
            for news in shelf.iter().flat_map(|shelf| shelf.take_news()) {
                progress.remark(news);
            }

            progress.advance(positions_searched as usize);
            progress.note(&format!("({method}margin {low} to {high}, {} done)", counted(rows_done, "row")));

            saved.add_proofs(proofs);
            remark_on_failure(saved.save_if_due(), progress);
        });

        let is_solved = answer.meets(request.goal(), position);
        if is_solved {
            saved.add_answer(position, &answer);
        }
        if is_solved && began.elapsed() > WORTH_SAVING_AT_ONCE {
            // Its tables go next.
            remark_on_failure(saved.save(), progress);
        }

        let failure = shelf.as_ref().and_then(|shelf| shelf.end_position(is_solved));
        failure.filter(|_| !is_solved).map_or(Ok(answer), Err)
    }

    pub fn solution(&mut self, input: InputRow, answer: Answer, time: Duration) -> Result<Solution> {
        let position = input.row.position();

        let why_incomplete = if answer.meets(self.request.goal(), position) {
            None
        } else if let Some(excess) = Solver::excess(position) {
            Some(Message::from(excess.to_string()))
        } else {
            self.is_unfinished = true;
            Some(self.why_unfinished())
        };
        Solution::new(input, answer, why_incomplete, time)
    }

    fn why_unfinished(&self) -> Message {
        if self.host.stop.is_due() {
            return "interrupted".into();
        }
        let limit = humantime::format_duration(self.request.time);
        Message::from(format!("out of time after {limit}; raise ")).field("time").then(" or ").field("memory")
    }
}

/// A full disk is no reason to give up a proof.
pub fn remark_on_failure(saving: Result<()>, progress: &dyn Progress) {
    if let Err(error) = saving {
        progress.remark(format!("The work cannot be saved: {error:#}."));
    }
}
