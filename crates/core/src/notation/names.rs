//! Lines and moves as a game's reader knows them: by our numbers and dots, or as on Little Golem.

use super::{golem, moves};
use crate::game::{Board, Game, Line, Notation};
use crate::words::joined;

/// A notation, on a board that it fits.
#[derive(Clone, Copy)]
pub struct Names {
    pub board: Board,
    pub notation: Notation,
}

impl Names {
    /// `a1-b1`, or `b1`.
    pub fn name(self, line: Line) -> String {
        match self.notation {
            Notation::Dots => moves::name(self.board, line),
            Notation::Golem => golem::name(self.board, line),
        }
    }

    /// What is quickest to type: `10`, or `b1`.
    pub fn short(self, line: Line) -> String {
        match self.notation {
            Notation::Dots => line.to_string(),
            Notation::Golem => self.name(line),
        }
    }

    /// `10 (a1-b1)`, or `b1`.
    pub fn describe(self, line: Line) -> String {
        match self.notation {
            Notation::Dots => moves::describe(self.board, line),
            Notation::Golem => self.name(line),
        }
    }

    pub fn list(self, lines: &[Line]) -> String {
        joined(lines.iter().map(|&line| self.short(line)), " ")
    }
}

impl Notation {
    /// What it counts a game in. A turn is all the lines that one player draws in a row.
    pub fn unit(self) -> &'static str {
        match self {
            Notation::Dots => "move",
            Notation::Golem => "turn",
        }
    }

    /// The letters or numbers from one dot to the next. Little Golem's grid also has the lines and boxes between.
    pub(super) fn steps_a_box(self) -> usize {
        match self {
            Notation::Dots => 1,
            Notation::Golem => 2,
        }
    }
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Game {
    pub fn names(&self) -> Names {
        let fits = self.board().width() <= golem::WIDEST;
        Names { board: self.board(), notation: if fits { self.notation } else { Notation::Dots } }
    }

    /// For each move, its turn, from 1.
    pub fn turns(&self) -> Vec<usize> {
        let movers = Vec::from_iter(self.history().map(|(position, _)| position.mover()));
        let turns = (1..).zip(movers.chunk_by(PartialEq::eq));
        turns.flat_map(|(turn, moves)| vec![turn; moves.len()]).collect()
    }

    /// The move with this number, from 1, as the game's notation counts: `move 16`, or `turn 14`.
    pub fn place_of(&self, number: usize) -> String {
        let notation = self.names().notation;
        let count = if notation == Notation::Golem { self.turns()[number - 1] } else { number };
        format!("{} {count}", notation.unit())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_game_is_named_as_it_came() {
        let golem = moves::parse("2x1: 1.b1 2.a2 3.b3 4.c2d1 5.e2").unwrap();
        let ours = moves::parse(&moves::write(&golem)).unwrap();
        assert_eq!(golem, ours);

        assert_eq!(golem.names().list(golem.moves()), "b1 a2 b3 c2 d1 e2");
        assert_eq!(ours.names().describe(ours.moves()[0]), "5 (a1-b1)");
        assert_eq!([golem.place_of(5), golem.place_of(6), ours.place_of(6)], ["turn 4", "turn 5", "move 6"]);
    }
}
