//! `dotzero.analyse`.

use dotzero::unstable::{self, ensure_searches};
use dotzero_core::notation::Hints;
use pyo3::prelude::*;

use crate::error::Result;
use crate::job::Job;
use crate::player::{ModelArgument, PlayerArgument, Players};
use crate::{input, json};

/// Searches a position, and returns its `best` line, its `value`, its ranked `lines` and an `explanation`.
///
/// `player` is a spec of mcts, net or rollout, and defaults to "mcts:solve=0". `model` is a Model,
/// a path or a callable, and defaults to the built-in model.
#[pyfunction]
#[pyo3(signature = (position, *, player=None, model=None, seed=None, threads=None))]
pub fn analyse<'py>(
    position: &Bound<'py, PyAny>,
    player: Option<PlayerArgument>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    let py = position.py();
    let game = input::one(position, None, Hints::default())?.row.game;

    let player = player.unwrap_or(PlayerArgument::named("mcts:solve=0")?);
    ensure_searches(&player.spec)?;
    let players = Players::new(vec![player], model)?;

    let explained = Job::new(seed, threads)?.run(py, |job, caller| {
        let player = &players.load(caller)?[0];
        unstable::analyse(&game, player, caller, job)?.explained(player, job)
    })?;
    json::to_python(py, &explained)
}
