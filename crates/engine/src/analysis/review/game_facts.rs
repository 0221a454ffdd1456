//! What the summary of many games needs to know of each.

use dotzero_core::game::{Game, Outcome, Side, StartingBoard};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{MistakeKind, Review, ReviewedMove};
use crate::rows::InputRow;

/// What a game's file says of it.
#[derive(Clone, Deserialize, Serialize, TS)]
pub struct GameHeading {
    /// The names of A and B. A player without one goes by its side.
    pub players: [String; 2],
    /// Of a game that was resigned.
    pub winner: Option<Side>,
}

#[derive(Deserialize, Serialize, TS)]
pub struct GameFacts {
    /// From 1.
    pub row: usize,
    pub players: [String; 2],
    pub board: String,
    /// The first line, by the number and the name of the first of its mirrors. `None` if the beginning is not known.
    pub opening: Option<(usize, String)>,
    /// A's and B's, as is the next. `None` if the game was not finished.
    pub outcomes: Option<[Outcome; 2]>,
    pub moves: [usize; 2],
    pub losing_moves: [usize; 2],
    pub decisive: Option<DecisiveMove>,
    /// Those that are proven.
    pub mistakes: Vec<Mistake>,
}

#[derive(Deserialize, Serialize, TS)]
pub struct DecisiveMove {
    pub loser: Side,
    /// Before it.
    pub lines_drawn: usize,
    pub proven: bool,
}

#[derive(Deserialize, Serialize, TS)]
pub struct Mistake {
    pub number: usize,
    /// As its game's notation counts.
    pub place: String,
    pub mover: Side,
    pub kind: MistakeKind,
    pub boxes_lost: u32,
    pub changes_outcome: bool,
}

impl GameHeading {
    pub fn of(input: &InputRow) -> GameHeading {
        let text =
            |field| input.fields.get(field).and_then(|text| text.as_str()).filter(|text| !text.is_empty());

        GameHeading {
            players: [text("first").unwrap_or("A"), text("second").unwrap_or("B")].map(String::from),
            winner: text("winner").and_then(|side| side.parse().ok()),
        }
    }

    /// A's and B's. `None` if the game was not finished.
    pub fn outcomes(&self, game: &Game) -> Option<[Outcome; 2]> {
        let end = game.position();
        let outcome = |side| match self.winner {
            _ if end.is_over() => Some(Outcome::of(end.lead_of(side))),
            winner => Some(if winner? == side { Outcome::Win } else { Outcome::Loss }),
        };
        Some([outcome(Side::A)?, outcome(Side::B)?])
    }
}

impl GameFacts {
    /// `review` must be whole.
    pub fn of(row: usize, game: &Game, heading: GameHeading, review: &Review) -> GameFacts {
        let count = |counts: fn(&ReviewedMove) -> bool| {
            [Side::A, Side::B]
                .map(|side| review.moves.iter().filter(|found| found.mover == side && counts(found)).count())
        };

        // Whoever resigns a game that is won has lost it by no move.
        let outcomes = heading.outcomes(game);
        let decided = |reviewed: &&ReviewedMove| {
            outcomes.is_none_or(|outcomes| outcomes[reviewed.mover as usize] != Outcome::Win)
        };
        let decisive = review.decisive_move().filter(decided).map(|reviewed| DecisiveMove {
            loser: reviewed.mover,
            lines_drawn: game.start().drawn_lines().count() + reviewed.number - 1,
            proven: reviewed.is_outcome_proven(),
        });

        let mistakes = game.history().zip(&review.moves).filter(|(_, reviewed)| reviewed.is_proven_mistake());
        let mistakes = mistakes.map(|((position, _), reviewed)| Mistake {
            number: reviewed.number,
            place: game.place_of(reviewed.number),
            mover: reviewed.mover,
            kind: MistakeKind::of(&position, reviewed.line, reviewed.best),
            boxes_lost: reviewed.boxes_lost().unwrap_or(0),
            changes_outcome: reviewed.outcomes().is_some_and(|outcomes| outcomes.played < outcomes.best),
        });

        GameFacts {
            row,
            board: StartingBoard::of_or_plain(game).to_string(),
            opening: opening(game),
            outcomes,
            players: heading.players,
            moves: count(|_| true),
            losing_moves: count(ReviewedMove::is_losing),
            decisive,
            mistakes: mistakes.collect(),
        }
    }
}

fn opening(game: &Game) -> Option<(usize, String)> {
    let line = *game.moves().first().filter(|_| StartingBoard::of(game).is_some())?;
    let mirrors = game.board().symmetries().filter(|symmetry| symmetry.keeps(game.start()));
    let first = mirrors.map(|symmetry| symmetry.line(line)).min()?;
    Some((first.index(), game.names().name(first)))
}
