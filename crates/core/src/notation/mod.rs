//! Positions from and to text and pictures, with a module for each format.

mod bare_list;
pub mod contest;
pub mod dbl;
pub mod diagram;
pub mod figure;
pub mod golem;
mod golem_export;
mod line_names;
pub mod moves;
mod names;
pub mod openspiel;
pub mod picture;
pub mod svg;
pub mod tikz;
pub mod trmph;
mod turn_numbers;
mod typography;
pub mod ugi;

use anyhow::{Result, ensure};
use serde::Deserialize;

pub use self::names::Names;
pub use self::typography::plain;
use crate::game::{Game, Line, Side, StartingBoard};
use crate::message::Message;
use crate::words::{joined, quoted};

/// What the user knows about a text, for where its content cannot decide.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    pub dialect: dbl::DialectHint,
    pub size: Option<StartingBoard>,
    pub mover: Option<Side>,
    pub numbering: Option<Numbering>,
}

/// Whose numbers a list of lines has.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Numbering {
    Dotzero,
    OpenSpiel,
}

/// What a text holds.
pub struct Reading {
    /// At least one.
    pub games: Vec<RecordedGame>,
    /// For the user, if the text could be read in another way.
    pub remark: Option<Message>,
}

/// A game, with what its text says about it.
pub struct RecordedGame {
    pub game: Game,
    pub event: Option<String>,
    /// The names of A and B.
    pub players: [Option<String>; 2],
    /// Who the text says has won, as after a resignation.
    pub winner: Option<Side>,
}

impl Reading {
    fn of(games: impl IntoIterator<Item = Game>) -> Reading {
        let unnamed = |game| RecordedGame { game, event: None, players: [None, None], winner: None };
        Reading { games: games.into_iter().map(unnamed).collect(), remark: None }
    }

    fn with_remark((game, remark): (Game, Option<Message>)) -> Reading {
        Reading { remark, ..Reading::of([game]) }
    }
}

/// Reads positions or games in any form but JSON. The content decides which.
///
/// ```
/// use dotzero_core::notation::{self, Hints};
///
/// let diagram = "
/// +--+  +
/// |
/// +  +  +
/// ";
/// let drawn = notation::parse(diagram, Hints::default())?;
/// let listed = notation::parse("2x1:0,2", Hints::default())?;
/// assert_eq!(drawn.games[0].game.position(), listed.games[0].game.position());
/// # anyhow::Ok(())
/// ```
pub fn parse(content: &str, hints: Hints) -> Result<Reading> {
    let content = plain(content);
    ensure!(!content.trim().is_empty(), "the file is empty");

    // A diagram may have anything beside it, and must keep its columns.
    let text = unquoted(&content);

    let mut reading = if golem_export::is_export(&text) {
        golem_export::parse(&text, hints)?
    } else if let Some(drawing) = diagram::in_our_signs(&content) {
        Reading::of(diagram::parse_all(&drawing, hints.mover)?)
    } else if openspiel::is_openspiel(&text) {
        Reading::of([openspiel::parse(&text, hints)?])
    } else if dbl::is_dbl(&text) {
        Reading::with_remark(dbl::parse(&text, hints.dialect)?)
    } else if let Some(games) = moves::parse_file(&text, hints.numbering.unwrap_or(Numbering::Dotzero)) {
        Reading::of(games?)
    } else if trmph::has_link(&text) {
        return trmph::parse(&text);
    } else {
        Reading::with_remark(bare_list::parse(&text, hints)?)
    };

    if trmph::has_link(&text) {
        reading
            .remark
            .get_or_insert("Links are not read from a file that has games in another form too.".into());
    }
    Ok(reading)
}

/// Without the `>` that a reply puts before each row.
fn unquoted(content: &str) -> String {
    let unquoted_row = |row| str::trim_start_matches(row, ['>', ' ']);
    joined(content.lines().map(unquoted_row), "\n")
}

/// Reads a command's argument as a link or a list of moves. `None` if it is neither.
pub fn parse_pasted(argument: &str, hints: Hints) -> Option<Result<Reading>> {
    let text = plain(argument);
    if is_archive(&text) || openspiel::is_openspiel(&text) {
        return Some(parse(&text, hints));
    }

    // In a file, `2,6` would be the size of a .dbl.
    bare_list::is_list(&text).then(|| bare_list::parse(&text, hints).map(Reading::with_remark))
}

/// Whether it is in a form in which players keep all their games.
pub fn is_archive(content: &str) -> bool {
    golem_export::is_export(content) || trmph::has_link(content)
}

/// What [`parse`] reads back as the same game: its board and moves, or a diagram if it began elsewhere.
pub fn write(game: &Game) -> String {
    if StartingBoard::of(game).is_some() { moves::write(game) } else { diagram::write(game) }
}

impl Hints {
    /// Fails if they contradict what the content itself says.
    pub fn check(self, game: &Game) -> Result<()> {
        let (board, mover) = (game.board(), game.position().mover());
        ensure!(
            self.size.is_none_or(|size| size.size() == board),
            Message::from(format!("its board is {board}, and not that of ")).field("size")
        );
        ensure!(
            self.mover.is_none_or(|side| side == mover),
            Message::from(format!("it is {mover}'s move here, and not that of ")).field("mover")
        );
        Ok(())
    }
}

/// Plays a line that has another name than its number, and calls it by that name if it is refused.
fn play_as_written(game: &mut Game, line: Line, written: &str) -> Result<usize> {
    ensure!(game.position().is_free(line), "{} is already drawn", quoted(written));
    game.play(line)
}

fn ensure_whole(game: &Game) -> Result<()> {
    ensure!(
        game.is_whole(),
        "that format lists all moves from the empty board, and they are not known here; write it as text or as a row"
    );
    Ok(())
}

/// The rows that hold something, without comments or code fences, and their numbers from 1.
fn meaningful_rows(content: &str) -> impl Iterator<Item = (usize, &str)> {
    let rows = content.lines().map(|row| row.split('#').next().unwrap_or(row).trim());
    (1..).zip(rows).filter(|(_, row)| !row.is_empty() && !row.starts_with("```"))
}
