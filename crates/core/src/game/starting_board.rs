//! The boards that games begin on: empty, or with lines of the border drawn already.

use std::fmt;

use anyhow::{Result, ensure};

use super::{Board, Game, Line, Position};

/// Which lines are drawn before the first move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    Plain,
    /// The whole border.
    Swedish,
    /// The left and the bottom edge.
    Icelandic,
}

impl Variant {
    pub const ALL: [Variant; 3] = [Variant::Plain, Variant::Swedish, Variant::Icelandic];

    pub fn name(self) -> &'static str {
        match self {
            Variant::Plain => "plain",
            Variant::Swedish => "swedish",
            Variant::Icelandic => "icelandic",
        }
    }
}

/// A board's size and variant. A moves first on all of them.
///
/// ```
/// use dotzero_core::game::StartingBoard;
///
/// let board: StartingBoard = "5x5-swedish".parse()?;
/// assert_eq!(board.position().free_count(), 40);
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StartingBoard {
    size: Board,
    variant: Variant,
}

/// The plain 5x5.
impl Default for StartingBoard {
    fn default() -> StartingBoard {
        Board::new(5, 5).expect("it is within the limits").into()
    }
}

impl StartingBoard {
    pub fn new(size: Board, variant: Variant) -> Result<StartingBoard> {
        let board = StartingBoard { size, variant };
        ensure!(!board.position().is_over(), "{board} has no line to draw; the smallest is 2x1-swedish");
        Ok(board)
    }

    /// The board that `game` began on, if its moves go back that far.
    pub fn of(game: &Game) -> Option<StartingBoard> {
        let mut boards =
            Variant::ALL.into_iter().flat_map(|variant| StartingBoard::new(game.board(), variant));
        boards.find(|board| board.position() == *game.start())
    }

    /// The same, or else the plain board of its size.
    pub fn of_or_plain(game: &Game) -> StartingBoard {
        StartingBoard::of(game).unwrap_or(game.board().into())
    }

    pub fn size(self) -> Board {
        self.size
    }

    pub fn position(self) -> Position {
        Position::unscored(self.size, self.size.lines().filter(|&line| !self.has_drawn(line)).collect())
    }

    /// A game with no move yet.
    pub fn game(self) -> Game {
        Game::starting_at(self.position(), Vec::new())
    }

    fn has_drawn(self, line: Line) -> bool {
        match self.variant {
            Variant::Plain => false,
            Variant::Swedish => self.size.beside(line).contains(&None),
            Variant::Icelandic => {
                let [(_, top), (right, _)] = self.size.dots(line);
                right == 0 || top == self.size.height()
            }
        }
    }
}

impl From<Board> for StartingBoard {
    fn from(size: Board) -> StartingBoard {
        StartingBoard { size, variant: Variant::Plain }
    }
}

impl fmt::Display for StartingBoard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.variant {
            Variant::Plain => self.size.fmt(f),
            variant => write!(f, "{}-{}", self.size, variant.name()),
        }
    }
}
