//! The review of many games. The page asks for one game at a time, and then for the summary of those that it has.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{GameAddress, PageEngine, PageRequest};
use crate::analysis::review::{
    GameFacts, GameHeading, MoveRow, PlayerSummary, ReviewedMove, compare_moves, owner_of, summaries,
};
use crate::host::{Host, JobOptions, Silent};

#[derive(Deserialize, TS)]
pub struct FactsRequest {
    row: usize,
    game: GameAddress,
    heading: GameHeading,
}

#[derive(Serialize, TS)]
pub struct ReviewedGame {
    facts: GameFacts,
    /// Those that are proven.
    mistakes: Vec<MoveRow>,
}

impl PageRequest for FactsRequest {
    type Answer = ReviewedGame;

    /// On one thread, since the page asks for several games at once.
    fn run(self, engine: &PageEngine, host: Host) -> Result<ReviewedGame> {
        let game = self.game.game()?;
        let job = JobOptions { threads: 1, ..host.job(None) };
        let review = compare_moves(&game, &engine.judge(game.board())?, &Silent, job)?;

        Ok(ReviewedGame {
            facts: GameFacts::of(self.row, &game, self.heading, &review),
            mistakes: review
                .moves
                .into_iter()
                .filter(ReviewedMove::is_proven_mistake)
                .map(MoveRow::from)
                .collect(),
        })
    }
}

#[derive(Deserialize, TS)]
pub struct SummariesRequest(Vec<GameFacts>);

#[derive(Serialize, TS)]
pub struct Summaries {
    /// Whose games they seem to be.
    owner: Option<String>,
    players: Vec<PlayerSummary>,
}

impl PageRequest for SummariesRequest {
    type Answer = Summaries;

    fn run(self, _: &PageEngine, _: Host) -> Result<Summaries> {
        let players = summaries(&self.0);
        Ok(Summaries { owner: owner_of(&players).map(|owner| owner.player.clone()), players })
    }
}
