//! Positions from and to text and pictures, with a module for each format.

mod bare_list;
pub mod contest;
pub mod dbl;
pub mod diagram;
pub mod figure;
pub mod golem;
mod line_names;
pub mod moves;
pub mod openspiel;
pub mod picture;
pub mod svg;
pub mod tikz;
mod typography;
pub mod ugi;

use anyhow::{Result, ensure};

pub use self::typography::plain;
use crate::game::{Game, Side, StartingBoard};

/// What the user knows about a text, for where its content cannot decide.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    pub dialect: dbl::DialectHint,
    pub size: Option<StartingBoard>,
    pub mover: Option<Side>,
    pub numbering: Option<Numbering>,
}

/// Whose numbers a list of lines has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Numbering {
    Dotzero,
    OpenSpiel,
}

/// A game, and a remark if its text could be read in another way.
pub type Reading = (Game, Option<String>);

/// Reads a position or a game in any form but JSON. The content decides which.
///
/// ```
/// use dotzero_core::notation::{self, Hints};
///
/// let diagram = "
/// +--+  +
/// |
/// +  +  +
/// ";
/// let (drawn, _) = notation::parse(diagram, Hints::default())?;
/// let (listed, _) = notation::parse("2x1:0,2", Hints::default())?;
/// assert_eq!(drawn.position(), listed.position());
/// # anyhow::Ok(())
/// ```
pub fn parse(content: &str, hints: Hints) -> Result<Reading> {
    let content = plain(content);
    ensure!(!content.trim().is_empty(), "the file is empty");

    let (game, remark) = if let Some(drawing) = diagram::in_our_signs(&content) {
        (diagram::parse_with_mover(&drawing, hints.mover)?, None)
    } else if openspiel::is_openspiel(&content) {
        (openspiel::parse(&content, hints)?, None)
    } else if dbl::is_dbl(&content) {
        dbl::parse(&content, hints.dialect)?
    } else if let Some(game) = moves::parse_file(&content, hints.numbering.unwrap_or(Numbering::Dotzero)) {
        (game?, None)
    } else if let Some(link) = golem::find_link(&content) {
        (golem::parse_link(link)?, None)
    } else {
        bare_list::parse(&content, hints)?
    };

    hints.check(&game)?;
    Ok((game, remark))
}

/// Reads a command's argument as a link or a list of moves. `None` if it is neither.
pub fn parse_pasted(argument: &str, hints: Hints) -> Option<Result<Reading>> {
    let text = plain(argument);
    if golem::find_link(&text).is_some() || openspiel::is_openspiel(&text) {
        return Some(parse(&text, hints));
    }

    // In a file, `2,6` would be the size of a .dbl.
    bare_list::is_list(&text).then(|| bare_list::parse(&text, hints))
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
            "its board is {board}, and not that of --size"
        );
        ensure!(
            self.mover.is_none_or(|side| side == mover),
            "it is {mover}'s move here, and not that of --mover"
        );
        Ok(())
    }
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
