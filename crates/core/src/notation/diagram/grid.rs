//! The drawing in a diagram: its dots, its lines and the owners of its boxes.

use anyhow::{Context, Result, bail, ensure};

use super::row::DiagramRow;
use crate::game::{Board, Dot, Game, Line, LineSet, Position, Side};
use crate::message::Message;
use crate::words::counted;

/// Fails if one gap between columns of dots has no line in any row, and is not as wide as its neighbours.
///
/// `rows` begins with a row of dots.
pub fn ensure_one_diagram(rows: &[DiagramRow]) -> Result<()> {
    let columns = rows[0].dots();
    let widths: Vec<usize> = columns.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let dot_rows: Vec<&DiagramRow> = rows.iter().filter(|row| row.is_dots()).collect();

    for x in 1..widths.len() - 1 {
        let is_uneven = widths[x] != widths[x - 1] && widths[x] != widths[x + 1];
        let has_line =
            |row: &&DiagramRow| row.chars.iter().skip(columns[x]).take(widths[x]).any(is_horizontal_stroke);

        if is_uneven && !dot_rows.iter().any(has_line) {
            bail!("{}: two diagrams stand side by side; keep one", rows[0].name());
        }
    }
    Ok(())
}

/// Fails if vertical lines stand just above the first row of dots or below the last, where a spoilt row of dots would
/// otherwise be taken for a title.
pub fn ensure_no_lines_outside(rows: &[DiagramRow]) -> Result<()> {
    let dot_rows = Vec::from_iter((0..rows.len()).filter(|&index| rows[index].is_dots()));
    let (Some(&first), Some(&last)) = (dot_rows.first(), dot_rows.last()) else { return Ok(()) };
    let dots = rows[first].dots();

    for row in rows[..first].last().into_iter().chain(rows.get(last + 1)) {
        let is_text = row.word_from(0).is_some_and(|word| Some(&word) < dots.last());
        ensure!(
            is_text || !row.has_line_under(&dots),
            "{}: its lines are not between two rows of dots; a row of dots is missing or spoilt",
            row.name()
        );
    }
    Ok(())
}

fn is_horizontal_stroke(c: &char) -> bool {
    matches!(c, '-' | '=')
}

/// What a drawing shows.
pub struct DiagramGrid {
    pub board: Board,
    dot_columns: Vec<usize>,
    /// The number of each row of dots in the text, for messages.
    dot_row_numbers: Vec<usize>,
    free: LineSet,
    owners: Vec<Option<Side>>,
    /// The boxes with a 1 or a 2 in them. Unless they are closed, that is part of a line's label.
    numbered: Vec<(Dot, Side)>,
}

impl DiagramGrid {
    /// Reads `rows`, which begin with a row of dots, as far as the last such row.
    pub fn read(rows: &[DiagramRow]) -> Result<DiagramGrid> {
        let dot_columns = rows[0].dots();
        let dot_row_numbers: Vec<usize> =
            rows.iter().filter(|row| row.is_dots()).map(|row| row.number).collect();
        let board =
            Board::new(dot_columns.len() - 1, dot_row_numbers.len() - 1).with_context(|| rows[0].name())?;

        let owners = vec![None; board.box_count()];
        let mut grid = DiagramGrid {
            board,
            dot_columns,
            dot_row_numbers,
            free: LineSet::all(board),
            owners,
            numbered: Vec::new(),
        };

        // Each band is a row of dots, and the rows down to the next one.
        for (y, band) in rows.chunk_by(|_, next| !next.is_dots()).enumerate() {
            grid.read_dots(y, &band[0]).with_context(|| band[0].name())?;
            if y < board.height() {
                for row in &band[1..] {
                    grid.read_boxes(y, row).with_context(|| row.name())?;
                }
            }
        }

        let position = Position::unscored(board, grid.free);
        for (corner, owner) in std::mem::take(&mut grid.numbered) {
            if position.degree(board.cell_at(corner)) == 0 {
                grid.set_owner(corner, owner);
            }
        }
        Ok(grid)
    }

    /// Reads the horizontal lines in a row of dots.
    fn read_dots(&mut self, y: usize, row: &DiagramRow) -> Result<()> {
        ensure!(
            row.dots() == self.dot_columns,
            "its dots do not line up with the {} of the first row",
            counted(self.dot_columns.len(), "dot")
        );

        for x in 0..self.board.width() {
            let gap = &row.chars[self.dot_columns[x] + 1..self.dot_columns[x + 1]];
            if let Some(stray) = gap.iter().find(|&&c| !matches!(c, '-' | '=' | ' ' | '0'..='9')) {
                bail!("{stray:?} stands between two dots; draw a line with `-`");
            }

            // A number labels a free line.
            if gap.iter().any(is_horizontal_stroke) && !gap.iter().any(char::is_ascii_digit) {
                self.draw((x, y), (x + 1, y));
            }
        }
        Ok(())
    }

    /// Reads the vertical lines and the owners in a row between two rows of dots.
    fn read_boxes(&mut self, y: usize, row: &DiagramRow) -> Result<()> {
        for (column, c) in row.chars.iter().map(char::to_ascii_uppercase).enumerate() {
            // `Ok(x)` is below the dot `x`, and `Err(x)` to the left of it.
            match (c, self.dot_columns.binary_search(&column)) {
                (digit @ ('1' | '2'), Err(x)) if (1..self.dot_columns.len()).contains(&x) => {
                    self.numbered.push(((x - 1, y), if digit == '1' { Side::A } else { Side::B }));
                }
                (' ' | '0'..='9', _) => {}
                // The sign of a label.
                ('-', _) if row.chars.get(column + 1).is_some_and(char::is_ascii_digit) => {}
                ('|', Ok(x)) => self.draw((x, y), (x, y + 1)),
                ('|', Err(x))
                    if x == self.dot_columns.len() && row.word_from(0).is_some_and(|note| note < column) => {}
                ('|', Err(_)) => bail!("the `|` in column {} is not below a dot", column + 1),
                // Anything may stand beside the board.
                (_, Err(x)) if x == 0 || x == self.dot_columns.len() => {}
                ('A' | 'R', Err(x)) => self.set_owner((x - 1, y), Side::A),
                ('B', Err(x)) => self.set_owner((x - 1, y), Side::B),
                _ => bail!("{c:?} in column {} is neither a line `|` nor an owner `A` or `B`", column + 1),
            }
        }
        Ok(())
    }

    fn draw(&mut self, a: Dot, b: Dot) {
        if let Some(line) = self.board.between(a, b) {
            self.free.remove(line);
        }
    }

    fn set_owner(&mut self, corner: Dot, owner: Side) {
        self.owners[self.board.cell_at(corner).index()] = Some(owner);
    }

    /// The owner of the first box beside a line.
    pub fn owner_beside(&self, line: Line) -> Option<Side> {
        let [first, _] = self.board.beside(line);
        self.owners[first?.index()]
    }

    /// The game that starts as drawn. The mover may be left out where it makes no difference to the score.
    pub fn into_game(self, mover: Option<Side>) -> Result<Game> {
        let position = Position::unscored(self.board, self.free);
        self.ensure_owners_match(&position)?;

        let boxes_of = |side| self.owners.iter().filter(|&&owner| owner == Some(side)).count();
        ensure!(
            mover.is_some() || boxes_of(Side::A) == boxes_of(Side::B) || position.is_over(),
            Message::from(
                "the score is not level, so the mover matters; add a row `A to move` or `B to move`, or "
            )
            .field("mover")
        );

        let mover = mover.unwrap_or(position.likely_mover());
        let start = position.with_score([boxes_of(mover), boxes_of(mover.other())], mover)?;
        Ok(Game::starting_at(start, self.owners))
    }

    /// Fails unless just the closed boxes have owners.
    fn ensure_owners_match(&self, position: &Position) -> Result<()> {
        for cell in self.board.cells() {
            let (x, y) = self.board.corner(cell);
            let row = self.dot_row_numbers[y] + 1;
            let number = x + 1;

            match (position.degree(cell), self.owners[cell.index()]) {
                (0, None) => {
                    bail!("row {row}: box {number} is closed and needs an owner; write A or B in it")
                }
                (1.., Some(side)) => bail!("row {row}: box {number} is marked {side} but is not closed"),
                _ => {}
            }
        }
        Ok(())
    }
}
