//! `dotzero.puzzles`.

use dotzero::unstable::{DEFAULT_PLAYERS, PuzzleSet, Silent, score_players};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::Result;
use crate::input;
use crate::job::Job;
use crate::json::JsonLines;
use crate::keywords::{UserPath, is_list};
use crate::player::{ModelArgument, PlayerArgument, Players};

/// The suite of rows that come from no file.
const UNNAMED_SUITE: &str = "rows";

/// Scores players on positions with known answers.
///
/// Each source is a built-in suite, a file, or a list of rows; with none, it is "berlekamp".
/// `player` is one player or a list, and defaults to ["net", "mcts:solve=0"]. `model` is a Model,
/// a path or a callable, and defaults to the built-in model.
///
/// For each player it returns a row a puzzle, and then a summary with `solved` and `total`.
#[pyfunction]
#[pyo3(signature = (*sources, player=None, model=None, seed=None, threads=None))]
pub fn puzzles<'py>(
    sources: &Bound<'py, PyTuple>,
    player: Option<&Bound<PyAny>>,
    model: Option<ModelArgument>,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Vec<Bound<'py, PyAny>>> {
    let py = sources.py();
    let players = match player {
        None => DEFAULT_PLAYERS.into_iter().map(PlayerArgument::named).collect::<Result<_>>()?,
        Some(list) if is_list(list) => list.extract()?,
        Some(one) => vec![one.extract()?],
    };
    let players = Players::new(players, model)?;
    let set = read_set(sources)?;

    let rows = Job::new(seed, threads)?.run(py, |job, caller| {
        set.remark_if_empty(caller);
        let mut rows = JsonLines::default();

        for results in score_players(&set, &players.load(caller)?, caller, job)? {
            rows.extend(&results.attempts)?;
            rows.push(&results.summary)?;
        }
        Ok(rows)
    })?;
    rows.to_list(py)
}

fn read_set(sources: &Bound<PyTuple>) -> Result<PuzzleSet> {
    let mut set = PuzzleSet::default();
    if sources.is_empty() {
        set.add_source("berlekamp", &Silent)?;
    }

    for source in sources {
        match source.extract::<UserPath>() {
            Ok(UserPath(name)) => set.add_source(&name.to_string_lossy(), &Silent)?,
            Err(_) => set.add_rows(UNNAMED_SUITE, input::many(&source)?.rows.into_iter().map(Ok), &Silent)?,
        }
    }
    Ok(set)
}
