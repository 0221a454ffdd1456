//! trmph's links: after the `#`, a size, a comma, and Little Golem's names of lines, run together.

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;

use super::golem;
use super::moves::play_all;
use crate::game::{Board, Game};
use crate::words::quoted;

const SITE: &str = "http://www.trmph.com/";
const PAGE: &str = "dnb/board#";
/// Mail programs break no row that is shorter.
const SHORTEST_BROKEN_ROW: usize = 60;

pub(super) fn has_link(content: &str) -> bool {
    unescaped(content).contains(PAGE)
}

/// The game of each link in the text.
pub(super) fn parse(content: &str) -> Result<Vec<Game>> {
    let content = unescaped(content);
    let rows = Vec::from_iter(content.lines().map(str::trim));
    let mut games = Vec::new();

    for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.contains(PAGE)) {
        let row = rejoined(row, &rows[index + 1..]);
        let in_row: Result<Vec<Game>> = row.split(PAGE).skip(1).map(parse_fragment).collect();
        let mut in_row = in_row.with_context(|| format!("row {}", index + 1))?;

        // In Markdown and HTML, a link is often its own text too.
        in_row.dedup();
        games.extend(in_row);
    }
    Ok(games)
}

/// In lower case. A link that is passed inside another has been escaped twice.
fn unescaped(content: &str) -> String {
    let once = percent_decode_str(content).decode_utf8_lossy();
    percent_decode_str(&once).decode_utf8_lossy().to_lowercase()
}

/// `row`, with those `below` it that hold the rest of a broken link.
fn rejoined(row: &str, below: &[&str]) -> String {
    let is_run_of_lines = |row: &str| {
        let has_word = row.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
        !has_word && !row.is_empty() && row.chars().all(|c| c.is_ascii_alphanumeric())
    };

    let mut whole = row.to_owned();
    let mut last = row;
    for &next in below {
        if last.len() < SHORTEST_BROKEN_ROW || !is_run_of_lines(next) {
            break;
        }
        whole += next;
        last = next;
    }
    whole
}

/// Reads what follows a link's `#`, as far as the link goes.
fn parse_fragment(text: &str) -> Result<Game> {
    let (side, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let side = side.parse().ok().context("the link's size is missing after its `#`")?;
    let mut game = Game::new(Board::new(side, side)?);

    let Some(moves) = rest.strip_prefix(',') else {
        let rest = rest.split([' ', '\t', ']', ')', '"', '<', '>']).next().unwrap_or(rest);
        ensure!(
            !rest.contains(char::is_alphanumeric),
            "a comma must follow the link's size, and not {}",
            quoted(rest)
        );
        return Ok(game);
    };

    let mut words = moves.trim_start().split(|c: char| !c.is_ascii_alphanumeric() && c != ',');
    play_all(&mut game, words.next().unwrap_or(moves))?;
    Ok(game)
}

pub fn write(game: &Game) -> Result<String> {
    golem::ensure_fits(game)?;

    let moves: String = game.moves().iter().map(|&line| golem::name(game.board(), line)).collect();
    Ok(format!("{SITE}{PAGE}{},{moves}\n", game.board().width()))
}
