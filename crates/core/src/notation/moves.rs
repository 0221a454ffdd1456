//! Boards, lines and games as people type them: `5x5:e3-f3 e4-f4 12`.

use std::str::FromStr;

use anyhow::{Context, Error, Result, anyhow, bail};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::bare_list::is_list;
use super::line_names::{GridPlace, LineName, dot_name};
use super::{Numbering, meaningful_rows, openspiel, play_as_written, turn_numbers};
use crate::game::{Board, Game, Line, Notation, Position, StartingBoard, Variant};
use crate::words::{joined, nearest, quoted, unknown};

/// In bytes, with a move number.
const LONGEST_ACTION: usize = 20;

impl FromStr for Board {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Board> {
        match split_size(&super::plain(typed)) {
            Some((board, rest)) if rest.trim().is_empty() => board,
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

impl FromStr for StartingBoard {
    type Err = Error;

    fn from_str(typed: &str) -> Result<StartingBoard> {
        match split_starting_board(&super::plain(typed)) {
            Some((board, rest)) if rest.trim().is_empty() => board,
            _ => bail!("{} is no board; write it as WxH in boxes, such as 5x5 or 5x5-swedish", quoted(typed)),
        }
    }
}

impl Serialize for StartingBoard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for StartingBoard {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<StartingBoard, D::Error> {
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

/// Splits `WxH` off the front. The board is an error if that size is out of range.
fn split_size(text: &str) -> Option<(Result<Board>, &str)> {
    let (width, rest) = split_number(text)?;
    let (height, rest) = split_number(rest.trim_start().strip_prefix(['x', 'X'])?)?;
    Some((Board::new(width, height), rest))
}

/// Splits a size off the front, with a variant such as `-swedish` if one follows.
fn split_starting_board(text: &str) -> Option<(Result<StartingBoard>, &str)> {
    let (size, rest) = split_size(text)?;
    let Some(rest) = rest.strip_prefix('-') else { return Some((size.map(StartingBoard::from), rest)) };

    let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let names = Variant::ALL.map(Variant::name);
    let variant = Variant::ALL.into_iter().find(|variant| variant.name().eq_ignore_ascii_case(name));

    match variant {
        Some(variant) => Some((size.and_then(|size| StartingBoard::new(size, variant)), rest)),
        // Other words make the names of suites and files, such as `5x5-late`.
        None => nearest(name, &names).map(|_| (Err(unknown("variant", name, &names)), rest)),
    }
}

/// Splits a whole number off the front.
fn split_number(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start();
    let end = text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len());
    let (digits, rest) = text.split_at(end);
    Some((digits.parse().ok()?, rest))
}

/// Splits a board and the colon after it, if any, off the front. `5x5.txt` does not begin with a board.
fn split_board(text: &str) -> Option<(Result<StartingBoard>, &str)> {
    let (board, rest) = split_starting_board(text)?;
    if !rest.is_empty() && !rest.starts_with([':', ' ', '\t', '\n', ',']) {
        return None;
    }

    let moves = rest.trim_start().strip_prefix(':').unwrap_or(rest);
    Some((board, moves))
}

/// Whether this is meant as a position, and not as the name of a file.
pub fn begins_with_board(typed: &str) -> bool {
    split_board(&super::plain(typed)).is_some()
}

/// Reads a board and moves, such as `3x3:0,1,a1-b1`.
pub fn parse(typed: &str) -> Result<Game> {
    let plain = super::plain(typed);
    let Some((board, moves)) = split_board(&plain) else {
        bail!("{} does not begin with a board; write it like 3x3:0,1,2", quoted(typed));
    };

    let mut game = board?.game();
    play_all(&mut game, moves)?;
    Ok(game)
}

/// As [`parse`], over several rows, below any title. Each further row with a board begins another game. `None` if no
/// row begins with a board.
pub(super) fn parse_file(content: &str, numbering: Numbering) -> Option<Result<Vec<Game>>> {
    let rows = Vec::from_iter(meaningful_rows(content));
    let (heading, rows) = rows.split_at(rows.iter().position(|(_, row)| !is_title(row))?);

    if let Some((number, _)) = heading.iter().find(|(_, row)| is_list(row) && names_a_line(row)) {
        return Some(Err(anyhow!("row {number}: these moves have no board; put its size above them")));
    }

    let mut lists = Vec::from_iter(rows.chunk_by(|_, (_, next)| is_title(next)));
    for list in lists.iter_mut().rev().skip(1) {
        *list = without_next_title(list);
    }
    Some(lists.into_iter().map(|list| parse_rows(list, numbering)).collect())
}

/// Other than by a number, which a title may have too.
fn names_a_line(row: &str) -> bool {
    let items = moves_in(row);
    items.iter().flat_map(|item| LineName::parse(item)).any(|(name, _)| !matches!(name, LineName::Number(_)))
}

fn without_next_title<'a>(mut rows: &'a [(usize, &'a str)]) -> &'a [(usize, &'a str)] {
    while let [list @ .., (_, last)] = rows
        && last.starts_with(char::is_alphabetic)
        && !names_a_line(last)
    {
        rows = list;
    }
    rows
}

/// The first row begins with the board.
fn parse_rows(rows: &[(usize, &str)], numbering: Numbering) -> Result<Game> {
    let (number, first_row) = rows[0];
    let (board, moves) = split_board(first_row).context("the board is missing")?;
    let board = board.with_context(|| format!("row {number}"))?;

    play_rows(board.game(), &[&[(number, moves)], &rows[1..]].concat(), numbering)
}

fn is_title(row: &str) -> bool {
    let Some((_, rest)) = split_board(row) else { return true };
    // A title may begin with a size too: `5x5 club final`.
    list_items(rest).first().is_some_and(|item| item.chars().all(char::is_alphabetic))
}

/// Each row comes with its number in the text.
pub(super) fn play_rows(mut game: Game, rows: &[(usize, &str)], numbering: Numbering) -> Result<Game> {
    let mut turns = Vec::new();
    for &(number, row) in rows {
        turns.extend(list_items(row).iter().filter_map(|item| Some((number, split_turn_number(item).0?))));
    }
    turn_numbers::ensure_in_order(&turns)?;

    let mut replay = Replay { game: &mut game, numbering, turn: None, first_name: None };
    for (number, row) in rows {
        replay.play_list(row).with_context(|| format!("row {number}"))?;
    }
    Ok(game)
}

/// Plays a list of lines, whose turns may have numbers such as `12.`.
pub fn play_all(game: &mut Game, list: &str) -> Result<()> {
    Replay { game, numbering: Numbering::Dotzero, turn: None, first_name: None }.play_list(list)
}

/// A game whose list is being read.
struct Replay<'a> {
    game: &'a mut Game,
    numbering: Numbering,
    /// The number that the list last gave a turn.
    turn: Option<usize>,
    first_name: Option<LineName>,
}

impl Replay<'_> {
    fn play_list(&mut self, list: &str) -> Result<()> {
        for item in list_items(if self.turn.is_none() { without_full_stop(list) } else { list }) {
            let (turn, item) = split_turn_number(&item);

            if let Some(turn) = turn {
                turn_numbers::ensure_follows(turn, self.turn, self.game)?;
                self.turn = Some(turn);
            }
            if is_move(item) {
                self.play_item(item).with_context(|| self.place())?;
            }
        }
        Ok(())
    }

    fn play_item(&mut self, item: &str) -> Result<()> {
        let names = LineName::parse(item);
        if names.is_empty() {
            return Err(no_line(self.game.board(), item));
        }

        for (name, written) in names {
            self.play_named(name, written)?;
        }
        Ok(())
    }

    fn play_named(&mut self, name: LineName, written: &str) -> Result<usize> {
        let board = self.game.board();

        if let (LineName::Number(_), LineName::Grid(_)) | (LineName::Grid(_), LineName::Number(_)) =
            (*self.first_name.get_or_insert(name), name)
        {
            bail!(
                "the list has both bare numbers and Little Golem's names; give a turn's number a dot, as in `2.`"
            );
        }

        if name.is_little_golems() {
            self.game.notation = Notation::Golem;
        }

        let line = match (name, self.numbering) {
            (LineName::Number(number), Numbering::Dotzero) => return self.game.play(board.line(number)?),
            (LineName::Number(action), Numbering::OpenSpiel) => openspiel::line(board, action)?,
            (LineName::Action { player, .. }, _) if player != self.game.position().mover() => {
                bail!("{} is not by the player whose turn it is; a move may be missing", quoted(written))
            }
            _ => name.on(board, written)?,
        };
        play_as_written(self.game, line, written)
    }

    /// Where the list has got to, by its own numbers if it has any.
    fn place(&self) -> String {
        match self.turn {
            Some(turn) => format!("turn {turn}"),
            None => format!("move {}", self.game.moves().len() + 1),
        }
    }
}

/// The items of a list that stand for lines, without their turns' numbers.
pub(super) fn moves_in(list: &str) -> Vec<String> {
    let items = list_items(list);
    items
        .iter()
        .map(|item| split_turn_number(item).1)
        .filter(|item| is_move(item))
        .map(String::from)
        .collect()
}

/// The last line of `3, 7, 12.` is not the number of a turn.
fn without_full_stop(list: &str) -> &str {
    let shorter = list.trim_end().strip_suffix('.');
    shorter.filter(|rest| rest.contains([',', ' ']) && !rest.contains(['.', ')'])).unwrap_or(list)
}

fn is_move(item: &str) -> bool {
    !item.is_empty() && !item.eq_ignore_ascii_case("resign")
}

fn split_turn_number(item: &str) -> (Option<usize>, &str) {
    let Some((number, rest)) = split_number(item) else { return (None, item) };

    match rest.strip_prefix(['.', ')']) {
        // `1.5` is more likely a slip than turn 1, line 5.
        Some(rest) if split_number(rest).is_none() => (Some(number), rest),
        _ => (None, item),
    }
}

/// The items of a list, with `a1 - b1`, `A1 T` and `P1(h,0,0)` kept together.
fn list_items(list: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();

    for word in list.split([',', ';', ' ', '\t', '\n', '\r']).filter(|word| !word.is_empty()) {
        // A spreadsheet quotes a cell that holds a comma.
        let word = word.trim_matches('"');
        let ends_in_place = |last: &str| GridPlace::parse(split_turn_number(last).1).is_some();

        match items.last_mut() {
            Some(last) if last.ends_with('-') || (word.starts_with('-') && ends_in_place(last)) => {
                *last += word
            }
            Some(last) if last.len() < LONGEST_ACTION && last.contains('(') && !last.contains(')') => {
                *last += &format!(",{word}")
            }
            Some(last) if word.len() == 1 && "LRBTlrbt".contains(word) && ends_in_place(last) => {
                *last += &format!(" {word}")
            }
            _ => items.push(word.into()),
        }
    }
    items
}

/// Reads a list of lines, whether or not they are free.
pub fn parse_lines(board: Board, list: &str) -> Result<Vec<Line>> {
    list_items(&super::plain(list)).iter().map(|item| parse_line(board, item)).collect()
}

impl super::Names {
    /// Reads a line as [`parse_line`] does, or by its name in this notation.
    pub fn parse(self, typed: &str) -> Result<Line> {
        let is_named = |&line: &Line| self.name(line).eq_ignore_ascii_case(super::plain(typed).trim());
        self.board.lines().find(is_named).map_or_else(|| parse_line(self.board, typed), Ok)
    }
}

/// Reads a line's number or its two dots.
pub fn parse_line(board: Board, typed: &str) -> Result<Line> {
    match LineName::parse(super::plain(typed).trim())[..] {
        // Typed alone, `b1` is far more likely half a line than Little Golem's.
        [(name, _)] if !matches!(name, LineName::Grid(_)) => name.on(board, typed),
        _ => Err(no_line(board, typed)),
    }
}

fn no_line(board: Board, typed: &str) -> Error {
    let last = board.line_count() - 1;
    anyhow!("{} is no line; write a number from 0 to {last}, or two dots such as a1-b1", quoted(typed))
}

/// A line by its dots, the left or lower one first: `a1-b1`, `a1-a2`.
pub fn name(board: Board, line: Line) -> String {
    let [mut first, mut second] = board.dots(line);
    let is_vertical = first.0 == second.0;
    if is_vertical {
        std::mem::swap(&mut first, &mut second);
    }
    format!("{}-{}", dot_name(board, first), dot_name(board, second))
}

/// A line both ways: `10 (a1-b1)`.
pub fn describe(board: Board, line: Line) -> String {
    format!("{line} ({})", name(board, line))
}

/// What [`parse`] reads. The game's moves must go back to a starting board.
pub fn write(game: &Game) -> String {
    let board = StartingBoard::of_or_plain(game);
    format!("{board}:{}", joined(game.moves(), ","))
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
            "2x2:10, 2.",
        ] {
            assert_eq!(position(typed), position("2x2:10,2"), "{typed}");
        }
    }

    #[test]
    fn a_starting_board_has_its_border_drawn_and_a_moves_first() {
        for (typed, drawn) in [("2x1-swedish", vec![0, 1, 2, 4, 5, 6]), ("2x1-Icelandic", vec![2, 5, 6])] {
            let game = parse(typed).unwrap();
            assert_eq!(Vec::from_iter(game.position().drawn_lines().map(Line::index)), drawn);
            assert_eq!(game.position().mover(), crate::game::Side::A);
            assert_eq!(write(&parse(&format!("{typed}: 3")).unwrap()), format!("{}:3", typed.to_lowercase()));
        }
        assert!(
            ["5x5-late", "5x5-middle", "5x5-early", "5x5-swedish.txt"]
                .iter()
                .all(|name| !begins_with_board(name))
        );
    }

    #[test]
    fn mistakes_are_named() {
        for (typed, expected) in [
            ("2x2:0,0", "move 2: line 0 is already drawn"),
            ("2x2:b1 a2b1", "move 3: `b1` is already drawn"),
            ("2x2:1.a1-b1 2.b1-a1", "turn 2: `b1-a1` is already drawn"),
            ("2x2:1.b1 2.a2 3.c2 4.b3d1 5.e2D1", "turn 5: `D1` is already drawn"),
            ("2x2:1.b1 2.a2 4.c2", "turn 3 is missing"),
            ("2x2:3.b1 4.a2", "does not begin at turn 1"),
            ("2x2:12", "lines are 0 to 11"),
            ("2x2:3 -1", "`-1` is no line"),
            ("2x2:1.5", "`1.5` is no line"),
            ("2x2:a1-b2", "does not join two neighbours"),
            ("2x2:c3-d3", "dots are a1 to c3"),
            ("2x2-swedish:0", "line 0 is already drawn"),
            ("2x2-sweedish", "swedish"),
            ("1x1-swedish", "no line to draw"),
            ("21x0", "the nearest is 20x1"),
        ] {
            let error = format!("{:#}", parse(typed).unwrap_err());
            assert!(error.contains(expected), "{error}");
        }
    }
}
