//! Prints the reviews of many games: a row for each, and at the end one for each player.

use anyhow::Result;
use dotzero_engine::analysis::review::{GameRow, PlayerSummary};

use crate::cli::output::{say, say_table};

const HEADINGS: [&str; 9] = [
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

pub fn print_game(GameRow { row, first, second, summary, boxes: [a, b] }: &GameRow) -> Result<()> {
    let turning_point = match (summary.decisive_move, summary.proven_lost_from) {
        (Some(number), _) if summary.decisive_proven == Some(true) => format!(", lost at move {number}"),
        (Some(number), _) => format!(", lost at move {number} by the search's estimate"),
        (None, Some(number)) => format!(", proven lost from move {number} on"),
        (None, None) => String::new(),
    };
    say(format!("Row {row}: {first} {a}, {second} {b}{turning_point}."))
}

pub fn print_players(players: &[PlayerSummary]) -> Result<()> {
    if players.is_empty() {
        return Ok(());
    }

    let cells = |summary: &PlayerSummary| {
        let PlayerSummary { games, wins, draws, losses, moves, mistakes, losing_moves, boxes_lost, .. } =
            *summary;
        let counts = [games, wins, draws, losses, moves, mistakes, losing_moves, boxes_lost as usize];
        [summary.player.clone()].into_iter().chain(counts.map(|count| count.to_string())).collect()
    };

    say("")?;
    say_table(&HEADINGS, players.iter().map(cells))?;
    say("--row N shows one game move by move.")
}
