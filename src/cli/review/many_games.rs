//! Prints the reviews of many games: a row for each, and at the end one for each player.

use anyhow::Result;
use dotzero_core::game::Side;

use crate::analysis::review::{GameRow, PlayerSummaries, PlayerSummary, Review};
use crate::cli::output::{say, say_json, say_table};
use crate::dataset::InputRow;

pub struct ManyGames {
    json: bool,
    players: PlayerSummaries,
}

impl ManyGames {
    pub fn new(json: bool) -> ManyGames {
        ManyGames { json, players: PlayerSummaries::default() }
    }

    pub fn add(&mut self, row: usize, input: &InputRow, review: &Review) -> Result<()> {
        let game_row = self.players.add(row, input, review);
        if self.json {
            return say_json(&game_row);
        }

        let GameRow { first, second, .. } = game_row;
        let [a, b] = [Side::A, Side::B].map(|side| input.row.position().boxes_of(side));
        let turning_point = match review.decisive_move() {
            Some(decisive) if decisive.is_outcome_proven() => format!(", lost at move {}", decisive.number),
            Some(decisive) => format!(", lost at move {} by the search's estimate", decisive.number),
            None => review
                .proven_lost_from()
                .map_or(String::new(), |from| format!(", proven lost from move {from} on")),
        };
        say(format!("Row {row}: {first} {a}, {second} {b}{turning_point}."))
    }

    pub fn conclude(self) -> Result<()> {
        let PlayerSummaries(players) = self.players;
        if self.json || players.is_empty() {
            return players.iter().try_for_each(say_json);
        }

        let cells = |summary: PlayerSummary| {
            let PlayerSummary {
                player,
                games,
                wins,
                draws,
                losses,
                moves,
                mistakes,
                losing_moves,
                boxes_lost,
            } = summary;
            let counts = [games, wins, draws, losses, moves, mistakes, losing_moves, boxes_lost as usize];
            [player].into_iter().chain(counts.map(|count| count.to_string())).collect()
        };

        say("")?;
        let headings = [
            "player",
            ">games",
            ">wins",
            ">draws",
            ">losses",
            ">moves",
            ">proven mistakes",
            ">losing moves",
            ">boxes lost",
        ];
        say_table(&headings, players.into_iter().map(cells))?;
        say("--row N shows one game move by move.")
    }
}
