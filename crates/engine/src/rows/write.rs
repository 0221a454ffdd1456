//! Writes a row as JSON, without the fields that would say nothing.

use dotzero_core::game::{Board, Line, Margin};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::Row;
use super::fields::{Fields, LineAsWritten, WholeNumber};

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_fields().serialize(serializer)
    }
}

impl Row {
    /// The fields that it was read from, with its own written over them.
    pub fn written_over(&self, mut fields: Map<String, Value>) -> serde_json::Result<Map<String, Value>> {
        if let Value::Object(own) = serde_json::to_value(self)? {
            // A policy is passed on as it was written, since f32 would change its digits.
            fields.extend(own.into_iter().filter(|(key, _)| key != "policy"));
        }
        Ok(fields)
    }

    fn to_fields(&self) -> Fields {
        let position = self.position();
        let board = position.board();
        let moves = self.game.moves();

        // The moves from the empty board give the drawn lines and the mover.
        let is_whole = self.game.is_whole();
        let has_last_moves = !is_whole && !moves.is_empty();
        let needs_mover = !is_whole && position.mover() != position.likely_mover();
        let has_margin_or_bounds = self.margin.is_some() || self.bounds.is_some();

        Fields {
            name: self.name.clone().map(Value::from),
            game: self.game_number.map(WholeNumber),
            width: write_count(board.width()),
            height: write_count(board.height()),
            moves: is_whole.then(|| write_lines(moves)),
            drawn: (!is_whole).then(|| position.drawn_lines().map(write_line).collect()),
            last_moves: has_last_moves.then(|| write_lines(moves)),
            score: Some(position.score().map(write_count)),
            mover: needs_mover.then(|| position.mover().to_string().into()),
            answers: self.answers.as_deref().map(write_lines),
            margin: self.margin.map(write_margin),
            exact: has_margin_or_bounds.then_some(self.exact),
            bounds: self.bounds.map(|bounds| [bounds.low, bounds.high].map(write_margin)),
            margins: self.margins.as_deref().map(|margins| write_margins(board, margins)),
            policy: self.policy.as_deref().map(write_policy),
            search_value: self.search_value,
            shard_work: self.shard_work,
            shard_job: self.shard_job,
        }
    }
}

fn write_count(count: usize) -> WholeNumber {
    WholeNumber(count as i64)
}

fn write_line(line: Line) -> LineAsWritten {
    LineAsWritten::Number(line.index() as i64)
}

fn write_lines(lines: &[Line]) -> Vec<LineAsWritten> {
    lines.iter().copied().map(write_line).collect()
}

fn write_margin(margin: Margin) -> WholeNumber {
    WholeNumber(margin.into())
}

/// By line number, with `None` for a drawn line.
fn write_margins(board: Board, margins: &[(Line, Margin)]) -> Vec<Option<WholeNumber>> {
    let mut by_line = vec![None; board.line_count()];
    for &(line, margin) in margins {
        by_line[line.index()] = Some(write_margin(margin));
    }
    by_line
}

fn write_policy(policy: &[(Line, f32)]) -> Vec<(LineAsWritten, f32)> {
    policy.iter().map(|&(line, weight)| (write_line(line), weight)).collect()
}
