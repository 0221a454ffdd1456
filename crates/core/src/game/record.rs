//! A game: where it began, and the lines drawn since.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Board, Line, Position, Side};

/// How a game's lines are named, and its moves counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    #[default]
    Dots,
    Golem,
}

/// A starting position and the moves since, in order.
///
/// ```
/// use dotzero_core::game::{Board, Game, Side};
///
/// let board = Board::new(1, 1)?;
/// let mut game = Game::new(board);
/// for line in board.lines() {
///     game.play(line)?;
/// }
///
/// assert!(game.position().is_over());
/// assert_eq!(game.owners(), [Some(Side::B)]);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    start: Position,
    /// Who holds the boxes that were closed at the start, where that is known.
    start_owners: Vec<Option<Side>>,
    moves: Vec<Line>,
    position: Position,
    /// The one that it came in.
    pub(crate) notation: Notation,
}

/// In any notation it is the same game.
impl PartialEq for Game {
    fn eq(&self, other: &Game) -> bool {
        (&self.start, &self.start_owners, &self.moves) == (&other.start, &other.start_owners, &other.moves)
    }
}

impl Game {
    /// A game on the empty board.
    pub fn new(board: Board) -> Game {
        Game::starting_at(Position::new(board), Vec::new())
    }

    /// A game whose earlier moves are not known. `owners` has an entry a box, or none at all.
    pub fn starting_at(start: Position, owners: Vec<Option<Side>>) -> Game {
        Game { start, start_owners: owners, moves: Vec::new(), position: start, notation: Notation::Dots }
    }

    #[doc(hidden)]
    pub fn in_notation(self, notation: Notation) -> Game {
        Game { notation, ..self }
    }

    /// Plays `moves` from the empty board.
    pub fn from_moves(board: Board, moves: impl IntoIterator<Item = Line>) -> Result<Game> {
        let mut game = Game::new(board);
        for (index, line) in moves.into_iter().enumerate() {
            game.play(line).with_context(|| format!("move {}", index + 1))?;
        }
        Ok(game)
    }

    /// The same position, of a game that has no moves yet, with `lines` as its last moves.
    pub fn reached_by(self, lines: &[Line]) -> Result<Game> {
        let mut start = self.position;
        for &line in lines.iter().rev() {
            start = start
                .before(line)
                .with_context(|| format!("line {line} cannot have been drawn last, in this order"))?;
        }

        // A box that these lines close had no owner at the start.
        let mut start_owners = self.start_owners.clone();
        for (cell, owner) in self.board().cells().zip(&mut start_owners) {
            if start.degree(cell) > 0 {
                *owner = None;
            }
        }

        let game = Game { start, start_owners, moves: lines.to_vec(), ..self };
        ensure!(
            self.start_owners.is_empty() || game.owners() == self.start_owners,
            "these lines give the boxes other owners"
        );
        Ok(game)
    }

    /// The position before the first known move.
    pub fn start(&self) -> &Position {
        &self.start
    }

    /// The position after the last move.
    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn board(&self) -> Board {
        self.position.board()
    }

    /// The lines drawn since the start.
    pub fn moves(&self) -> &[Line] {
        &self.moves
    }

    /// Whether the moves go back to the empty board.
    pub fn is_whole(&self) -> bool {
        self.start == Position::new(self.board())
    }

    /// Draws a line and returns the number of boxes that it closes.
    pub fn play(&mut self, line: Line) -> Result<usize> {
        let gain = self.position.play(line)?;
        self.moves.push(line);
        Ok(gain)
    }

    /// [`Game::play`] for lines that are known to be free.
    pub fn extend(&mut self, lines: impl IntoIterator<Item = Line>) {
        for line in lines {
            self.position.draw(line);
            self.moves.push(line);
        }
    }

    /// The game after its first `count` moves.
    pub fn first(&self, count: usize) -> Result<Game> {
        let known = self.moves.len();
        ensure!(count <= known, "there is no move {count}: the order of {known} lines is known");

        let moves = self.moves[..count].to_vec();
        let position = moves.iter().fold(self.start, |position, &line| position.after(line));
        Ok(Game { moves, position, ..self.clone() })
    }

    /// Each move, with the position that it was made in.
    pub fn history(&self) -> impl Iterator<Item = (Position, Line)> + '_ {
        let mut position = self.start;

        self.moves.iter().map(move |&line| {
            let before = position;
            position.draw(line);
            (before, line)
        })
    }

    /// Who holds each box. Where only the score is known, A gets the first closed boxes.
    pub fn owners(&self) -> Vec<Option<Side>> {
        let mut owners = self.owners_at_start();

        for (position, line) in self.history() {
            for cell in self.board().beside(line).into_iter().flatten() {
                if position.degree(cell) == 1 {
                    owners[cell.index()] = Some(position.mover());
                }
            }
        }
        owners
    }

    fn owners_at_start(&self) -> Vec<Option<Side>> {
        if !self.start_owners.is_empty() {
            return self.start_owners.clone();
        }

        let mut owners = vec![None; self.board().box_count()];
        let closed = self.board().cells().filter(|&cell| self.start.degree(cell) == 0);

        for (index, cell) in closed.enumerate() {
            let owner = if index < self.start.boxes_of(Side::A) { Side::A } else { Side::B };
            owners[cell.index()] = Some(owner);
        }
        owners
    }
}
