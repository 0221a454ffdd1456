//! Reads and writes a board drawn with `+`, `-` and `|`.

mod grid;
mod row;
mod signs;
mod stack;
mod wilson;

use anyhow::{Context, Result, bail};

use self::grid::DiagramGrid;
use self::row::DiagramRow;
pub(super) use self::signs::in_our_signs;
use super::moves::parse_lines;
use super::picture::Picture;
use crate::game::{Game, Side};
use crate::words::joined;

/// Begins the row that gives the moves which led to a diagram, as far as they are known.
const LAST_MOVES: &str = "Last moves in order:";

/// Reads a diagram, with the mover and the last moves if the text around it gives them.
pub fn parse(content: &str) -> Result<Game> {
    parse_rows(&rows_of(content), None)
}

/// Reads each of the diagrams that stand one below another. `presumed` moves unless the text says otherwise.
pub(super) fn parse_all(content: &str, presumed: Option<Side>) -> Result<Vec<Game>> {
    stack::split(&rows_of(content)).into_iter().map(|rows| parse_rows(rows, presumed)).collect()
}

fn rows_of(content: &str) -> Vec<DiagramRow> {
    let mut rows = DiagramRow::split(content);
    wilson::restore_marked_dots(&mut rows);
    rows
}

fn parse_rows(rows: &[DiagramRow], presumed: Option<Side>) -> Result<Game> {
    let first_dots = rows.iter().position(DiagramRow::is_dots).context("no row of dots")?;
    let (heading, drawing) = rows.split_at(first_dots);
    grid::ensure_one_diagram(drawing)?;
    grid::ensure_no_lines_outside(rows)?;

    let mover_in_heading = match heading.iter().rfind(|row| !row.is_blank()) {
        Some(row) => wilson::mover(row).with_context(|| row.name())?,
        None => None,
    };
    let grid = DiagramGrid::read(drawing)?;
    let mover = stated_mover(rows)?.or(mover_in_heading).or(presumed);

    let Some((number, list)) = last_moves(rows) else { return grid.into_game(mover) };
    let row_name = || format!("row {number}");
    let lines = parse_lines(grid.board, &list).with_context(row_name)?;

    // A finished game names no mover. It is whoever closed the last box.
    let last_owner = lines.last().and_then(|&line| grid.owner_beside(line));
    grid.into_game(mover.or(last_owner))?.reached_by(&lines).with_context(row_name)
}

/// What [`parse`] reads back as the same game.
pub fn write(game: &Game) -> String {
    let picture = Picture::default().draw(game);
    if game.moves().is_empty() {
        picture
    } else {
        format!("{picture}{LAST_MOVES} {}\n", joined(game.moves(), " "))
    }
}

/// The side of `A to move`, `Red to move` or `Player 1 to move`, anywhere in the text.
fn stated_mover(rows: &[DiagramRow]) -> Result<Option<Side>> {
    let lower = joined(rows.iter().map(DiagramRow::text), "\n").to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_stated = |names: &[&str]| {
        words.windows(3).any(|three| names.contains(&three[0]) && three[1..] == ["to", "move"])
    };

    match (is_stated(&["a", "red", "r", "1", "p1"]), is_stated(&["b", "blue", "2", "p2"])) {
        (true, true) => bail!("it says both `A to move` and `B to move`; keep one"),
        (true, false) => Ok(Some(Side::A)),
        (false, true) => Ok(Some(Side::B)),
        (false, false) => Ok(None),
    }
}

/// The number of the row that lists the last moves, and that list.
fn last_moves(rows: &[DiagramRow]) -> Option<(usize, String)> {
    let prefix = LAST_MOVES.to_lowercase();

    for row in rows {
        if let Some(list) = row.text().trim().to_lowercase().strip_prefix(&prefix) {
            return Some((row.number, list.to_owned()));
        }
    }
    None
}
