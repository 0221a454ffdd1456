//! How each player did, over the reviews of many games.

use dotzero_core::game::{Game, Outcome, Side};
use serde::Serialize;

use super::{Review, ReviewSummary};
use crate::rows::InputRow;

/// One of many games that were reviewed.
#[derive(Serialize)]
pub struct GameRow {
    pub row: usize,
    pub first: String,
    pub second: String,
    #[serde(flatten)]
    pub summary: ReviewSummary,
    /// A's and B's.
    #[serde(skip)]
    pub boxes: [usize; 2],
}

#[derive(Default, Serialize)]
pub struct PlayerSummary {
    pub player: String,
    /// The wins, draws and losses leave out those that were not finished.
    pub games: usize,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
    pub moves: usize,
    /// The moves that are proven to be worse than the best.
    pub mistakes: usize,
    /// Those that lost a game, by proof or by estimate.
    pub losing_moves: usize,
    pub boxes_lost: u32,
}

/// In the order in which the players first appear.
#[derive(Default)]
pub struct PlayerSummaries(pub Vec<PlayerSummary>);

impl PlayerSummaries {
    /// Counts the game in row number `row`. A player without a name goes by its side.
    pub fn add(&mut self, row: usize, input: &InputRow, review: &Review) -> GameRow {
        let [first, second] = [("first", Side::A), ("second", Side::B)].map(|(field, side)| {
            let given =
                input.fields.get(field).and_then(|name| name.as_str()).filter(|name| !name.is_empty());
            let name = given.map_or(side.to_string(), String::from);

            self.of_player(&name).add(side, &input.row.game, review);
            name
        });
        let boxes = [Side::A, Side::B].map(|side| input.row.position().boxes_of(side));
        GameRow { row, first, second, summary: review.summary(), boxes }
    }

    fn of_player(&mut self, name: &str) -> &mut PlayerSummary {
        let index = self.0.iter().position(|summary| summary.player == name).unwrap_or(self.0.len());
        if index == self.0.len() {
            self.0.push(PlayerSummary { player: name.into(), ..PlayerSummary::default() });
        }
        &mut self.0[index]
    }
}

impl PlayerSummary {
    fn add(&mut self, side: Side, game: &Game, review: &Review) {
        let end = game.position();
        self.games += 1;

        match end.is_over().then(|| Outcome::of(end.lead_of(side))) {
            Some(Outcome::Win) => self.wins += 1,
            Some(Outcome::Draw) => self.draws += 1,
            Some(Outcome::Loss) => self.losses += 1,
            None => {}
        }

        for reviewed in review.moves.iter().filter(|reviewed| reviewed.mover == side) {
            self.moves += 1;
            self.mistakes += usize::from(reviewed.is_proven_mistake());
            self.losing_moves += usize::from(reviewed.is_losing());
            self.boxes_lost += reviewed.boxes_lost().unwrap_or(0);
        }
    }
}
