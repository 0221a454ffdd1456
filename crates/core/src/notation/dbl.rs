//! .dbl files: a row with the size, then `(x1, y1) - (x2, y2)` a move. Two programs write them, and mean
//! different things.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::{meaningful_rows, play_as_written};
use crate::game::{Board, Dot, Game, Line};
use crate::message::Message;
use crate::words::quoted;

/// The comment that ends the lines whose order is not known.
const UNORDERED: &str = "# The lines above are in no order.";

/// The program whose meaning a file has.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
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
    /// What the user asked for, which settles it.
    pub chosen: Option<Dialect>,
    /// What the file's name suggests.
    pub by_name: Option<Dialect>,
}

pub(super) fn is_dbl(content: &str) -> bool {
    let begins_with_size = meaningful_rows(content).next().is_some_and(|(_, row)| parse_pair(row).is_some());
    begins_with_size || meaningful_rows(content).any(|(_, row)| parse_move(row).is_some())
}

/// Reads `1, 2`.
fn parse_pair(text: &str) -> Option<(usize, usize)> {
    let (first, second) = text.split_once(',')?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

/// Reads `(1, 2) - (1, 3)`, after any move number.
fn parse_move(row: &str) -> Option<(Dot, Dot)> {
    let bracketed_pair = |text: &str| parse_pair(text.trim().strip_prefix('(')?.strip_suffix(')')?);
    let without_move_number = row.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');

    let (a, b) = without_move_number.split_once('-')?;
    bracketed_pair(a).zip(bracketed_pair(b))
}

/// The game, and a remark if the other dialect would give one too.
pub fn parse(content: &str, hint: DialectHint) -> Result<(Game, Option<Message>)> {
    if let Some(dialect) = hint.chosen {
        return Ok((parse_as(content, dialect)?, None));
    }

    // Dabble writes `6, 6`, and KSquares `5,5`.
    let size_row = meaningful_rows(content).find(|(_, row)| parse_pair(row).is_some());
    let has_spaced_size = size_row.is_some_and(|(_, row)| row.contains(' '));
    let looks_like_dabble = has_spaced_size || hint.by_name == Some(Dialect::Dabble);

    // A line along the rim can only be KSquares'.
    match (parse_as(content, Dialect::KSquares), parse_as(content, Dialect::Dabble)) {
        (Ok(_), Ok(game)) if looks_like_dabble => Ok(with_remark(game, Dialect::Dabble)),
        (Ok(game), Ok(_)) => Ok(with_remark(game, Dialect::KSquares)),
        (Err(_), Ok(game)) if looks_like_dabble => Ok((game, None)),
        (game, _) => Ok((game?, None)),
    }
}

/// Says which dialect was taken for a file that fits both, and how to get the other.
fn with_remark(game: Game, taken: Dialect) -> (Game, Option<Message>) {
    let board = game.board();
    let (read_as, other, value) = match taken {
        Dialect::KSquares => ("KSquares'", "Dabble's", "dabble"),
        Dialect::Dabble => ("Dabble's", "KSquares'", "ksquares"),
    };
    let remark =
        format!("The file is read as {read_as}, on {board}. It could be {other} too: for that, add ");
    (game, Some(Message::from(remark).field_set_to("dbl", value).then(".")))
}

fn parse_as(content: &str, dialect: Dialect) -> Result<Game> {
    const NO_SIZE: &str = "the board's size is missing; put it above the moves as W,H in boxes, such as 5,5";

    let is_title = |row| parse_pair(row).is_none() && parse_move(row).is_none();
    let mut rows = meaningful_rows(content).skip_while(|&(_, row)| is_title(row));
    let (number, size_row) = rows.next().context(NO_SIZE)?;
    let (width, height) = parse_pair(size_row).context(NO_SIZE)?;

    let board = match dialect {
        Dialect::KSquares => Board::new(width, height),
        Dialect::Dabble => Board::new(width.saturating_sub(1), height.saturating_sub(1)),
    };
    let mut game = Game::new(board.with_context(|| format!("row {number}"))?);

    let unordered_rows =
        content.lines().position(|row| row.trim().eq_ignore_ascii_case(UNORDERED)).unwrap_or(0);
    for (number, row) in rows {
        let played =
            parse_line(game.board(), row, dialect).and_then(|line| play_as_written(&mut game, line, row));
        played.with_context(|| format!("row {number}"))?;

        if number <= unordered_rows {
            game = Game::starting_at(*game.position(), Vec::new());
        }
    }
    Ok(game)
}

fn parse_line(board: Board, row: &str, dialect: Dialect) -> Result<Line> {
    let Some((a, b)) = parse_move(row) else {
        bail!("{} is no move; write it like (0, 0) - (1, 0)", quoted(row));
    };

    match dialect {
        Dialect::KSquares => line_between_dots(board, a, b),
        Dialect::Dabble => line_between_boxes(board, a, b),
    }
}

fn line_between_dots(board: Board, a: Dot, b: Dot) -> Result<Line> {
    let last = (board.width(), board.height());
    for dot in [a, b] {
        ensure!(
            dot.0 <= last.0 && dot.1 <= last.1,
            "{dot:?} is off the board, whose dots are (0, 0) to {last:?}"
        );
    }
    board.between(a, b).with_context(|| format!("{a:?} and {b:?} are not neighbours"))
}

fn line_between_boxes(board: Board, a: Dot, b: Dot) -> Result<Line> {
    let line = board.lines().find(|&line| boxes_beside(board, line) == [a.min(b), a.max(b)]);
    line.with_context(|| format!("no line of {board} parts the boxes {a:?} and {b:?}"))
}

/// As Dabble counts them, a box has the numbers of its bottom right dot.
fn boxes_beside(board: Board, line: Line) -> [Dot; 2] {
    let [(x, y), end] = board.dots(line);
    [end, (x + 1, y + 1)]
}

/// The text of a .dbl file, if that can express the game.
pub fn write(game: &Game, dialect: Dialect) -> Result<String> {
    let board = game.board();

    // With no box closed, the order of the first lines makes no difference to the position.
    let unordered = Game::from_moves(board, game.start().drawn_lines())?;
    let is_any_order_right = game.start().score() == [0, 0] && unordered.position() == game.start();
    ensure!(
        game.is_whole() || (dialect == Dialect::KSquares && is_any_order_right),
        "a .dbl file gives the score and the mover by the order of the moves, and no known order \
         gives them here; write it as text or as a row"
    );

    let row = |&line: &Line| {
        let [a, b] = match dialect {
            Dialect::KSquares => board.dots(line),
            Dialect::Dabble => boxes_beside(board, line),
        };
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
