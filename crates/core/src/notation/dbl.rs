//! .dbl files: a row with the size, then `(x1, y1) - (x2, y2)` a move. Two programs write them, and mean
//! different things.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::meaningful_rows;
use crate::game::{Board, Dot, Game, Line};
use crate::words::quoted;

/// The comment that ends the lines whose order is not known.
const UNORDERED: &str = "# The lines above are in no order.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialect {
    /// The size is in boxes, and a move joins two dots, counted from 0 at the top left.
    KSquares,
    /// The size is in dots, and a move parts two boxes, counted from 1. The outside is 0, and the size.
    Dabble,
}

impl Dialect {
    /// KSquares marks what it exports for Dabble by the name alone.
    pub fn of_name(path: &Path) -> Dialect {
        let is_export = path.to_string_lossy().to_lowercase().ends_with(".dabble.dbl");
        if is_export { Dialect::Dabble } else { Dialect::KSquares }
    }
}

/// What is known of a file's dialect, apart from its content.
#[derive(Clone, Copy, Debug, Default)]
pub struct DialectHint {
    pub chosen: Option<Dialect>,
    pub by_name: Option<Dialect>,
}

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

/// The game, and a remark if the other dialect would give one too.
pub fn parse(content: &str, hint: DialectHint) -> Result<(Game, Option<String>)> {
    if let Some(dialect) = hint.chosen {
        return Ok((parse_as(content, dialect)?, None));
    }
    // Dabble writes `6, 6`, and KSquares `5,5`.
    let size = meaningful_rows(content).find(|(_, row)| pair(row).is_some());
    let looks_like_dabble =
        size.is_some_and(|(_, row)| row.contains(' ')) || hint.by_name == Some(Dialect::Dabble);
    let choice = |game: Game, taken: &str, other: &str, flag: &str| {
        let remark = format!(
            "The file is read as {taken}, on {}. It could be {other} too: for that, add --dbl {flag}.",
            game.board()
        );
        Ok((game, Some(remark)))
    };

    // A line along the rim can only be KSquares'.
    match (parse_as(content, Dialect::KSquares), parse_as(content, Dialect::Dabble)) {
        (Ok(_), Ok(game)) if looks_like_dabble => choice(game, "Dabble's", "KSquares'", "ksquares"),
        (Ok(game), Ok(_)) => choice(game, "KSquares'", "Dabble's", "dabble"),
        (Err(_), Ok(game)) if looks_like_dabble => Ok((game, None)),
        (game, _) => Ok((game?, None)),
    }
}

fn parse_as(content: &str, dialect: Dialect) -> Result<Game> {
    let mut rows = meaningful_rows(content).skip_while(|(_, row)| pair(row).is_none() && dots(row).is_none());
    let Some((number, (width, height))) = rows.next().and_then(|(number, row)| Some((number, pair(row)?)))
    else {
        bail!("the board's size is missing; put it above the moves as W,H in boxes, such as 5,5");
    };
    let board = match dialect {
        Dialect::KSquares => Board::new(width, height),
        Dialect::Dabble => Board::new(width.saturating_sub(1), height.saturating_sub(1)),
    };
    let mut game = Game::new(board.with_context(|| format!("row {number}"))?);

    let last_unordered = content.lines().position(|row| row.trim().eq_ignore_ascii_case(UNORDERED));
    for (number, row) in rows {
        read_line(game.board(), row, dialect)
            .and_then(|line| game.play(line))
            .with_context(|| format!("row {number}"))?;
        if Some(number) <= last_unordered {
            game = Game::starting_at(*game.position(), Vec::new());
        }
    }
    Ok(game)
}

fn read_line(board: Board, row: &str, dialect: Dialect) -> Result<Line> {
    let (a, b) =
        dots(row).with_context(|| format!("{} is no move; write it like (0, 0) - (1, 0)", quoted(row)))?;
    if dialect == Dialect::Dabble {
        let line = board.lines().find(|&line| boxes_beside(board, line) == [a.min(b), a.max(b)]);
        return line.with_context(|| format!("no line of {board} parts the boxes {a:?} and {b:?}"));
    }
    let last = (board.width(), board.height());
    for dot in [a, b] {
        ensure!(
            dot.0 <= last.0 && dot.1 <= last.1,
            "{dot:?} is off the board, whose dots are (0, 0) to {last:?}"
        );
    }
    board.between(a, b).with_context(|| format!("{a:?} and {b:?} are not neighbours"))
}

/// As Dabble counts them, a box has the numbers of its bottom right dot.
fn boxes_beside(board: Board, line: Line) -> [Dot; 2] {
    let [(x, y), end] = board.dots(line);
    [end, (x + 1, y + 1)]
}

pub fn write(game: &Game, dialect: Dialect) -> Result<String> {
    let board = game.board();
    // With no box closed, the order of the first lines makes no difference to the position.
    let unordered = Game::from_moves(board, game.start().drawn_lines())?;
    ensure!(
        game.is_whole()
            || (dialect == Dialect::KSquares
                && game.start().score() == [0, 0]
                && unordered.position() == game.start()),
        "a .dbl file gives the score and the mover by the order of the moves, and that order is not \
         known here; write it as text or as a row"
    );

    let row = |&line: &Line| {
        let [a, b] = if dialect == Dialect::Dabble { boxes_beside(board, line) } else { board.dots(line) };
        format!("{a:?} - {b:?}\n")
    };
    let mut text = match dialect {
        Dialect::KSquares => format!("{},{}\n", board.width(), board.height()),
        Dialect::Dabble => format!("{}, {}\n", board.width() + 1, board.height() + 1),
    };
    if !game.is_whole() {
        text.extend(unordered.moves().iter().map(row));
        text += &format!("{UNORDERED}\n");
    }
    text.extend(game.moves().iter().map(row));
    Ok(text)
}
