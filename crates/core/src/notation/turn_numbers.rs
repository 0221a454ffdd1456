//! The numbers that people put before the moves of a list. They show where a part of it is lost, or out of place.

use anyhow::{Result, bail, ensure};

use crate::game::Game;

/// Turns are often set in two columns, which pasting can mix up. Each comes after the number of its row.
pub(super) fn ensure_in_order(turns: &[(usize, usize)]) -> Result<()> {
    for (&(_, last), &(row, turn)) in turns.iter().zip(turns.iter().skip(1)) {
        // In Markdown, every item of a list may be `1.`.
        if turn == 1 && last == 1 {
            continue;
        }
        if turn == 1 && turns[0].1 == 1 {
            bail!("row {row}: the turn numbers start again, so these are two games; put its size above each");
        }
        ensure!(turn > last, "row {row}: turn {turn} stands after turn {last}; put them in order");
    }
    Ok(())
}

/// Fails unless `number` may come after the moves of `game`, whose latest number was `last`. A list may count its
/// numbers, its turns or its lines.
pub(super) fn ensure_follows(number: usize, last: Option<usize>, game: &Game) -> Result<()> {
    ensure!(last <= Some(number), "turn {number} stands after a later one; put them in order");

    let next = last.map_or(1, |last| last.saturating_add(1));
    let turns = || game.history().filter(|(position, line)| position.gain(*line) == 0).count();

    if number <= next || number == turns() + 1 || number == game.moves().len() + 1 {
        return Ok(());
    }
    match last {
        None => {
            bail!("the list does not begin at turn 1, but at turn {number}; give the game from its start")
        }
        Some(last) => bail!("turn {number} follows turn {last}, so turn {next} is missing"),
    }
}
