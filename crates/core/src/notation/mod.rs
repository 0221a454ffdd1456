//! Positions from and to text and pictures, with a module for each format.

pub mod dbl;
pub mod diagram;
pub mod moves;
pub mod picture;
pub mod svg;
mod typography;
pub mod ugi;

use anyhow::{Result, ensure};

pub use self::typography::plain;
use crate::game::Game;

/// Reads a diagram, a .dbl file, or a board and moves. The content decides which. A remark comes with the game
/// if the content could be read in another way.
///
/// ```
/// use dotzero_core::notation::{self, dbl::DialectHint};
///
/// let diagram = "
/// +--+  +
/// |
/// +  +  +
/// ";
/// let (drawn, _) = notation::parse(diagram, DialectHint::default())?;
/// let (listed, _) = notation::parse("2x1:0,2", DialectHint::default())?;
/// assert_eq!(drawn.position(), listed.position());
/// # anyhow::Ok(())
/// ```
pub fn parse(content: &str, dialect: dbl::DialectHint) -> Result<(Game, Option<String>)> {
    let content = plain(content);
    ensure!(!content.trim().is_empty(), "the file is empty");

    if diagram::is_diagram(&content) {
        Ok((diagram::parse(&content)?, None))
    } else if dbl::is_dbl(&content) {
        dbl::parse(&content, dialect)
    } else {
        Ok((moves::parse_file(&content)?, None))
    }
}

/// The rows that hold something, without comments or code fences, and their numbers from 1.
fn meaningful_rows(content: &str) -> impl Iterator<Item = (usize, &str)> {
    let rows = content.lines().map(|row| row.split('#').next().unwrap_or(row).trim());
    (1..).zip(rows).filter(|(_, row)| !row.is_empty() && !row.starts_with("```"))
}
