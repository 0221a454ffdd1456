//! A finished game as the journal keeps it.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Board, Game, Side};
use serde::{Deserialize, Serialize};

use crate::evaluate::arena::MatchGame;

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

    pub fn restore(self, board: Board) -> Result<MatchGame> {
        let lines = self.lines.into_iter().map(|index| board.line(index)).collect::<Result<Vec<_>>>()?;

        Ok(MatchGame {
            game: Game::from_moves(board, lines)?,
            side: if self.is_first { Side::A } else { Side::B },
            forfeit: self.forfeit,
            moves: self.moves,
            time: self.time,
        })
    }
}
