//! What is proven of a position, and the row that tells it.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Bounds, Line, Margin, Position};
use dotzero_solver::Solver;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::dataset::{InputRow, Row};

/// The fields that solving replaces. All others are passed on.
const ANSWER_FIELDS: [&str; 5] = ["score", "margin", "exact", "bounds", "margins"];
pub const BEST_LINE: &str = "best_line";

/// How much to prove, from the cheapest to the dearest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SolveGoal {
    Outcome,
    Margin,
    MarginOfEveryLine,
}

impl SolveGoal {
    pub fn of_flags(outcome_only: bool, value_only: bool) -> SolveGoal {
        match (outcome_only, value_only) {
            (true, _) => SolveGoal::Outcome,
            (false, true) => SolveGoal::Margin,
            (false, false) => SolveGoal::MarginOfEveryLine,
        }
    }
}

/// What was proven about a position.
#[derive(Clone)]
pub struct Answer {
    pub margin: Bounds,
    /// Empty unless they were asked for and within reach.
    pub lines: Vec<(Line, Bounds)>,
    /// Where not every line was asked for: one that gets at least the lower bound of `margin`.
    pub best_line: Option<Line>,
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

    pub fn meets(&self, goal: SolveGoal, position: &Position) -> bool {
        let needs_line = goal != SolveGoal::MarginOfEveryLine && !position.is_over();
        self.has_values_for(goal, position) && (self.best_line.is_some() || !needs_line)
    }

    pub fn has_values_for(&self, goal: SolveGoal, position: &Position) -> bool {
        match goal {
            SolveGoal::Outcome => (self.margin + position.lead()).outcome().is_some(),
            SolveGoal::Margin => self.margin.exact().is_some(),
            SolveGoal::MarginOfEveryLine => position.free_lines().all(|line| self.margin_of(line).is_some()),
        }
    }
}

/// Why a goal was not reached.
#[derive(Clone, Copy)]
pub enum Incomplete {
    TooLarge,
    Interrupted,
    OutOfTime,
}

/// A solved position. It serialises as the row that was given, with the answer filled in.
#[derive(Serialize)]
pub struct Solution {
    #[serde(skip)]
    pub row: Row,
    #[serde(skip)]
    pub answer: Answer,
    #[serde(skip)]
    incomplete: Option<Incomplete>,
    #[serde(skip)]
    pub time: Duration,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl Solution {
    pub fn new(
        input: InputRow,
        answer: Answer,
        incomplete: Option<Incomplete>,
        time: Duration,
    ) -> Result<Solution> {
        let InputRow { mut row, mut fields, .. } = input;
        fill_in(&mut row, &answer, incomplete.is_none());

        fields.retain(|key, _| !ANSWER_FIELDS.contains(&key.as_str()));
        let mut fields = row.written_over(fields)?;

        // A line that only keeps the outcome must not pass for the best beside exact margins.
        let in_place_of_earlier =
            || row.best_lines().first().copied().filter(|_| fields.contains_key(BEST_LINE));
        if let Some(line) = answer.best_line.or_else(in_place_of_earlier) {
            fields.insert(BEST_LINE.into(), line.index().into());
        }
        Ok(Solution { row, answer, incomplete, time, fields })
    }

    /// What the user should know, if the goal was not reached within `limit`.
    pub fn remark(&self, limit: Duration) -> Option<String> {
        let reason = match self.incomplete? {
            Incomplete::TooLarge => Solver::excess(self.row.position())?.to_string(),
            Incomplete::Interrupted => "interrupted".into(),
            Incomplete::OutOfTime => {
                format!("out of time after {}; raise --time or --memory", humantime::format_duration(limit))
            }
        };
        Some(format!("{reason}. Only what is proven is shown."))
    }
}

/// What the row already knew exactly is kept, where the answer does not go as far.
fn fill_in(row: &mut Row, answer: &Answer, is_complete: bool) {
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

    if is_complete && !answer.lines.is_empty() {
        row.set_margins(answer.lines.iter().map(|&(line, bounds)| (line, bounds.low)).collect());
    }
}
