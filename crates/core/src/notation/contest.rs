//! The moves in a record of the Chinese computer-games contest: `r(b2,h)` is Red's line to the right of the dot b2.

use anyhow::{Context, Result, bail, ensure};

use super::line_names::{GridPlace, LineName, dot_name};
use crate::game::{Board, Game, Line, Position, Side};
use crate::words::quoted;

const SIDE: usize = 5;

/// The game, and Red's side in it. Red should begin, but not every record keeps to that.
pub fn parse<'a>(pieces: impl IntoIterator<Item = &'a str>) -> Result<(Game, Side)> {
    let mut game = Game::new(Board::new(SIDE, SIDE)?);
    let mut red = None;

    for (number, piece) in (1..).zip(pieces) {
        let mut play = || {
            let (is_red, line) = parse_piece(game.board(), piece)?;
            let red = *red.get_or_insert(if is_red { Side::A } else { Side::B });
            ensure!(
                is_red == (game.position().mover() == red),
                "{} is not by the player whose turn it is",
                quoted(piece)
            );
            super::play_as_written(&mut game, line, piece)
        };
        play().with_context(|| format!("move {number}"))?;
    }
    Ok((game, red.unwrap_or(Side::A)))
}

fn parse_piece(board: Board, piece: &str) -> Result<(bool, Line)> {
    let plain = super::plain(piece).to_lowercase();
    let parts: Vec<&str> = plain.split(['(', ',', ')', ' ']).filter(|part| !part.is_empty()).collect();

    if let [colour @ ("r" | "b"), dot, direction @ ("h" | "v")] = parts[..]
        && let Some(dot) = GridPlace::parse(dot)
    {
        let end = if direction == "h" { dot.moved(1, 0) } else { dot.moved(0, 1) };
        return Ok((colour == "r", LineName::Dots([dot, end]).on(board, piece)?));
    }
    bail!("{} is no move; write it like r(b2,h)", quoted(piece))
}

pub fn pieces(game: &Game) -> Result<Vec<String>> {
    let board = game.board();
    ensure!(board == Board::new(SIDE, SIDE)?, "the contest's records are for 5x5, and not for {board}");
    super::ensure_whole(game)?;

    let piece = |(position, line): (Position, Line)| {
        let colour = if position.mover() == Side::A { 'r' } else { 'b' };
        let [first, second] = board.dots(line);
        let (dot, direction) = if first.1 == second.1 { (first, 'h') } else { (second, 'v') };
        format!("{colour}({},{direction})", dot_name(board, dot))
    };
    Ok(game.history().map(piece).collect())
}
