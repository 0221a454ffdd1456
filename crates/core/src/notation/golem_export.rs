//! The games that Little Golem offers for download. Each has rows of tags, and then its turns:
//!
//! ```text
//! [Size "5"]
//! [Yellow "First"]
//!
//! ;b[hdb];r[vce];b[vdevcd]
//! ```
//!
//! `b` begins. A line is `h` or `v`, and then the row and the column of its first dot, with `aa` at the top left.

use anyhow::{Context, Result, bail, ensure};

use super::bare_list::guess_size;
use super::line_names::LineName;
use super::{Hints, Reading, RecordedGame, play_as_written};
use crate::game::{Board, Game, Notation, Side};
use crate::message::Message;
use crate::words::quoted;

const LETTERS_A_LINE: usize = 3;
/// Mail programs break rows before they are this long.
const UNBROKEN_ROW: usize = 100;

/// The text of one game.
#[derive(Default)]
struct Entry<'a> {
    /// The row on which it begins, from 1.
    row: usize,
    tags: Vec<(&'a str, &'a str)>,
    /// Without spaces or line breaks.
    turns: String,
}

struct Turn<'a> {
    player: Side,
    /// Each with its letters.
    lines: Vec<(LineName, &'a str)>,
}

pub(super) fn is_export(content: &str) -> bool {
    let is_size = |row| parse_tag(row).is_some_and(|(name, _)| name.eq_ignore_ascii_case("size"));
    content.lines().any(|row| is_size(row) || first_turn(row).is_some())
}

pub(super) fn parse(content: &str, hints: Hints) -> Result<Reading> {
    let mut reading = Reading { games: Vec::new(), remark: None };

    for entry in split(content) {
        let (game, remark) = entry.play(hints).with_context(|| format!("the game at row {}", entry.row))?;
        let tag = |name| entry.tag(name).map(String::from);

        let players = [tag("yellow"), tag("red")];
        reading.games.push(RecordedGame { game, event: tag("event"), players, winner: entry.winner() });
        reading.remark = reading.remark.or(remark);
    }
    Ok(reading)
}

/// Reads `[Size "5"]`.
fn parse_tag(row: &str) -> Option<(&str, &str)> {
    let (name, value) = row.trim().strip_prefix('[')?.strip_suffix(']')?.split_once(' ')?;
    let value = value.trim().strip_prefix(['"', '“'])?.strip_suffix(['"', '”'])?;
    Some((name, value))
}

/// Where the first turn in a row begins.
fn first_turn(row: &str) -> Option<usize> {
    let begins_turn =
        |signs: &[u8]| matches!(signs.to_ascii_lowercase()[..], [b'b' | b'r', b'[', b'h' | b'v' | b'r']);
    let mut places = row.match_indices('[').filter_map(|(bracket, _)| bracket.checked_sub(1));

    places.find(|&place| {
        let begins_word = place == 0 || !row.as_bytes()[place - 1].is_ascii_alphanumeric();
        begins_word && row.as_bytes().get(place..place + 3).is_some_and(begins_turn)
    })
}

/// Passes over the text between the games.
fn split(content: &str) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut entry = Entry::default();
    // Of the row above, if that held turns.
    let mut last_length = 0;

    for (number, row) in (1..).zip(content.lines().map(str::trim)) {
        let tag = parse_tag(row);

        let is_inside_turn = entry.turns.rfind('[') > entry.turns.rfind(']') || row.starts_with('[');
        let turns = if last_length > 0 && is_inside_turn {
            Some(row)
        } else {
            first_turn(row).map(|start| &row[start..])
        };

        let is_next_game = match (tag, turns) {
            (Some((name, _)), _) => !entry.turns.is_empty() || entry.tag(name).is_some(),
            (None, Some(turns)) => {
                !is_inside_turn
                    && !(1..UNBROKEN_ROW).contains(&last_length)
                    && entry.is_followed_by_another(turns)
            }
            (None, None) => false,
        };
        if is_next_game {
            entries.push(std::mem::take(&mut entry));
        }
        if entry.is_empty() {
            entry.row = number;
        }

        match tag {
            Some(tag) => entry.tags.push(tag),
            None => entry.turns.extend(turns.unwrap_or_default().split_whitespace()),
        }
        last_length = if tag.is_none() && turns.is_some() { row.len() } else { 0 };
    }

    entries.push(entry);
    entries
}

impl Entry<'_> {
    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.turns.is_empty()
    }

    /// Games without tags have a row each.
    fn is_followed_by_another(&self, turns: &str) -> bool {
        self.tags.is_empty() && !self.turns.is_empty() && turns.starts_with(['b', 'B'])
    }

    fn tag(&self, wanted: &str) -> Option<&str> {
        self.tags.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|&(_, value)| value)
    }

    fn winner(&self) -> Option<Side> {
        let turns = self.turns.to_ascii_lowercase();
        match self.tag("result") {
            _ if turns.contains("r[resign]") => Some(Side::A),
            _ if turns.contains("b[resign]") => Some(Side::B),
            Some("1-0") => Some(Side::A),
            Some("0-1") => Some(Side::B),
            _ => None,
        }
    }

    /// The game, and a remark if its size is a guess.
    fn play(&self, hints: Hints) -> Result<(Game, Option<Message>)> {
        let mut turns = Vec::new();

        // What follows the last turn without a bracket is no turn, but a result or a quotation mark.
        let texts = self.turns.split_inclusive(']').filter(|text| text.contains(['[', ']']));
        for (number, text) in (1..).zip(texts.map(|text| text.trim_start_matches(';'))) {
            turns.push(Turn::parse(text).with_context(|| format!("turn {number}"))?);
        }

        let (board, remark) = match (self.tag("size"), hints.size) {
            (Some(size), _) => {
                let side = size.parse().ok().with_context(|| format!("{} is no size", quoted(size)))?;
                (Board::new(side, side)?, None)
            }
            (None, Some(board)) => (board.size(), None),
            (None, None) => {
                let names = turns.iter().flat_map(|turn| &turn.lines).map(|&(name, _)| name);
                guess_size(&Vec::from_iter(names), r#"put a row such as [Size "5"] above them"#)?
            }
        };

        let mut game = Game::new(board).in_notation(Notation::Golem);
        for (number, turn) in (1..).zip(&turns) {
            turn.play(&mut game).with_context(|| format!("turn {number}"))?;
        }
        Ok((game, remark))
    }
}

impl Turn<'_> {
    /// Reads `b[vdevcd]`.
    fn parse(text: &str) -> Result<Turn<'_>> {
        let parts = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (player, letters) = match parts {
            Some(("b" | "B", letters)) => (Side::A, letters),
            Some(("r" | "R", letters)) => (Side::B, letters),
            _ => bail!("{} is no turn, or is cut off; a turn is like `b[hdb]`", quoted(text)),
        };

        let mut lines = Vec::new();
        let mut rest = if letters.eq_ignore_ascii_case("resign") { "" } else { letters };
        while !rest.is_empty() {
            let (letters, after) = rest.split_at_checked(LETTERS_A_LINE).unwrap_or((rest, ""));
            lines.push((parse_line(letters)?, letters));
            rest = after;
        }
        Ok(Turn { player, lines })
    }

    fn play(&self, game: &mut Game) -> Result<()> {
        for &(name, letters) in &self.lines {
            let mover = game.position().mover();
            play_as_written(game, name.on(game.board(), letters)?, letters)?;
            ensure!(
                mover == self.player,
                "{} is not by the player whose turn it is; a line may be missing",
                quoted(letters)
            );
        }
        Ok(())
    }
}

fn parse_line(letters: &str) -> Result<LineName> {
    let (direction, x, y) = match *letters.to_ascii_lowercase().as_bytes() {
        [direction @ (b'h' | b'v'), row @ b'a'..=b'z', column @ b'a'..=b'z'] => {
            (direction, usize::from(column - b'a'), usize::from(row - b'a'))
        }
        _ => bail!("{} is no line; a line is like `hdb`", quoted(letters)),
    };

    let end = if direction == b'h' { (x + 1, y) } else { (x, y + 1) };
    Ok(LineName::Exported([(x, y), end]))
}
