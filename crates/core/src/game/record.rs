//! A game: where it began, and the lines drawn since.

use anyhow::{Context, Result, ensure};

use super::{Board, Line, Position, Side};

#[derive(Clone, Debug, PartialEq)]
pub struct Game {
    start: Position,
    /// Who holds the boxes that were closed at the start, where that is known.
    start_owners: Vec<Option<Side>>,
    moves: Vec<Line>,
    position: Position,
}

impl Game {
    pub fn new(board: Board) -> Game {
        Game::starting_at(Position::new(board), Vec::new())
    }

    /// A game whose earlier moves are not known. `owners` has an entry a box, or none at all.
    pub fn starting_at(start: Position, owners: Vec<Option<Side>>) -> Game {
        Game { start, start_owners: owners, moves: Vec::new(), position: start }
    }

    pub fn from_moves(board: Board, moves: impl IntoIterator<Item = Line>) -> Result<Game> {
        let mut game = Game::new(board);
        for (at, line) in moves.into_iter().enumerate() {
            game.play(line).with_context(|| format!("move {}", at + 1))?;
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
        let mut start_owners = self.start_owners.clone();
        for (cell, owner) in self.board().cells().zip(&mut start_owners) {
            owner.take_if(|_| start.degree(cell) > 0);
        }
        let game = Game { start, start_owners, moves: lines.to_vec(), position: self.position };
        ensure!(
            self.start_owners.is_empty() || game.owners() == self.start_owners,
            "these lines give the boxes other owners"
        );
        Ok(game)
    }

    pub fn start(&self) -> &Position {
        &self.start
    }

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
        let step = |now: &mut Position, &line: &Line| Some((std::mem::replace(now, now.after(line)), line));
        self.moves.iter().scan(self.start, step)
    }

    /// Who holds each box. Where only the score is known, A gets the first closed boxes.
    pub fn owners(&self) -> Vec<Option<Side>> {
        let board = self.board();
        let mut owners = self.start_owners.clone();
        if owners.is_empty() {
            owners.resize(board.box_count(), None);
            for (at, cell) in board.cells().filter(|&cell| self.start.degree(cell) == 0).enumerate() {
                owners[cell.index()] =
                    Some(if at < self.start.boxes_of(Side::A) { Side::A } else { Side::B });
            }
        }
        for (position, line) in self.history() {
            for cell in board.beside(line).into_iter().flatten().filter(|&cell| position.degree(cell) == 1) {
                owners[cell.index()] = Some(position.mover());
            }
        }
        owners
    }
}
