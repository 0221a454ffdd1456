//! A game's record as the Chinese computer-games contest has it: one JSON object.

use anyhow::{Result, ensure};
use dotzero_core::game::{Game, Side};
use dotzero_core::notation::contest;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::rows::{InputRow, Row};

/// The fields that may hold the moves.
const MOVES: [&str; 2] = ["game", "pieces"];

#[derive(Deserialize, Serialize)]
pub struct ContestRecord {
    #[serde(rename = "R", default)]
    red: String,
    #[serde(rename = "B", default)]
    blue: String,
    /// `U` for a game that is not finished.
    #[serde(default)]
    winner: String,
    #[serde(rename = "RScore")]
    red_score: Option<usize>,
    #[serde(rename = "BScore")]
    blue_score: Option<usize>,
    #[serde(alias = "pieces")]
    game: Vec<Piece>,
}

#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "a move needs `piece`, or `player` and `coordinate`")]
enum Piece {
    Whole {
        piece: String,
    },
    /// In a .dbr file.
    InParts {
        player: String,
        coordinate: String,
    },
}

impl Piece {
    /// As in `r(b2,h)`.
    fn text(&self) -> String {
        match self {
            Piece::Whole { piece } => piece.clone(),
            Piece::InParts { player, coordinate } => {
                let dot = coordinate.trim().trim_end_matches(char::is_alphabetic);
                format!("{player}({dot},{})", &coordinate.trim()[dot.len()..])
            }
        }
    }
}

impl ContestRecord {
    /// Any other JSON may have fields of these names.
    pub fn is_one(fields: &Map<String, Value>) -> bool {
        let is_piece = |piece: &Value| piece.get("piece").or(piece.get("coordinate")).is_some();
        let pieces = MOVES.iter().find_map(|&name| fields.get(name)?.as_array());
        pieces.is_some_and(|pieces| fields.contains_key("R") || pieces.iter().any(is_piece))
    }

    pub fn of(game: &Game) -> Result<ContestRecord> {
        let position = game.position();
        let [red_score, blue_score] = [Side::A, Side::B].map(|side| position.boxes_of(side));
        let winner = if !position.is_over() {
            "U"
        } else if red_score > blue_score {
            "R"
        } else {
            "B"
        };

        Ok(ContestRecord {
            red: "Red".into(),
            blue: "Blue".into(),
            winner: winner.into(),
            red_score: Some(red_score),
            blue_score: Some(blue_score),
            game: contest::pieces(game)?.into_iter().map(|piece| Piece::Whole { piece }).collect(),
        })
    }

    /// The players become `first` and `second`, as in the games of `arena`.
    pub fn into_input(self, mut fields: Map<String, Value>) -> Result<InputRow> {
        let pieces = Vec::from_iter(self.game.iter().map(Piece::text));
        let (game, red) = contest::parse(pieces.iter().map(String::as_str))?;

        for (name, stated, side) in
            [("RScore", self.red_score, red), ("BScore", self.blue_score, red.other())]
        {
            let boxes = game.position().boxes_of(side);
            ensure!(
                stated.is_none_or(|stated| stated == boxes),
                "`{name}` is not the {boxes} that the moves give"
            );
        }

        let [first, second] = if red == Side::A { [self.red, self.blue] } else { [self.blue, self.red] };
        fields.retain(|name, _| !MOVES.contains(&name.as_str()));
        fields.extend([("first".into(), first.into()), ("second".into(), second.into())]);
        Ok(InputRow { row: Row::new(game), fields, remark: None })
    }
}
