//! All that the page needs to draw a position and take clicks on it.

use dotzero_core::game::{Dot, Game, Line, Notation, Offer, Position, Side};
use serde::Serialize;
use ts_rs::TS;

use crate::analysis::explain::{Chain, chains};

#[derive(Serialize, TS)]
pub struct BoardView {
    width: usize,
    height: usize,
    notation: Notation,
    /// By number.
    lines: Vec<LineView>,
    drawn: Vec<Line>,
    /// By box.
    owners: Vec<Option<Side>>,
    /// A's and B's.
    score: [usize; 2],
    /// `None` once the game is over.
    mover: Option<Side>,
    /// The moves so far, each with who made it.
    history: Vec<(Line, Side)>,
    chains: Vec<Chain>,
    take_all: Option<Captures>,
    /// The lines that take all but the last boxes on offer, and decline those.
    double_deal: Option<Vec<Line>>,
}

#[derive(Serialize, TS)]
struct Captures {
    lines: Vec<Line>,
    boxes: usize,
}

#[derive(Serialize, TS)]
struct LineView {
    name: String,
    dots: [Dot; 2],
}

impl BoardView {
    pub fn of(game: &Game) -> BoardView {
        let position = game.position();
        let board = game.board();

        BoardView {
            width: board.width(),
            height: board.height(),
            notation: game.names().notation,
            lines: board
                .lines()
                .map(|line| LineView { name: game.names().name(line), dots: board.dots(line) })
                .collect(),
            drawn: position.drawn_lines().collect(),
            owners: game.owners(),
            score: [Side::A, Side::B].map(|side| position.boxes_of(side)),
            mover: (!position.is_over()).then(|| position.mover()),
            history: game.history().map(|(before, line)| (line, before.mover())).collect(),
            chains: chains(position),
            take_all: take_all(position),
            double_deal: double_deal(*position),
        }
    }
}

fn take_all(position: &Position) -> Option<Captures> {
    let mut rest = *position;
    let mut lines = Vec::new();

    while let Offer::Take(line) | Offer::Choice { take: line, .. } = rest.offer() {
        rest.draw(line);
        lines.push(line);
    }
    (!lines.is_empty()).then(|| Captures { lines, boxes: position.open_boxes() - rest.open_boxes() })
}

fn double_deal(mut position: Position) -> Option<Vec<Line>> {
    let mut lines = Vec::new();
    let Offer::Choice { decline, .. } = position.take_forced(|line| lines.push(line)) else { return None };

    lines.push(decline);
    Some(lines)
}
