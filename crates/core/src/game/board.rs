//! The geometry of a board: how its lines, boxes and dots are numbered and joined.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use anyhow::{Result, ensure};
use ts_rs::TS;

use super::LineSet;

/// A line between two dots.
///
/// Lines are numbered row by row: the horizontal lines of a row of dots, then the vertical lines below it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, TS)]
pub struct Line(pub(crate) u16);

impl Line {
    /// The line's number, from 0.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A box, numbered row by row. (`Box` is taken.)
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, TS)]
pub struct Cell(u16);

impl Cell {
    /// The box's number, from 0.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A dot as `(x, y)`, from the top left.
pub type Dot = (usize, usize);

/// A board's size, from 1x1 to 20x20 boxes.
///
/// ```
/// # use dotzero_core::game as dotzero;
/// let board: dotzero::Board = "5x3".parse()?;
/// assert_eq!((board.box_count(), board.line_count()), (15, 38));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy)]
pub struct Board(&'static Geometry);

/// The tables for one size of board.
struct Geometry {
    width: usize,
    height: usize,
    /// Each box's top line.
    tops: Vec<u16>,
    /// The same as a set.
    all_tops: LineSet,
    /// The sides of any box, as bits counted from its top line.
    sides: u64,
    /// The same for each box's sides on the edge.
    outer_sides: Vec<u64>,
    /// The boxes on either side of each line. Only the second can be the outside.
    beside: Vec<(Cell, Option<Cell>)>,
    distances_from_centre: Vec<u8>,
    /// Each line's two dots, which are numbered row by row.
    dot_numbers: Vec<[u16; 2]>,
}

impl Geometry {
    fn new(width: usize, height: usize) -> Geometry {
        let lines_a_row = 2 * width + 1;
        let top_line = |cell: usize| cell / width * lines_a_row + cell % width;
        // From a box's top line to its top, left, right and bottom side.
        let offsets = [0, width, width + 1, lines_a_row];
        let cells = 0..width * height;

        let mut beside = vec![Vec::new(); height * lines_a_row + width];
        for cell in cells.clone() {
            for offset in offsets {
                beside[top_line(cell) + offset].push(Cell(cell as u16));
            }
        }

        let mut outer_sides = vec![0; cells.len()];
        for cell in cells.clone() {
            for offset in offsets {
                if beside[top_line(cell) + offset].len() == 1 {
                    outer_sides[cell] |= 1 << offset;
                }
            }
        }

        let distance_from_centre = |line: usize| {
            // The middle of the line, in half boxes.
            let (x, y) = match (line % lines_a_row).checked_sub(width) {
                None => (2 * (line % lines_a_row) + 1, 2 * (line / lines_a_row)),
                Some(x) => (2 * x, 2 * (line / lines_a_row) + 1),
            };
            (x.abs_diff(width).pow(2) + y.abs_diff(height).pow(2)).min(255) as u8
        };

        let dot_numbers = |line: usize| {
            let first_of_row = line / lines_a_row * (width + 1);
            let (dot, step) = match (line % lines_a_row).checked_sub(width) {
                None => (first_of_row + line % lines_a_row, 1),
                Some(x) => (first_of_row + x, width + 1),
            };
            [dot as u16, (dot + step) as u16]
        };

        Geometry {
            dot_numbers: (0..beside.len()).map(dot_numbers).collect(),
            distances_from_centre: (0..beside.len()).map(distance_from_centre).collect(),
            width,
            height,
            all_tops: cells.clone().map(|cell| Line(top_line(cell) as u16)).collect(),
            tops: cells.map(|cell| top_line(cell) as u16).collect(),
            sides: offsets.iter().map(|offset| 1 << offset).sum(),
            outer_sides,
            beside: beside.iter().map(|cells| (cells[0], cells.get(1).copied())).collect(),
        }
    }
}

impl Board {
    /// The board of `width` by `height` boxes.
    pub fn new(width: usize, height: usize) -> Result<Board> {
        // Each size is worked out once, which makes a board a mere pointer.
        static GEOMETRIES: [OnceLock<Geometry>; Board::MAX_BOXES] =
            [const { OnceLock::new() }; Board::MAX_BOXES];

        let nearest_width = width.clamp(1, Self::MAX_SIDE);
        let nearest_height = height.clamp(1, Self::MAX_SIDE);
        ensure!(
            width == nearest_width && height == nearest_height,
            "a board has 1 to 20 boxes a side, so {width}x{height} is out of range; \
             the nearest is {nearest_width}x{nearest_height}"
        );

        let geometry = &GEOMETRIES[(height - 1) * Self::MAX_SIDE + width - 1];
        Ok(Board(geometry.get_or_init(|| Geometry::new(width, height))))
    }

    /// The number of boxes in a row.
    pub fn width(self) -> usize {
        self.0.width
    }

    /// The number of boxes in a column.
    pub fn height(self) -> usize {
        self.0.height
    }

    /// The number of boxes.
    pub fn box_count(self) -> usize {
        self.0.tops.len()
    }

    /// The number of lines.
    pub fn line_count(self) -> usize {
        self.0.beside.len()
    }

    /// The line with this number.
    pub fn line(self, number: usize) -> Result<Line> {
        let last = self.line_count() - 1;
        ensure!(number <= last, "line {number} is not on a {self} board, whose lines are 0 to {last}");
        Ok(Line(number as u16))
    }
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Board {
    /// The most boxes in a row or a column.
    pub const MAX_SIDE: usize = 20;
    pub const MAX_BOXES: usize = Self::MAX_SIDE * Self::MAX_SIDE;
    pub const MAX_LINES: usize = 2 * (Self::MAX_BOXES + Self::MAX_SIDE);

    /// All lines, lowest first.
    pub fn lines(self) -> impl Iterator<Item = Line> {
        (0..self.line_count() as u16).map(Line)
    }

    /// All boxes, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (0..self.box_count() as u16).map(Cell)
    }

    /// The box whose top left corner is `dot`.
    pub fn cell_at(self, (x, y): Dot) -> Cell {
        Cell((y * self.width() + x) as u16)
    }

    /// A box's top left corner.
    pub fn corner(self, cell: Cell) -> Dot {
        (cell.index() % self.width(), cell.index() / self.width())
    }

    #[inline]
    pub fn top(self, cell: Cell) -> Line {
        Line(self.0.tops[cell.index()])
    }

    /// The top lines of all boxes, and how many numbers after its top each box's other sides come.
    #[inline]
    pub(super) fn all_sides(self) -> (&'static LineSet, [usize; 3]) {
        let width = self.width();
        (&self.0.all_tops, [width, width + 1, 2 * width + 1])
    }

    /// A box's top line, and its four sides as bits counted from there.
    pub(super) fn sides(self, cell: Cell) -> (Line, u64) {
        (self.top(cell), self.0.sides)
    }

    /// A box's top line, and its sides on the edge of the board as bits counted from there.
    pub(super) fn outer_sides(self, cell: Cell) -> (Line, u64) {
        (self.top(cell), self.0.outer_sides[cell.index()])
    }

    /// The boxes on either side of a line; `None` is the outside.
    pub fn beside(self, line: Line) -> [Option<Cell>; 2] {
        let (first, second) = self.0.beside[line.index()];
        [Some(first), second]
    }

    /// In the square of half boxes, and at most 255.
    #[doc(hidden)]
    pub fn distance_from_centre(self, line: Line) -> u8 {
        self.0.distances_from_centre[line.index()]
    }

    /// What lies across `line` from `cell`; `None` is the outside.
    pub fn across(self, line: Line, cell: Cell) -> Option<Cell> {
        let (first, second) = self.0.beside[line.index()];
        if first == cell { second } else { Some(first) }
    }

    /// A line's two dots, the upper or left one first.
    pub fn dots(self, line: Line) -> [Dot; 2] {
        let x = line.index() % self.lines_a_row();
        let y = line.index() / self.lines_a_row();

        match x.checked_sub(self.width()) {
            None => [(x, y), (x + 1, y)],
            Some(x) => [(x, y), (x, y + 1)],
        }
    }

    /// The same as numbers, counted row by row. That takes no division.
    #[inline]
    pub fn dot_numbers(self, line: Line) -> [u16; 2] {
        self.0.dot_numbers[line.index()]
    }

    /// The line between two dots, if they are neighbours on this board.
    pub fn between(self, a: Dot, b: Dot) -> Option<Line> {
        let (x, y) = a.min(b);
        let end = a.max(b);
        if x.max(end.0) > self.width() || y.max(end.1) > self.height() {
            return None;
        }

        let to_the_right = y * self.lines_a_row() + x;
        if end == (x + 1, y) {
            Some(Line(to_the_right as u16))
        } else if end == (x, y + 1) {
            Some(Line((to_the_right + self.width()) as u16))
        } else {
            None
        }
    }

    /// The horizontal lines of a row of dots, and the vertical ones below it.
    fn lines_a_row(self) -> usize {
        2 * self.width() + 1
    }
}

impl PartialEq for Board {
    fn eq(&self, other: &Board) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Board {}

impl Hash for Board {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.width() << 8 | self.height()).hash(state);
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{}", self.width(), self.height())
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_numbered_as_documented() {
        let board = Board::new(2, 2).unwrap();
        assert_eq!(board.dots(Line(1)), [(1, 0), (2, 0)]);
        assert_eq!(board.dots(Line(4)), [(2, 0), (2, 1)]);
        assert_eq!(board.dots(Line(10)), [(0, 2), (1, 2)]);
        assert_eq!(board.beside(Line(8)), [Some(Cell(2)), Some(Cell(3))]);
        assert_eq!(board.between((0, 0), (1, 1)), None);
        assert_eq!(board.between((2, 2), (3, 2)), None);
    }

    #[test]
    fn every_board_joins_its_dots_and_boxes() {
        for (width, height) in (1..=20).flat_map(|w| (1..=20).map(move |h| (w, h))) {
            let board = Board::new(width, height).unwrap();
            assert_eq!(board.line_count(), width * (height + 1) + height * (width + 1));

            let outer = board.lines().filter(|&line| board.beside(line)[1].is_none()).count();
            assert_eq!(outer, 2 * (width + height));

            for line in board.lines() {
                let [a, b] = board.dots(line);
                assert_eq!([board.between(a, b), board.between(b, a)], [Some(line); 2]);
            }
        }
    }
}
