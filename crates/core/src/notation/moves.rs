//! Boards, lines and games as people type them: `5x5:e3-f3 e4-f4 12`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::meaningful_rows;
use crate::game::{Board, Dot, Game, Line, Position};
use crate::words::{joined, quoted};

impl FromStr for Board {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Board> {
        match split_size(&super::plain(typed)) {
            Some((width, height, rest)) if rest.trim().is_empty() => Board::new(width, height),
            _ => bail!("{} is no board; write it as WxH in boxes, such as 5x5", quoted(typed)),
        }
    }
}

impl Serialize for Board {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Board {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Board, D::Error> {
        String::deserialize(source)?.parse().map_err(serde::de::Error::custom)
    }
}

impl FromStr for Position {
    type Err = Error;

    /// Reads a board and moves, such as `3x3:0,1,2`.
    fn from_str(typed: &str) -> Result<Position> {
        parse(typed).map(|game| *game.position())
    }
}

/// Splits `WxH` off the front.
fn split_size(text: &str) -> Option<(usize, usize, &str)> {
    let (width, rest) = split_number(text)?;
    let (height, rest) = split_number(rest.trim_start().strip_prefix(['x', 'X'])?)?;
    Some((width, height, rest))
}

fn split_number(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start();
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    Some((digits.parse().ok()?, rest))
}

/// Splits a board and the colon after it, if any, off the front. `5x5.txt` does not begin with a board.
fn split_board(text: &str) -> Option<(Result<Board>, &str)> {
    let (width, height, rest) = split_size(text)?;
    let moves = rest.trim_start().strip_prefix(':').unwrap_or(rest);
    (rest.is_empty() || rest.starts_with([':', ' ', '\t', '\n', ',']))
        .then(|| (Board::new(width, height), moves))
}

pub fn begins_with_board(typed: &str) -> bool {
    split_board(&super::plain(typed)).is_some()
}

pub fn parse(typed: &str) -> Result<Game> {
    let plain = super::plain(typed);
    let no_board = || anyhow!("{} does not begin with a board; write it like 3x3:0,1,2", quoted(typed));
    let (board, moves) = split_board(&plain).ok_or_else(no_board)?;
    let mut game = Game::new(board?);
    play_all(&mut game, moves)?;
    Ok(game)
}

/// As [`parse`], over several rows, below any title.
pub(super) fn parse_file(content: &str) -> Result<Game> {
    // A title may begin with a size too: `5x5 club final`.
    let is_title = |row: &str| {
        let is_word = |word: &String| word.chars().all(char::is_alphabetic);
        split_board(row).is_none_or(|(_, rest)| words(rest).first().is_some_and(is_word))
    };
    let mut rows = meaningful_rows(content).skip_while(|(_, row)| is_title(row));
    let (number, (board, moves)) = rows.next().and_then(|(n, row)| Some((n, split_board(row)?))).context(
        "no position found: the board's size is missing; begin with it, as in 3x3:0,1,2, or draw the board with `+`, `-` and `|`",
    )?;
    let mut game = Game::new(board.with_context(|| format!("row {number}"))?);
    for (number, row) in [(number, moves)].into_iter().chain(rows) {
        play_all(&mut game, row).with_context(|| format!("row {number}"))?;
    }
    Ok(game)
}

/// Plays a list of lines, passing over move numbers such as `12.`.
pub fn play_all(game: &mut Game, list: &str) -> Result<()> {
    for word in words(list) {
        let word = match split_number(&word) {
            // `1.5` is more likely a slip than move 1, line 5.
            Some((_, rest)) if rest.starts_with(['.', ')']) && split_number(&rest[1..]).is_none() => {
                &rest[1..]
            }
            _ => &word,
        };
        if !word.is_empty() {
            let number = game.moves().len() + 1;
            let played = parse_line(game.board(), word).and_then(|line| game.play(line));
            played.with_context(|| format!("move {number}"))?;
        }
    }
    Ok(())
}

/// The items of a list, with `a1 - b1` kept together.
fn words(list: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for word in list.split([',', ';', ' ', '\t', '\n', '\r']).filter(|word| !word.is_empty()) {
        match words.last_mut() {
            Some(last) if last.ends_with('-') || (word.starts_with('-') && parse_dot(last).is_some()) => {
                *last += word
            }
            _ => words.push(word.into()),
        }
    }
    words
}

pub fn parse_lines(board: Board, list: &str) -> Result<Vec<Line>> {
    words(&super::plain(list)).iter().map(|word| parse_line(board, word)).collect()
}

/// Reads a line's number or its two dots.
pub fn parse_line(board: Board, typed: &str) -> Result<Line> {
    let word = super::plain(typed);
    if let Ok(number) = word.trim().parse() {
        return board.line(number);
    }
    let example = || name(board, Line((board.line_count() - board.width()) as u16));
    let word = word.trim();
    let halves = word.split_once('-').or_else(|| Some(word.split_at(word.rfind(char::is_alphabetic)?)));
    let dots = halves.and_then(|(a, b)| Some([parse_dot(a)?, parse_dot(b)?]));
    let Some(dots) = dots else {
        let last = board.line_count() - 1;
        bail!(
            "{} is no line; write a number from 0 to {last}, or two dots such as {}",
            quoted(typed),
            example()
        );
    };
    let last_dot = dot_name(board, (board.width(), 0));
    let [a, b] = dots.map(|(x, row)| {
        let on_board = x <= board.width() && (1..=board.height() + 1).contains(&row);
        on_board.then(|| (x, board.height() + 1 - row))
    });
    let off_board =
        || anyhow!("{} is not on a {board} board, whose dots are a1 to {last_dot}", quoted(typed));
    let (a, b) = a.zip(b).ok_or_else(off_board)?;
    board
        .between(a, b)
        .ok_or_else(|| anyhow!("{} does not join two neighbours, as {} does", quoted(typed), example()))
}

/// A dot's column from 0 and its row from 1 at the bottom.
fn parse_dot(word: &str) -> Option<(usize, usize)> {
    let word = word.trim();
    let column = word.bytes().next().filter(u8::is_ascii_alphabetic)?.to_ascii_lowercase() - b'a';
    Some((column.into(), word[1..].parse().ok()?))
}

pub(super) fn column_name(x: usize) -> char {
    char::from(b'a' + x as u8)
}

fn dot_name(board: Board, (x, y): Dot) -> String {
    format!("{}{}", column_name(x), board.height() + 1 - y)
}

/// A line by its dots, the left or lower one first: `a1-b1`, `a1-a2`.
pub fn name(board: Board, line: Line) -> String {
    let [a, b] = board.dots(line);
    let [first, second] = if a.0 == b.0 { [b, a] } else { [a, b] };
    format!("{}-{}", dot_name(board, first), dot_name(board, second))
}

/// A line both ways: `10 (a1-b1)`.
pub fn describe(board: Board, line: Line) -> String {
    format!("{line} ({})", name(board, line))
}

/// What [`parse`] reads. The game must be whole.
pub fn write(game: &Game) -> String {
    format!("{}:{}", game.board(), joined(game.moves(), ","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{board, position};

    #[test]
    fn every_line_reads_back_by_its_dots() {
        assert_eq!(name(board("2x2"), Line(10)), "a1-b1");
        for board in ["1x1", "3x2", "20x20"].map(board) {
            for line in board.lines() {
                assert_eq!(parse_line(board, &name(board, line).to_uppercase()).unwrap(), line);
            }
        }
    }

    #[test]
    fn lists_may_be_untidy() {
        for typed in [
            "2 X 2 : 10, 2,",
            "2x2:b1 – a1 a2-a3",
            "2×2 1. a1-b1 2.a3-a2",
            "2x2:10;\u{a0}2",
            "2x2:a1b1 2.A3A2",
        ] {
            assert_eq!(position(typed), position("2x2:10,2"), "{typed}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (typed, expected) in [
            ("2x2:0,0", "move 2: line 0 is already drawn"),
            ("2x2:12", "lines are 0 to 11"),
            ("2x2:3 -1", "`-1` is no line"),
            ("2x2:1.5", "`1.5` is no line"),
            ("2x2:a1-b2", "does not join two neighbours"),
            ("2x2:c3-d3", "dots are a1 to c3"),
            ("21x0", "the nearest is 20x1"),
        ] {
            let error = format!("{:#}", parse(typed).unwrap_err());
            assert!(error.contains(expected), "{error}");
        }
    }
}
