//! Positions from and to text.

pub mod dbl;
pub mod diagram;
pub mod moves;
pub mod picture;
pub mod svg;
pub mod ugi;

use anyhow::{Result, ensure};

use crate::base::text;
use crate::game::Game;

/// Reads a diagram, a KSquares file, or a board and moves. The content decides which.
pub fn parse(content: &str) -> Result<Game> {
    let content = text::plain(content);
    ensure!(!content.trim().is_empty(), "the file is empty");
    if diagram::is_diagram(&content) {
        diagram::parse(&content)
    } else if dbl::is_dbl(&content) {
        dbl::parse(&content)
    } else {
        moves::parse_file(&content)
    }
}

/// The rows that hold something, without comments or code fences, and their numbers from 1.
fn meaningful_rows(content: &str) -> impl Iterator<Item = (usize, &str)> {
    let rows = content.lines().map(|row| row.split('#').next().unwrap_or(row).trim());
    (1..).zip(rows).filter(|(_, row)| !row.is_empty() && !row.starts_with("```"))
}
