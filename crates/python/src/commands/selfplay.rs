//! `dotzero.selfplay`.

use anyhow::Context;
use dotzero::unstable::{PlayerAndOpener, SelfPlayOptions, self_play_rows};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::error::Result;
use crate::job::Job;
use crate::json::{self, JsonLines};
use crate::keywords::{Flag, UserPath, count};
use crate::player::{ModelArgument, PlayerArgument, Players};

/// Has a player play itself, and returns a position row for each choice that it had.
///
/// "solver" gives rows only within its `solve`.
/// Here mcts has training's noise and temperature, unless its spec says otherwise. `opener`, by default
/// "hard", plays until `moves_left` lines are left: "all", "normal", or a range such as "28..32".
/// `model` is a Model, a path or a callable, and defaults to the built-in model.
///
/// With `out`, the rows go to that file, and it returns a summary.
#[pyfunction]
#[pyo3(
    signature = (
        player, *, games, board=Flag::of("5x5"), moves_left=Flag::of("all"), opener=None, out=None, model=None,
        seed=None, threads=None
    ),
    text_signature = "(player, *, games, board='5x5', moves_left='all', opener=None, out=None, model=None, \
                      seed=None, threads=None)"
)]
pub fn selfplay<'py>(
    py: Python<'py>,
    mut player: PlayerArgument,
    games: i64,
    board: Flag,
    moves_left: Flag,
    opener: Option<PlayerArgument>,
    out: Option<UserPath>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    let options = SelfPlayOptions {
        board: board.typed("x", "").parse().context("board")?,
        games: count("games", games, 1)?,
        moves_left: moves_left.typed("..", "").parse().context("moves_left")?,
    };
    options.check()?;

    player.spec = options.complete_spec(player.spec);
    let players = Players::new(vec![player, opener.unwrap_or(PlayerArgument::named("hard")?)], model)?;
    let mut rows = JsonLines::default();

    let summary = Job::new(seed, threads)?.run(py, |job, caller| {
        let mut file = out.as_ref().map(|path| players.create_out_file(&path.0, caller)).transpose()?;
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
