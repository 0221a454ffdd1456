//! `dotzero.selfplay`.

use std::path::PathBuf;

use anyhow::Context;
use dotzero::unstable::{PlayerAndOpener, SelfPlayOptions, self_play_rows};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::count;
use crate::error::Result;
use crate::job::Job;
use crate::json::{self, JsonLines};
use crate::player::{ModelArgument, Player, Players};

/// Has a player play itself, and returns a position row for each choice that it had.
///
/// Here mcts has training's noise and temperature, unless its spec says otherwise. `opener`, by default
/// "hard", plays until `moves_left` lines are left: "all", "normal", or a range such as "28..32".
/// `model` is a Model, a path or a callable, and defaults to the built-in model.
///
/// With `out`, the rows go to that file, and it returns a summary.
#[pyfunction]
#[pyo3(signature = (player, *, games, board="5x5", moves_left="all", opener=None, out=None, model=None, seed=None, threads=None))]
pub fn selfplay<'py>(
    py: Python<'py>,
    mut player: Player,
    games: i64,
    board: &str,
    moves_left: &str,
    opener: Option<Player>,
    out: Option<PathBuf>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    let options = SelfPlayOptions {
        board: board.parse().context("board")?,
        games: count("games", games, 1)?,
        moves_left: moves_left.parse().context("moves_left")?,
    };
    options.check()?;

    player.spec = options.complete_spec(player.spec);
    let players = Players::new(vec![player, opener.unwrap_or(Player::named("hard")?)], model)?;
    let mut rows = JsonLines::default();

    let summary = Job::new(seed, threads)?.run(py, |job, caller| {
        let mut file = out.as_ref().map(|path| players.create_out_file(path)).transpose()?;
        let write = |text: &str| {
            match &mut file {
                Some(file) => file.write_text(text.as_bytes())?,
                None => rows.0 += text,
            }
            Ok(())
        };

        let players = players.load(caller)?;
        let players = PlayerAndOpener { player: &players[0], opener: &players[1] };
        let summary = self_play_rows(options, players, write, None, caller, job)?;

        if let Some(file) = file {
            file.finish()?;
        }
        Ok(summary)
    })?;

    if out.is_some() {
        json::to_python(py, &summary)
    } else {
        Ok(PyList::new(py, rows.to_list(py)?)?.into_any())
    }
}
