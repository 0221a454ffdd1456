//! A finished game as the journal keeps it.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Side, StartingBoard};
use serde::{Deserialize, Serialize};

use crate::matches::MatchGame;

#[derive(Deserialize, Serialize)]
pub struct SavedGame {
    lines: Vec<usize>,
    /// Whether the match's first player was A.
    is_first: bool,
    forfeit: Option<(usize, String)>,
    moves: [u32; 2],
    time: [Duration; 2],
}

impl SavedGame {
    pub fn of(played: &MatchGame) -> SavedGame {
        SavedGame {
            lines: played.game.moves().iter().map(|line| line.index()).collect(),
            is_first: played.side == Side::A,
            forfeit: played.forfeit.clone(),
            moves: played.moves,
            time: played.time,
        }
    }

    pub fn restore(self, board: StartingBoard) -> Result<MatchGame> {
        let mut game = board.game();
        for index in self.lines {
            game.play(board.size().line(index)?)?;
        }

        Ok(MatchGame {
            game,
            side: if self.is_first { Side::A } else { Side::B },
            forfeit: self.forfeit,
            moves: self.moves,
            time: self.time,
        })
    }
}
