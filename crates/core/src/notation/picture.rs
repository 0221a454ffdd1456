//! Draws a board as text.

use super::moves::column_name;
use crate::game::{Game, Line, Side};

/// How to draw. The default is the plain diagram that [`super::parse`] reads back.
#[derive(Default)]
pub struct Picture<'a> {
    /// What to write on each free line.
    pub labels: Option<&'a dyn Fn(Line) -> String>,
    /// Letters below and numbers to the left.
    pub coordinates: bool,
    /// Lines that stand out, drawn with `==` or `#`.
    pub marked: &'a [Line],
    /// Gives a character its colour.
    pub paint: Option<fn(char, Part) -> String>,
}

/// What a character of a picture belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Board,
    MarkedLine,
    Label,
    Owner(Side),
}

impl Picture<'_> {
    /// The board, and below it whose move it is.
    pub fn draw(&self, game: &Game) -> String {
        let position = game.position();
        let [a, b] = [Side::A, Side::B].map(|side| position.boxes_of(side));
        let score = if a + b > 0 { format!(" (A {a}, B {b})") } else { String::new() };
        let state =
            if position.is_over() { "Game over".into() } else { format!("{} to move", position.mover()) };
        format!("{}\n{state}{score}\n", self.rows(game).join("\n"))
    }

    pub fn rows(&self, game: &Game) -> Vec<String> {
        let (board, owners) = (game.board(), game.owners());
        let label = |line| self.labels.filter(|_| game.position().is_free(line)).map(|label| label(line));
        let widest = board.lines().filter_map(label).map(|label| label.len()).max();
        // A label on a vertical line spills over to both sides of its column.
        let (gap, spill) = match widest {
            Some(widest) => (5.max(widest + 2), widest / 2),
            None => (2 + usize::from(self.coordinates), 0),
        };
        let mut canvas =
            vec![vec![(' ', Part::Board); spill + (board.width() + 1) * (gap + 1)]; 2 * board.height() + 1];
        let mut put = |row: usize, column: usize, text: &str, part: Part| {
            canvas[row][column..].iter_mut().zip(text.chars()).for_each(|(spot, c)| *spot = (c, part));
        };
        let column = |x: usize| spill + x * (gap + 1);
        for line in board.lines() {
            let [(x, y), (end_x, end_y)] = board.dots(line);
            let (text, part) = match label(line) {
                _ if self.marked.contains(&line) => {
                    (if end_y == y { "=".repeat(gap) } else { "#".into() }, Part::MarkedLine)
                }
                Some(label) => (label, Part::Label),
                None if game.position().is_free(line) => (String::new(), Part::Board),
                None => (if end_y == y { "-".repeat(gap) } else { "|".into() }, Part::Board),
            };
            let start =
                if end_y == y { column(x) + 1 + (gap - text.len()) / 2 } else { column(x) - text.len() / 2 };
            put(y + end_y, start, &text, part);
            put(2 * y, column(x), "+", Part::Board);
            put(2 * end_y, column(end_x), "+", Part::Board);
        }
        for (at, owner) in owners.iter().enumerate().filter_map(|(at, owner)| Some((at, (*owner)?))) {
            let (x, y) = (at % board.width(), at / board.width());
            put(2 * y + 1, column(x) + gap.div_ceil(2), &owner.to_string(), Part::Owner(owner));
        }
        let mut rows: Vec<String> = canvas.iter().map(|row| self.paint(row)).collect();
        if self.coordinates {
            for (at, row) in rows.iter_mut().enumerate() {
                let number =
                    if at % 2 == 0 { (board.height() + 1 - at / 2).to_string() } else { String::new() };
                *row = format!("{number:>2} {row}");
            }
            let letters: String =
                (0..=board.width()).map(|x| format!("{:<1$}", column_name(x), gap + 1)).collect();
            rows.push(format!("{}{letters}", " ".repeat(3 + spill)));
        }
        rows.iter().map(|row| row.trim_end().to_owned()).collect()
    }

    fn paint(&self, row: &[(char, Part)]) -> String {
        let paint = |&(c, part): &(char, Part)| self.paint.map_or(c.to_string(), |paint| paint(c, part));
        row.iter().map(paint).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::notation::{diagram, moves};

    #[test]
    fn draws_the_documented_diagram() {
        let game = moves::parse("2x2:0,2,3,5,11").unwrap();
        let expected = "+--+  +\n|B |\n+--+  +\n\n+  +--+\nA to move (A 0, B 1)\n";
        assert_eq!(Picture::default().draw(&game), expected);
    }

    #[test]
    fn a_picture_reads_back_with_numbers_and_coordinates() {
        for typed in ["1x1", "2x2:0,2,3,5,11", "20x20:0,20,21,41,839"] {
            let game = moves::parse(typed).unwrap();
            let numbers = |line: Line| line.to_string();
            for labels in [None, Some(&numbers as &dyn Fn(Line) -> String)] {
                for coordinates in [false, true] {
                    let text = Picture { labels, coordinates, ..Picture::default() }.draw(&game);
                    assert_eq!(diagram::parse(&text).unwrap().position(), game.position(), "{text}");
                }
            }
        }
    }
}
