//! A row as a user gave it.

use anyhow::Result;
use dotzero_core::message::Message;
use dotzero_core::notation::{Hints, RecordedGame};
use serde_json::{Map, Value};

use super::Row;

/// A row, and the object that it was read from, with any fields that mean nothing to us.
#[derive(Clone, Debug)]
pub struct InputRow {
    pub row: Row,
    pub fields: Map<String, Value>,
    /// For the user, if the input could be read in another way.
    pub remark: Option<Message>,
}

impl InputRow {
    pub fn new(row: Row) -> InputRow {
        InputRow { row, fields: Map::new(), remark: None }
    }

    /// The players become `first` and `second`, as in the games of `arena`.
    pub fn of_record(RecordedGame { game, event, players, winner }: RecordedGame) -> InputRow {
        let mut input = InputRow::new(Row { name: event, ..Row::new(game) });

        for (field, player) in ["first", "second"].into_iter().zip(players) {
            input.fields.extend(player.map(|name| (field.into(), name.into())));
        }
        input.fields.extend(winner.map(|side| ("winner".into(), side.to_string().into())));
        input
    }

    /// Checks the hints, and goes back to the position after the game's first `moves`, if they are given.
    pub fn rewound(self, moves: Option<usize>, hints: Hints) -> Result<InputRow> {
        hints.check(&self.row.game)?;
        let Some(count) = moves else { return Ok(self) };

        let game =
            self.row.game.first(count).map_err(|error| Message::about("move").then(format!(": {error}")))?;
        if game == self.row.game {
            return Ok(self);
        }

        // What is known about a game's last position does not hold for an earlier one.
        Ok(InputRow { remark: self.remark, ..InputRow::new(Row::new(game)) })
    }
}
