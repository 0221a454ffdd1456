//! What a picture of a position shows, whether it is drawn as SVG or as TikZ.

use super::Names;
use super::line_names::column_name;
use crate::game::{Game, Line};

#[derive(Default)]
pub struct Figure<'a> {
    pub title: &'a str,
    /// What to write on each free line: a number, which needs no escaping.
    pub labels: Option<&'a dyn Fn(Line) -> String>,
    /// Free lines that are dashed.
    pub marked: &'a [Line],
    /// A free line that is shaded.
    pub shaded: Option<Line>,
    /// Letters below the columns of dots, and numbers to the left of their rows.
    pub coordinates: bool,
    /// Whether the last line stands out, if it is known.
    pub last_line: bool,
}

impl Figure<'_> {
    pub(super) fn label(&self, game: &Game, line: Line) -> Option<String> {
        let label = self.labels.filter(|_| game.position().is_free(line))?;
        Some(label(line)).filter(|text| !text.is_empty())
    }

    pub(super) fn highlights(&self, game: &Game, line: Line) -> bool {
        self.last_line && game.moves().last() == Some(&line)
    }

    /// Each column's letter, and each row's number, from the top left. None without `coordinates`.
    pub(super) fn axes(&self, Names { board, notation }: Names) -> [Vec<String>; 2] {
        if !self.coordinates {
            return Default::default();
        }
        let steps = notation.steps_a_box();
        [
            (0..=board.width()).map(|x| column_name(steps * x).into()).collect(),
            (0..=board.height()).rev().map(|y| (steps * y + 1).to_string()).collect(),
        ]
    }
}
