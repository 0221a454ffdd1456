//! `dotzero.arena`.

use anyhow::{Context, anyhow};
use dotzero::unstable::{Hypotheses, OPENING, RoundRobin};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::Result;
use crate::job::Job;
use crate::json::JsonLines;
use crate::keywords::{Flag, UserPath, count};
use crate::player::{ModelArgument, PlayerArgument, Players};

/// Plays a match between every two players, and returns a row for each, with its `share` and `interval`.
///
/// `games` is for each pair, and defaults to 100. Each begins with `opening` random safe lines.
/// With `sprt`, as (elo0, elo1) or (elo0, elo1, alpha, beta), two players play until one of the two
/// leads is accepted. `out` names a file for the games. `model` is a Model, a path or a callable,
/// for the players that have none of their own.
#[pyfunction]
#[pyo3(
    signature = (
        *players, games=None, board=Flag::of("5x5"), opening=OPENING as i64, sprt=None, out=None, model=None,
        seed=None, threads=None
    ),
    text_signature = "(*players, games=None, board='5x5', opening=4, sprt=None, out=None, model=None, \
                      seed=None, threads=None)"
)]
pub fn arena<'py>(
    players: &Bound<'py, PyTuple>,
    games: Option<i64>,
    board: Flag,
    opening: i64,
    sprt: Option<Flag>,
    out: Option<UserPath>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Vec<Bound<'py, PyAny>>> {
    let py = players.py();
    let players: Vec<PlayerArgument> = players.extract()?;
    if players.len() < 2 {
        return Err(anyhow!("a match needs two players").into());
    }
    if players.len() > 2 && sprt.is_some() {
        return Err(anyhow!("sprt is for two players").into());
    }

    let hypotheses =
        sprt.map(|sprt| sprt.typed(",", "").parse::<Hypotheses>()).transpose().context("sprt")?;
    let games = games.map_or(Ok(RoundRobin::default_games(hypotheses)), |games| count("games", games, 1))?;
    let board = board.typed("x", "").parse().context("board")?;
    let opening = count("opening", opening, 0)?;
    let players = Players::new(players, model)?;

    let standings = Job::new(seed, threads)?.run(py, |job, caller| {
        let mut out = out.map(|path| players.create_out_file(&path.0, caller)).transpose()?;
        let round_robin = RoundRobin { players: &players.load(caller)?, board, games, opening, hypotheses };
        let standings = round_robin.play(None, out.as_mut(), caller, job)?;

        // After an interruption, the games that were finished still count.
        if let Some(out) = out.filter(|_| !standings.matches.is_empty()) {
            out.finish()?;
        }
        Ok(standings)
    })?;

    let mut rows = JsonLines::default();
    rows.extend(&standings.matches)?;
    rows.to_list(py)
}
