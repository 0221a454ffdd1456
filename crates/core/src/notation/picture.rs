//! Draws a board as text.

use super::Names;
use super::line_names::column_name;
use crate::game::{Board, Dot, Game, Line, Side};

/// How to draw. The default is the plain diagram that [`super::parse`] reads back.
///
/// ```
/// use dotzero_core::notation::{moves, picture::Picture};
///
/// let game = moves::parse("2x1:0,2,3,5")?;
/// let rows = Picture::default().rows(&game);
/// assert_eq!(rows, [
///     "+--+  +",
///     "|B |",
///     "+--+  +",
/// ]);
/// # anyhow::Ok(())
/// ```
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
        let a = position.boxes_of(Side::A);
        let b = position.boxes_of(Side::B);

        let state =
            if position.is_over() { "Game over".into() } else { format!("{} to move", position.mover()) };
        let score = if a + b > 0 { format!(" (A {a}, B {b})") } else { String::new() };
        format!("{}\n{state}{score}\n", self.rows(game).join("\n"))
    }

    /// The board alone, row by row.
    pub fn rows(&self, game: &Game) -> Vec<String> {
        let board = game.board();
        let mut canvas = Canvas::new(board, self.spacing(game));

        for line in board.lines() {
            self.draw_line(&mut canvas, game, line);
        }
        for (cell, owner) in board.cells().zip(game.owners()) {
            if let Some(owner) = owner {
                canvas.put_owner(board.corner(cell), owner);
            }
        }

        let mut rows: Vec<String> = canvas.rows.iter().map(|row| self.paint_row(row)).collect();
        if self.coordinates {
            add_coordinates(&mut rows, game.names(), canvas.spacing);
        }
        rows.iter().map(|row| row.trim_end().to_owned()).collect()
    }

    fn label(&self, game: &Game, line: Line) -> Option<String> {
        let label = self.labels?;
        game.position().is_free(line).then(|| label(line))
    }

    fn spacing(&self, game: &Game) -> Spacing {
        let labels = game.board().lines().filter_map(|line| self.label(game, line));

        match labels.map(|label| label.len()).max() {
            Some(widest) => Spacing { gap: 5.max(widest + 2), indent: widest / 2 },
            None if self.coordinates => Spacing { gap: 3, indent: 0 },
            None => Spacing { gap: 2, indent: 0 },
        }
    }

    /// Draws a line or its label, and the dots at its ends.
    fn draw_line(&self, canvas: &mut Canvas, game: &Game, line: Line) {
        let [(x, y), (end_x, end_y)] = game.board().dots(line);
        let is_horizontal = y == end_y;
        let spacing = canvas.spacing;
        let stroke = |horizontal: &str, vertical: &str| {
            if is_horizontal { horizontal.repeat(spacing.gap) } else { vertical.to_owned() }
        };

        let (text, part) = if self.marked.contains(&line) {
            (stroke("=", "#"), Part::MarkedLine)
        } else if let Some(label) = self.label(game, line) {
            (label, Part::Label)
        } else if game.position().is_free(line) {
            (String::new(), Part::Board)
        } else {
            (stroke("-", "|"), Part::Board)
        };

        let centred = if is_horizontal {
            spacing.column(x) + 1 + (spacing.gap - text.len()) / 2
        } else {
            spacing.column(x) - text.len() / 2
        };
        canvas.put(y + end_y, centred, &text, part);
        canvas.put_dot((x, y));
        canvas.put_dot((end_x, end_y));
    }

    fn paint_row(&self, row: &[(char, Part)]) -> String {
        match self.paint {
            Some(paint) => row.iter().map(|&(c, part)| paint(c, part)).collect(),
            None => row.iter().map(|&(c, _)| c).collect(),
        }
    }
}

/// Where the dots stand in a row.
#[derive(Clone, Copy)]
struct Spacing {
    /// The characters between two dots.
    gap: usize,
    /// Those before the first, since a label on a vertical line spills over to both sides.
    indent: usize,
}

impl Spacing {
    fn column(self, x: usize) -> usize {
        self.indent + x * (self.gap + 1)
    }
}

/// Characters that are not painted yet. Rows of dots and rows of boxes alternate.
struct Canvas {
    rows: Vec<Vec<(char, Part)>>,
    spacing: Spacing,
}

impl Canvas {
    fn new(board: Board, spacing: Spacing) -> Canvas {
        let blank_row = vec![(' ', Part::Board); spacing.column(board.width() + 1)];
        Canvas { rows: vec![blank_row; 2 * board.height() + 1], spacing }
    }

    fn put(&mut self, row: usize, column: usize, text: &str, part: Part) {
        for (slot, c) in self.rows[row][column..].iter_mut().zip(text.chars()) {
            *slot = (c, part);
        }
    }

    fn put_dot(&mut self, (x, y): Dot) {
        self.put(2 * y, self.spacing.column(x), "+", Part::Board);
    }

    /// Writes into the box whose top left corner is given.
    fn put_owner(&mut self, (x, y): Dot, owner: Side) {
        let middle = self.spacing.column(x) + self.spacing.gap.div_ceil(2);
        self.put(2 * y + 1, middle, &owner.to_string(), Part::Owner(owner));
    }
}

/// Puts numbers to the left of the rows, and letters below the columns.
fn add_coordinates(rows: &mut Vec<String>, Names { board, notation }: Names, spacing: Spacing) {
    let steps = notation.steps_a_box();

    for (height, row) in rows.iter_mut().rev().enumerate() {
        let has_number = (height * steps).is_multiple_of(2);
        let number = if has_number { (height * steps / 2 + 1).to_string() } else { String::new() };
        *row = format!("{number:>2} {row}");
    }

    let mut letters = String::new();
    for x in 0..=board.width() * steps {
        let column = 3 + spacing.indent + x * (spacing.gap + 1) / steps;
        letters = format!("{letters:column$}{}", column_name(x));
    }
    rows.push(letters);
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
