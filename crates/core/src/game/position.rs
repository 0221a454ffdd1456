//! A position, and the one rule: whoever closes a box scores it and moves again.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use ts_rs::TS;

use super::line_set::Lines;
use super::{Board, Cell, Line, LineSet, Margin};

/// One of the two players. A moves first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize, serde::Serialize, TS)]
pub enum Side {
    A,
    B,
}

impl Side {
    pub fn other(self) -> Side {
        if self == Side::A { Side::B } else { Side::A }
    }
}

impl FromStr for Side {
    type Err = anyhow::Error;

    fn from_str(typed: &str) -> Result<Side> {
        match typed.trim().to_lowercase().as_str() {
            "a" | "first" => Ok(Side::A),
            "b" | "second" => Ok(Side::B),
            _ => bail!("write a or b"),
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// The free lines, the score and the mover.
///
/// ```
/// # use dotzero_core::game as dotzero;
/// let mut position: dotzero::Position = "2x1:0,2,3".parse()?;
/// position.play(position.board().line(5)?)?;
/// // The mover closed a box, and moves again.
/// assert_eq!((position.lead(), position.open_boxes()), (1, 1));
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    board: Board,
    free: LineSet,
    /// The boxes of the mover, and of the other player.
    score: [u16; 2],
    mover: Side,
}

impl Position {
    /// The empty board.
    pub fn new(board: Board) -> Position {
        Position { board, free: LineSet::all(board), score: [0, 0], mover: Side::A }
    }

    /// The board that it is played on.
    pub fn board(&self) -> Board {
        self.board
    }

    /// The lines that can be drawn, lowest first.
    #[inline]
    pub fn free_lines(&self) -> impl Iterator<Item = Line> + '_ {
        self.free.iter(self.board)
    }

    /// The number of boxes that nobody holds yet.
    pub fn open_boxes(&self) -> usize {
        self.board.box_count() - usize::from(self.score[0] + self.score[1])
    }

    /// The mover's boxes minus the other player's.
    pub fn lead(&self) -> Margin {
        Margin::from(self.score[0]) - Margin::from(self.score[1])
    }

    /// Whether every line is drawn.
    pub fn is_over(&self) -> bool {
        self.open_boxes() == 0
    }

    /// Draws a line and returns the number of boxes that it closes.
    pub fn play(&mut self, line: Line) -> Result<usize> {
        self.board.line(line.index())?;
        if self.is_free(line) {
            return Ok(self.draw(line));
        }

        match self.free_lines().min_by_key(|free| free.0.abs_diff(line.0)) {
            Some(nearest) => bail!("line {line} is already drawn; the nearest free line is {nearest}"),
            None => bail!("line {line} is already drawn; the game is over"),
        }
    }
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Position {
    /// The position with these lines free, for uses where the score plays no part.
    pub fn unscored(board: Board, free: LineSet) -> Position {
        let mut position = Position { free, ..Position::new(board) };
        position.score[1] = board.cells().filter(|&cell| position.degree(cell) == 0).count() as u16;
        position
    }

    /// The same lines with a score of `[mover, other]`, which must account for the closed boxes.
    pub fn with_score(self, score: [usize; 2], mover: Side) -> Result<Position> {
        let closed = self.closed_boxes();
        let adds_up = score[0].checked_add(score[1]) == Some(closed);
        ensure!(adds_up, "the score {score:?} does not add up to the number of closed boxes, {closed}");
        Ok(Position { score: score.map(|boxes| boxes as u16), mover, ..self })
    }

    /// [`Position::play`] for a line that is known to be free.
    #[inline]
    pub fn draw(&mut self, line: Line) -> usize {
        debug_assert!(self.is_free(line));

        let gain = self.gain(line);
        self.free.remove(line);
        self.score[0] += gain as u16;
        if gain == 0 {
            self.pass_turn();
        }
        gain
    }

    #[inline]
    fn pass_turn(&mut self) {
        self.score.swap(0, 1);
        self.mover = self.mover.other();
    }

    /// The position after a line that is known to be free.
    pub fn after(mut self, line: Line) -> Position {
        self.draw(line);
        self
    }

    /// The position before `line` was drawn, if that can have been the last line.
    pub fn before(mut self, line: Line) -> Option<Position> {
        if self.is_free(line) {
            return None;
        }

        self.free.insert(line);
        let gain = self.gain(line) as u16;
        if gain == 0 {
            self.pass_turn();
        }
        self.score[0] = self.score[0].checked_sub(gain)?;
        Some(self)
    }

    /// The player whose turn it is.
    pub fn mover(&self) -> Side {
        self.mover
    }

    /// The mover if no line has closed two boxes at once. The lines alone cannot tell.
    pub fn likely_mover(&self) -> Side {
        let drawn = self.board.line_count() - self.free_count();
        // Each line passes the turn, but for one line of each closed box.
        if drawn % 2 == self.closed_boxes() % 2 { Side::A } else { Side::B }
    }

    fn closed_boxes(&self) -> usize {
        self.board.box_count() - self.open_boxes()
    }

    /// The boxes that `side` holds.
    pub fn boxes_of(&self, side: Side) -> usize {
        self.score[usize::from(side != self.mover)].into()
    }

    /// The boxes held, as `[mover, other]`.
    pub fn score(&self) -> [usize; 2] {
        self.score.map(usize::from)
    }

    /// The boxes of `side` minus the other player's.
    pub fn lead_of(&self, side: Side) -> Margin {
        if side == self.mover { self.lead() } else { -self.lead() }
    }

    /// The free lines, as a set.
    pub fn free(&self) -> &LineSet {
        &self.free
    }

    /// The number of free lines.
    pub fn free_count(&self) -> usize {
        self.free.len()
    }

    pub fn is_free(&self, line: Line) -> bool {
        self.free.contains(line)
    }

    pub fn drawn_lines(&self) -> impl Iterator<Item = Line> + '_ {
        self.board.lines().filter(|&line| !self.is_free(line))
    }

    /// A box's sides that are not drawn yet.
    #[inline]
    pub fn free_sides(&self, cell: Cell) -> Lines {
        let (top, sides) = self.board.sides(cell);
        self.free.select(top, sides)
    }

    /// How many of a box's sides are free.
    #[inline]
    pub fn degree(&self, cell: Cell) -> usize {
        self.free_sides(cell).len()
    }

    /// The degrees of the boxes on either side of a line. The outside never runs out of lines.
    #[inline]
    pub fn degrees_beside(&self, line: Line) -> [usize; 2] {
        let [first, second] = self.board.beside(line);
        let degree = |cell: Option<Cell>| cell.map_or(usize::MAX, |cell| self.degree(cell));
        [degree(first), degree(second)]
    }

    /// The number of boxes that a free line would close.
    #[inline]
    pub fn gain(&self, line: Line) -> usize {
        let [first, second] = self.degrees_beside(line);
        usize::from(first == 1) + usize::from(second == 1)
    }

    /// Whether a free line gives no box its third side, or its fourth.
    #[inline]
    pub fn is_safe(&self, line: Line) -> bool {
        let [first, second] = self.degrees_beside(line);
        first.min(second) > 2
    }

    /// The number of safe lines.
    pub fn safe_count(&self) -> usize {
        self.free_lines().filter(|&line| self.is_safe(line)).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;
    use crate::testing::{board, position, random_position};

    #[test]
    fn closing_boxes_scores_and_keeps_the_turn() {
        let mut position = position("2x1:0,1,2,4,5,6");
        assert_eq!(position.mover(), Side::A);

        assert_eq!(position.play(Line(3)).unwrap(), 2);
        assert_eq!(position.mover(), Side::A);
        assert_eq!(position.score(), [2, 0]);
        assert!(position.is_over());
    }

    #[test]
    fn a_drawn_or_foreign_line_is_refused() {
        let mut position = position("1x1:0");
        let error = position.play(Line(0)).unwrap_err().to_string();
        assert_eq!(error, "line 0 is already drawn; the nearest free line is 1");
        assert!(position.play(Line(4)).unwrap_err().to_string().contains("0 to 3"));
    }

    fn has_four_sides(position: &Position, (x, y): (usize, usize)) -> bool {
        let is_drawn = |a, b| !position.is_free(position.board().between(a, b).unwrap());
        [(x + 1, y), (x, y + 1)].iter().all(|&dot| is_drawn((x, y), dot) && is_drawn(dot, (x + 1, y + 1)))
    }

    #[test]
    fn the_score_counts_the_boxes_whose_four_sides_are_drawn() {
        let mut rng = Rng::seeded(1);

        for board in ["1x1", "20x1", "1x20", "7x6", "20x20"].map(board) {
            for left in [0, board.line_count() / 4, board.line_count() / 2] {
                let position = random_position(board, left, &mut rng);
                let corners = (0..board.width()).flat_map(|x| (0..board.height()).map(move |y| (x, y)));
                let closed = corners.filter(|&corner| has_four_sides(&position, corner)).count();
                assert_eq!(closed, position.score().iter().sum::<usize>());
            }
        }
    }
}
