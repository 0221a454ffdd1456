//! What is proven of a position, and the row that tells it.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::message::Message;
use dotzero_solver::Answer;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::rows::{InputRow, Row};

/// The fields that solving replaces. All others are passed on.
const ANSWER_FIELDS: [&str; 5] = ["score", "margin", "exact", "bounds", "margins"];
pub const BEST_LINE: &str = "best_line";

/// A solved position. It serialises as the row that was given, with the answer filled in.
#[derive(Serialize)]
pub struct Solution {
    #[serde(skip)]
    pub row: Row,
    #[serde(skip)]
    pub answer: Answer,
    /// What the user should know, if the goal was not reached.
    #[serde(skip)]
    pub remark: Option<Message>,
    #[serde(skip)]
    pub time: Duration,
    #[serde(flatten)]
    fields: Map<String, Value>,
}

impl Solution {
    pub fn new(
        input: InputRow,
        answer: Answer,
        why_incomplete: Option<Message>,
        time: Duration,
    ) -> Result<Solution> {
        let InputRow { mut row, mut fields, .. } = input;
        fill_in(&mut row, &answer, why_incomplete.is_none());

        fields.retain(|key, _| !ANSWER_FIELDS.contains(&key.as_str()));
        let mut fields = row.written_over(fields)?;

        // A line that only keeps the outcome must not pass for the best beside exact margins.
        let in_place_of_earlier =
            || row.best_lines().first().copied().filter(|_| fields.contains_key(BEST_LINE));
        if let Some(line) = answer.best_line.or_else(in_place_of_earlier) {
            fields.insert(BEST_LINE.into(), line.index().into());
        }
        let remark = why_incomplete.map(|why| why.then(". Only what is proven is shown."));
        Ok(Solution { row, answer, remark, time, fields })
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
