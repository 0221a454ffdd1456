//! Writes Little Golem's move lists. Its names of lines are read in any list.

use anyhow::{Result, ensure};

use super::line_names::column_name;
use crate::game::{Board, Game, Line};

/// A larger board needs more letters than there are.
pub(super) const WIDEST: usize = 12;

/// The size, and below it the numbered turns.
pub fn write(game: &Game) -> Result<String> {
    ensure_fits(game)?;

    let history = Vec::from_iter(game.history());
    let turns = history.chunk_by(|(a, _), (b, _)| a.mover() == b.mover());
    let numbered = (1..).zip(turns).map(|(number, turn)| {
        format!("{number}.{}", String::from_iter(turn.iter().map(|&(_, line)| name(game.board(), line))))
    });
    Ok(format!("{}\n{}\n", game.board(), Vec::from_iter(numbered).join(" ")))
}

pub(super) fn ensure_fits(game: &Game) -> Result<()> {
    let board = game.board();
    ensure!(
        board.width() == board.height() && board.width() <= WIDEST,
        "that format is for square boards up to {WIDEST}x{WIDEST}, and not for {board}"
    );
    super::ensure_whole(game)
}

pub(super) fn name(board: Board, line: Line) -> String {
    let [(x1, y1), (x2, y2)] = board.dots(line);
    format!("{}{}", column_name(x1 + x2), 2 * board.height() + 1 - (y1 + y2))
}
