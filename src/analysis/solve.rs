//! Finds the exact values of positions, one after another, with a transposition table that grows as they need.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Line, Margin, Position};
use dotzero_core::solver::{Goal, MAX_FREE, Solver, TranspositionTable};
use dotzero_core::words::counted;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::progress::Progress;
use crate::base::stop::Stop;
use crate::dataset::{InputRow, Row};

/// The fields that solving replaces. All others are passed on.
const ANSWER_FIELDS: [&str; 5] = ["score", "margin", "exact", "bounds", "margins"];
/// Clearing a large table takes longer than an easy position. This size is enough up to a difficulty of
/// [`EASY`], and each further step gets twice as much.
const FIRST_TABLE: ByteSize = ByteSize::mib(64);
const EASY: usize = 26;
const BETWEEN_REPORTS: Duration = Duration::from_millis(200);

#[derive(Clone, Copy)]
pub struct SolveOptions {
    pub goal: SolveGoal,
    /// For each position.
    pub time: Duration,
    /// The most for the transposition table.
    pub memory: ByteSize,
    pub threads: usize,
}

/// How much to prove, from the cheapest to the dearest.
#[derive(Clone, Copy, PartialEq)]
pub enum SolveGoal {
    Outcome,
    Margin,
    MarginOfEveryLine,
}

/// A solved position. It serialises as the row that was given, with the answer filled in.
#[derive(Serialize)]
pub struct Solution {
    #[serde(skip)]
    pub row: Row,
    #[serde(skip)]
    pub answer: Answer,
    #[serde(skip)]
    pub time: Duration,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

/// What was proven about a position.
pub struct Answer {
    pub margin: Bounds,
    /// Empty unless they were asked for and within reach.
    pub lines: Vec<(Line, Bounds)>,
    /// Why the goal was not reached, if it was not.
    pub incomplete: Option<Incomplete>,
}

#[derive(Clone, Copy)]
pub enum Incomplete {
    TooManyFreeLines,
    Interrupted,
    OutOfTime,
}

impl Answer {
    /// The line's margin, if it is known exactly.
    pub fn margin_of(&self, line: Line) -> Option<Margin> {
        let (_, bounds) = self.lines.iter().find(|&&(known, _)| known == line)?;
        bounds.exact()
    }

    /// Whether the line is proven to keep the position's margin.
    pub fn is_best(&self, line: Line) -> bool {
        self.margin_of(line).is_some_and(|margin| Some(margin) == self.margin.exact())
    }
}

/// Gives each solution to `done` as soon as it is found, and returns how many there were. If `stop` cuts a
/// position short, `done` still gets what was proven of it.
pub fn solve(
    inputs: impl Iterator<Item = Result<InputRow>>,
    options: SolveOptions,
    progress: &dyn Progress,
    stop: &Stop,
    mut done: impl FnMut(Solution) -> Result<()>,
) -> Result<usize> {
    let mut table = GrowingTable::new(options.memory)?;
    let mut solved = 0;
    progress.begin("solving", 0, "positions searched");

    for input in inputs {
        let InputRow { mut row, fields, .. } = input?;
        let position = *row.position();
        let table = table.large_enough_for(&position)?;

        let began = Instant::now();
        let mut solver = Solver::new(table.clone(), options.threads);
        let answer =
            with_progress(&table, &position, progress, || prove(&mut solver, &position, options, stop));
        let time = began.elapsed();

        solved += 1;
        progress.note(&format!("({} done)", counted(solved, "row")));

        fill_in(&mut row, &answer);
        let fields = updated_fields(fields, &row)?;
        done(Solution { row, answer, time, fields })?;
        stop.check()?;
    }
    Ok(solved)
}

/// A transposition table that is replaced by a larger one when a harder position comes.
struct GrowingTable {
    table: Arc<TranspositionTable>,
    size: ByteSize,
    limit: ByteSize,
}

impl GrowingTable {
    fn new(limit: ByteSize) -> Result<GrowingTable> {
        let size = limit.min(FIRST_TABLE);
        Ok(GrowingTable { table: TranspositionTable::new(size)?, size, limit })
    }

    fn large_enough_for(&mut self, position: &Position) -> Result<Arc<TranspositionTable>> {
        let doublings = Solver::difficulty(position).unwrap_or(0).saturating_sub(EASY);
        let wanted = ByteSize(FIRST_TABLE.as_u64().saturating_mul(1 << doublings)).min(self.limit);

        if self.size < wanted {
            self.table = TranspositionTable::new(wanted)?;
            self.size = wanted;
        }
        Ok(self.table.clone())
    }
}

fn prove(solver: &mut Solver, position: &Position, options: SolveOptions, stop: &Stop) -> Answer {
    let deadline = stop.within(options.time);
    let goal = if options.goal == SolveGoal::Outcome { Goal::Outcome } else { Goal::Margin };
    let margin = solver.bounds(position, goal, &deadline);

    let mut lines = Vec::new();
    if options.goal == SolveGoal::MarginOfEveryLine && margin.exact().is_some() {
        lines = solver.lines(position, &deadline);
    }

    let is_complete = if goal == Goal::Outcome {
        (margin + position.lead()).outcome().is_some()
    } else {
        margin.exact().is_some() && lines.iter().all(|(_, bounds)| bounds.exact().is_some())
    };
    let incomplete = if is_complete {
        None
    } else if position.free_count() > MAX_FREE {
        Some(Incomplete::TooManyFreeLines)
    } else if stop.is_due() {
        Some(Incomplete::Interrupted)
    } else {
        Some(Incomplete::OutOfTime)
    };

    Answer { margin, lines, incomplete }
}

/// Runs `solve`, and reports the positions that it searches. Only a hard position is worth a thread that reports
/// meanwhile.
fn with_progress(
    table: &TranspositionTable,
    position: &Position,
    progress: &dyn Progress,
    solve: impl FnOnce() -> Answer,
) -> Answer {
    let mut reported = table.searched();
    let mut report = move || {
        let searched = table.searched();
        progress.advance((searched - reported) as usize);
        reported = searched;
    };

    if Solver::difficulty(position) < Some(EASY) {
        let answer = solve();
        report();
        return answer;
    }

    thread::scope(|scope| {
        // Nothing is ever sent: the reports end when the sender is dropped.
        let (_sender, receiver) = channel::<()>();
        scope.spawn(move || {
            while receiver.recv_timeout(BETWEEN_REPORTS) == Err(RecvTimeoutError::Timeout) {
                report();
            }
        });
        solve()
    })
}

/// What the row already knew exactly is kept, where the answer does not go as far.
fn fill_in(row: &mut Row, answer: &Answer) {
    if let Some(margin) = answer.margin.exact() {
        if row.margin != Some(margin) {
            row.margins = None;
        }
        row.margin = Some(margin);
        row.exact = true;
        row.bounds = None;
    } else if !row.exact {
        row.margin = None;
        row.bounds = Some(answer.margin);
    }

    if answer.incomplete.is_none() && !answer.lines.is_empty() {
        row.set_margins(answer.lines.iter().map(|&(line, bounds)| (line, bounds.low)).collect());
    }
}

/// The fields that were read, with those of the solved row written over them.
fn updated_fields(mut fields: Map<String, Value>, row: &Row) -> Result<Map<String, Value>> {
    fields.retain(|key, _| !ANSWER_FIELDS.contains(&key.as_str()));

    if let Value::Object(solved) = serde_json::to_value(row)? {
        // A policy is passed on as it was written, since f32 would change its digits.
        fields.extend(solved.into_iter().filter(|(key, _)| key != "policy"));
    }
    Ok(fields)
}
