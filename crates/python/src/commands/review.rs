//! `dotzero.review`.

use dotzero::unstable::{self, PlayerSummaries, compare_moves, ensure_has_moves};
use pyo3::prelude::*;

use crate::error::Result;
use crate::input::{self, Inputs, Kind};
use crate::job::Job;
use crate::json::JsonLines;
use crate::player::{ModelArgument, PlayerArgument, Players};

/// Goes through a game, and returns a row for each move, and last a summary that says where it was lost.
///
/// For a list, or a file of several games, it returns a row for each game, and then one for each player.
/// `player` judges the moves that the solver does not reach, and defaults to "mcts". `model` is
/// a Model, a path or a callable, and defaults to the built-in model.
#[pyfunction]
#[pyo3(signature = (position, *, player=None, model=None, seed=None, threads=None))]
pub fn review<'py>(
    position: &Bound<'py, PyAny>,
    player: Option<PlayerArgument>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Vec<Bound<'py, PyAny>>> {
    let py = position.py();
    let Inputs { rows: games, kind } = input::many(position)?;
    ensure_has_moves(&games)?;
    let players = Players::new(vec![player.unwrap_or(PlayerArgument::named("mcts")?)], model)?;

    let rows = Job::new(seed, threads)?.run(py, |job, caller| {
        let player = &players.load(caller)?[0];
        let mut rows = JsonLines::default();

        if let [input] = &games[..]
            && kind != Kind::List
        {
            let review = unstable::review(&input.row.game, player, caller, job)?;
            rows.extend(&review.moves)?;
            rows.push(&review.summary())?;
            return Ok(rows);
        }

        let mut summaries = PlayerSummaries::default();
        for (number, input) in (1..).zip(&games) {
            let review = compare_moves(&input.row.game, player, caller, job)?;
            rows.push(&summaries.add(number, input, &review))?;
        }
        rows.extend(&summaries.0)?;
        Ok(rows)
    })?;
    rows.to_list(py)
}
