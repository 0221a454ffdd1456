//! Has other machines solve: the rows of a file, or the lines of a single position.
//!
//! A job is a position row with the arguments for `dotzero solve - --json`, and its answer is what that prints.

use anyhow::{Context, Result};
use dotzero_core::game::{Bounds, Candidates, Game, Line, Position, Value};
use dotzero_solver::{Answer, Goal};
use serde::Serialize;

use super::Solution;
use super::session::{SolveSession, remark_on_failure};
use super::solution::BEST_LINE;
use crate::rows::{InputRow, Row};

const VERSION: u64 = 1;

#[derive(Serialize)]
pub struct SolveJob {
    dotzero_solve_job_version: u64,
    /// `solve` passes this on, as it does every field that it does not know.
    job: usize,
    arguments: Vec<String>,
    #[serde(flatten)]
    row: Row,
}

/// Where jobs go, and where their answers come from.
pub trait Workers {
    fn send(&mut self, job: &SolveJob) -> Result<()>;

    /// Waits for the answer to any job.
    fn receive(&mut self) -> Result<InputRow>;
}

impl SolveSession<'_> {
    /// As [`SolveSession::solve`], by `workers`.
    pub fn solve_externally(
        &mut self,
        inputs: Vec<InputRow>,
        workers: &mut dyn Workers,
        mut done: impl FnMut(Solution) -> Result<()>,
    ) -> Result<usize> {
        let began = self.host.stop.clock.stopwatch();
        let positions: Vec<Position> = inputs.iter().map(|input| *input.row.position()).collect();

        let answers = match positions[..] {
            [position] if !position.is_over() => vec![self.by_its_lines(&position, workers)?],
            _ => self.hand_out(&positions, self.request.goal(), workers, |_| false)?,
        };

        for (input, answer) in inputs.into_iter().zip(answers) {
            done(self.solution(input, answer, began.elapsed())?)?;
        }
        Ok(positions.len())
    }

    /// Each line that is worth a job gets one. Those that lead to the same position, or its mirror image, share it.
    fn by_its_lines(&mut self, position: &Position, workers: &mut dyn Workers) -> Result<Answer> {
        let goal = self.request.goal();
        let wants_all = goal == Goal::EveryLine;
        let candidates = Candidates::of(position, true);
        let lines: Vec<Line> =
            if wants_all { position.free_lines().collect() } else { candidates.lines().collect() };

        let mut children = Vec::new();
        let mut job_of_line = Vec::new();
        for &line in &lines {
            let child = least_image(&position.after(candidates.equals(line)[0]))?;
            job_of_line.push(children.iter().position(|&known| known == child).unwrap_or(children.len()));
            if !children.contains(&child) {
                children.push(child);
            }
        }

        let combine = |answers: &[Answer]| {
            let margin_by = |job: usize| {
                let ending = Value::new(children[job].mover(), answers[job].margin + children[job].lead());
                ending.seen_by(position.mover()) + -position.lead()
            };
            let lines = lines.iter().zip(&job_of_line).map(|(&line, &job)| (line, margin_by(job)));
            answer_from_lines(lines.collect(), goal, position)
        };

        let child_goal = if wants_all { Goal::Margin } else { goal };
        let answers =
            self.hand_out(&children, child_goal, workers, |answers| combine(answers).meets(goal, position))?;
        Ok(combine(&answers))
    }

    /// Gets an answer for each position, or fewer if those so far `are_enough`. The others get the widest bounds.
    fn hand_out(
        &mut self,
        positions: &[Position],
        goal: Goal,
        workers: &mut dyn Workers,
        are_enough: impl Fn(&[Answer]) -> bool,
    ) -> Result<Vec<Answer>> {
        let mut answers = Vec::new();
        let mut waiting = 0;

        for (index, position) in positions.iter().enumerate() {
            let saved = self.saved.visit(position).filter(|answer| answer.meets(goal, position));
            if saved.is_none() {
                workers.send(&self.job(index, position, goal))?;
                waiting += 1;
            }
            answers.push(saved.unwrap_or(Answer::unknown(position)));
        }

        self.host.progress.begin("solving", waiting, "jobs");
        for _ in 0..waiting {
            if are_enough(&answers) {
                break;
            }

            let reply = workers.receive()?;
            let position = reply.row.position();
            let index = reply.fields.get("job").and_then(|job| job.as_u64()).map(|job| job as usize);
            let index = index.filter(|&index| positions.get(index) == Some(position));

            let answer = &mut answers[index.context("this row is no answer to any of the jobs")?];
            *answer = read_answer(&reply);
            if answer.meets(goal, position) {
                self.saved.add_answer(position, answer);
                remark_on_failure(self.saved.save(), self.host.progress);
            }
            self.host.progress.advance(1);
        }
        Ok(answers)
    }

    fn job(&self, index: usize, position: &Position, goal: Goal) -> SolveJob {
        let mut arguments = vec![
            format!("--time={}ms", self.request.time.as_millis()),
            format!("--memory={}B", self.request.memory.as_u64()),
            format!("--disk={}B", self.request.disk.as_u64()),
            format!("--seed={}", self.request.seed),
        ];
        match goal {
            Goal::Outcome => arguments.push("--outcome-only".into()),
            Goal::Margin => arguments.push("--value-only".into()),
            Goal::EveryLine => {}
        }

        let row = Row::new(Game::starting_at(*position, Vec::new()));
        SolveJob { dotzero_solve_job_version: VERSION, job: index, arguments, row }
    }
}

fn least_image(position: &Position) -> Result<Position> {
    let board = position.board();
    let free =
        board.symmetries().map(|symmetry| symmetry.free_lines(position)).fold(*position.free(), Ord::min);
    Position::unscored(board, free).with_score(position.score(), position.mover())
}

fn answer_from_lines(lines: Vec<(Line, Bounds)>, goal: Goal, position: &Position) -> Answer {
    let margin =
        lines.iter().map(|&(_, bounds)| bounds).reduce(Bounds::or).unwrap_or(Bounds::widest(position));
    if goal == Goal::EveryLine {
        return Answer { margin, lines, best_line: None };
    }

    let mut answer = Answer { margin, lines: Vec::new(), best_line: None };
    if answer.has_values_for(goal, position) {
        answer.best_line = lines.iter().find(|(_, bounds)| bounds.low == margin.low).map(|&(line, _)| line);
    }
    answer
}

fn read_answer(InputRow { row, fields, .. }: &InputRow) -> Answer {
    let exact = row.margin.filter(|_| row.exact).map(Bounds::exactly);
    let best_line = fields.get(BEST_LINE).and_then(|line| line.as_u64());

    Answer {
        margin: exact.or(row.bounds).unwrap_or(Bounds::widest(row.position())),
        lines: row.margins.iter().flatten().map(|&(line, margin)| (line, Bounds::exactly(margin))).collect(),
        best_line: row.position().free_lines().find(|line| Some(line.index() as u64) == best_line),
    }
}
