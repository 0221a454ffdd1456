//! KSquares files: a row `W,H`, then `(x1, y1) - (x2, y2)` a move, with dots counted from the top left.

use anyhow::{Context, Result, bail, ensure};

use super::meaningful_rows;
use crate::base::words::quoted;
use crate::game::{Board, Dot, Game};

pub(super) fn is_dbl(content: &str) -> bool {
    let mut rows = meaningful_rows(content).peekable();
    rows.peek().is_some_and(|(_, row)| pair(row).is_some()) || rows.any(|(_, row)| dots(row).is_some())
}

fn pair(text: &str) -> Option<(usize, usize)> {
    let (first, second) = text.split_once(',')?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

fn dots(row: &str) -> Option<(Dot, Dot)> {
    let dot = |text: &str| pair(text.trim().strip_prefix('(')?.strip_suffix(')')?);
    let without_move_number = row.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let (a, b) = without_move_number.split_once('-')?;
    dot(a).zip(dot(b))
}

pub fn parse(content: &str) -> Result<Game> {
    let mut rows = meaningful_rows(content).skip_while(|(_, row)| pair(row).is_none() && dots(row).is_none());
    let Some((number, (width, height))) = rows.next().and_then(|(number, row)| Some((number, pair(row)?)))
    else {
        bail!("the board's size is missing; put it above the moves as W,H in boxes, such as 5,5");
    };
    let mut game = Game::new(Board::new(width, height).with_context(|| format!("row {number}"))?);
    for (number, row) in rows {
        play(&mut game, row).with_context(|| format!("row {number}"))?;
    }
    Ok(game)
}

fn play(game: &mut Game, row: &str) -> Result<usize> {
    let (a, b) =
        dots(row).with_context(|| format!("{} is no move; write it like (0, 0) - (1, 0)", quoted(row)))?;
    let board = game.board();
    let last = (board.width(), board.height());
    for dot in [a, b] {
        ensure!(
            dot.0 <= last.0 && dot.1 <= last.1,
            "{dot:?} is off the board, whose dots are (0, 0) to {last:?}"
        );
    }
    game.play(board.between(a, b).with_context(|| format!("{a:?} and {b:?} are not neighbours"))?)
}

pub fn write(game: &Game) -> Result<String> {
    let (position, board) = (game.position(), game.board());
    // With no box closed, the order of the lines makes no difference.
    let any_order;
    let game = if game.is_whole() {
        game
    } else {
        any_order = Game::from_moves(board, position.drawn_lines())?;
        ensure!(
            position.score() == [0, 0] && any_order.position() == position,
            "a .dbl file gives the score and the mover by the order of the moves, and that order is not \
             known here; use --format text or row"
        );
        &any_order
    };
    let moves = game.moves().iter().map(|&line| board.dots(line)).map(|[a, b]| format!("{a:?} - {b:?}\n"));
    Ok(format!("{},{}\n{}", board.width(), board.height(), moves.collect::<String>()))
}
