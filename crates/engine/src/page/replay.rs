//! A reviewed game with all that it takes to show it where there is no engine to ask.

use anyhow::Result;
use dotzero_core::game::{Cell, Game, Line, Side};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::board_view::BoardView;
use super::requests::GameReview;
use super::{GameAddress, PageEngine, PageRequest};
use crate::analysis::review::Review;
use crate::host::Host;

#[derive(Serialize, TS)]
pub struct Replay {
    title: Option<String>,
    /// The names of A and B.
    players: [String; 2],
    game: GameAddress,
    start: BoardView,
    /// The game, and each mistake with its refutation, all from the start.
    variations: Vec<Vec<Step>>,
    review: GameReview,
}

#[derive(Serialize, TS)]
struct Step {
    line: Line,
    side: Side,
    /// Those that it closes.
    boxes: Vec<Cell>,
    /// `None` once the game is over.
    next: Option<Side>,
}

#[derive(Deserialize, TS)]
pub struct ReplayRequest {
    game: GameAddress,
    title: Option<String>,
    players: [String; 2],
}

impl PageRequest for ReplayRequest {
    type Answer = Replay;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Replay> {
        let game = self.game.game()?;
        Replay::of(&game, &engine.review(&game, host)?, self.title, self.players)
    }
}

impl Replay {
    pub fn of(game: &Game, review: &Review, title: Option<String>, players: [String; 2]) -> Result<Replay> {
        let mut variations = vec![steps(game)];

        for mistake in &review.moves {
            if let Some(explanation) = &mistake.explanation {
                let mut refuted = game.first(mistake.number)?;
                refuted.extend(explanation.refutation.iter().copied());
                variations.push(steps(&refuted));
            }
        }

        let start = BoardView::of(&game.first(0)?);
        Ok(Replay {
            title,
            players,
            game: GameAddress::of(game)?,
            start,
            variations,
            review: GameReview::of(review),
        })
    }
}

fn steps(game: &Game) -> Vec<Step> {
    let mut steps = Vec::new();

    for (before, line) in game.history() {
        let after = before.after(line);
        let boxes = game.board().beside(line).into_iter().flatten().filter(|&cell| after.degree(cell) == 0);
        let next = (!after.is_over()).then(|| after.mover());
        steps.push(Step { line, side: before.mover(), boxes: boxes.collect(), next });
    }
    steps
}
