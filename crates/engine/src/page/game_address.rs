//! A game as the page holds it, in its address and in its requests.

use anyhow::{Context, Result, ensure};
use dotzero_core::game::{Board, Cell, Game, LineSet, Notation, Position, Side, StartingBoard};
use dotzero_core::notation::{diagram, moves};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A diagram of 20x20 takes a sixth of this.
const LONGEST_START: usize = 16_384;

#[derive(Clone, Deserialize, Serialize, TS)]
pub struct GameAddress {
    /// A starting board's name, or else a diagram.
    start: String,
    moves: Vec<usize>,
    /// The page adds its choice to every game that it sends.
    #[serde(default, skip_serializing)]
    #[ts(skip)]
    pub(super) notation: Notation,
}

/// A position as the editor has it.
#[derive(Deserialize, TS)]
pub struct Sketch {
    board: String,
    drawn: Vec<usize>,
    /// By box. A closed box that has none is A's.
    owners: Vec<Option<Side>>,
    mover: Side,
}

impl GameAddress {
    pub fn of(game: &Game) -> Result<GameAddress> {
        let start = match StartingBoard::of(game) {
            Some(board) => board.to_string(),
            None => diagram::write(&game.first(0)?),
        };
        let moves = game.moves().iter().map(|line| line.index()).collect();
        Ok(GameAddress { start, moves, notation: game.names().notation })
    }

    pub fn game(&self) -> Result<Game> {
        ensure!(
            self.start.len() <= LONGEST_START,
            "the start is longer than the limit of {LONGEST_START} bytes"
        );
        let mut game = if moves::begins_with_board(&self.start) {
            moves::parse(&self.start)
        } else {
            diagram::parse(&self.start)
        }?;

        for (index, &number) in self.moves.iter().enumerate() {
            let played = game.board().line(number).and_then(|line| game.play(line));
            played.with_context(|| format!("move {}", index + 1))?;
        }
        Ok(game.in_notation(self.notation))
    }
}

impl Sketch {
    pub fn game(&self) -> Result<Game> {
        let board: Board = self.board.parse()?;
        let drawn: LineSet = self.drawn.iter().map(|&number| board.line(number)).collect::<Result<_>>()?;
        let position =
            Position::unscored(board, board.lines().filter(|&line| !drawn.contains(line)).collect());

        let owner = |cell: Cell| {
            let chosen = self.owners.get(cell.index()).copied().flatten();
            (position.degree(cell) == 0).then(|| chosen.unwrap_or(Side::A))
        };
        let owners: Vec<Option<Side>> = board.cells().map(owner).collect();

        let boxes_of = |side| owners.iter().filter(|&&owner| owner == Some(side)).count();
        let position = position.with_score([self.mover, self.mover.other()].map(boxes_of), self.mover)?;
        Ok(Game::starting_at(position, owners))
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use dotzero_core::testing::{board, random_position};

    use super::*;

    #[test]
    fn any_game_comes_back_from_its_address() {
        let mut rng = Rng::seeded(1);

        for (size, share_free) in ["1x1", "1x7", "5x5", "20x20"].into_iter().cycle().zip(1..=25) {
            let board = board(size);
            let start = random_position(board, 1 + (board.line_count() - 1) * share_free / 25, &mut rng);
            let mut game = Game::starting_at(start, Vec::new());
            game.extend(start.free_lines().take(5));

            let back = GameAddress::of(&game).unwrap().game().unwrap();
            assert_eq!(
                (back.position(), back.moves(), back.owners()),
                (game.position(), game.moves(), game.owners())
            );
        }
    }
}
