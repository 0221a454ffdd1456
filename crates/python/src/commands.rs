//! The native side of each function in `dotzero/_commands.py`: its keywords become a request, and the answer becomes JSON.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use dotzero::host::out_file::{self, FileKind};
use dotzero::requests::{FitRequest, TrainHooks, TrainRequest};
use dotzero_core::message::Message;
use dotzero_core::notation::Hints;
use dotzero_core::search::dot::Limits;
use dotzero_engine::analysis::analyse::AnalyseRequest;
use dotzero_engine::analysis::review::{ReviewPart, ReviewRequest};
use dotzero_engine::analysis::solve::{Solution, SolveRequest};
use dotzero_engine::matches::ArenaRequest;
use dotzero_engine::player::inputs_of;
use dotzero_engine::puzzles::{PuzzleSource, PuzzlesRequest};
use dotzero_engine::self_play::{ReanalyseRequest, SelfPlayRequest};
use dotzero_network::explain_no_libtorch;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

use crate::error::Result;
use crate::input::{self, InputKind, Inputs};
use crate::json::{self, JsonLines};
use crate::keywords::{Keywords, UserPath};

type Answer<'py> = Result<Bound<'py, PyAny>>;

#[pyfunction]
pub fn analyse<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let position = keywords.argument("position")?;
    let row = input::one(&position, None, Hints::default())?.row;
    let dot = keywords.path("dot")?;
    let limits = Limits {
        depth: keywords.argument("depth")?.extract()?,
        min_visits: keywords.argument("min_visits")?.extract()?,
        boards: keywords.argument("boards")?.is_truthy()?,
        paths: None,
    };
    let (player, model) = (keywords.player("player")?, keywords.model()?);

    let (job, rest) = keywords.into_request::<AnalyseRequest>()?;
    let request = AnalyseRequest { player: player.unwrap_or(rest.player), model, ..rest };

    let mut inputs = inputs_of(std::slice::from_ref(&request.player), request.model.as_ref());
    inputs.extend(position.extract().map(|UserPath(path)| path));

    let explained = job.run(py, |host| {
        let explained = request.run(&row.game, host)?;
        if let Some(path) = &dot {
            let dump = explained.analysis.tree.to_dot(row.name.as_deref(), limits)?;
            out_file::write(path, &inputs, FileKind("Graphviz dot", &["dot"]), dump.text, host.progress)?;
        }
        Ok(explained)
    })?;
    json::to_python(py, &explained)
}

#[pyfunction]
pub fn arena<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let players = keywords.players("players")?.unwrap_or_default();
    let (model, out) = (keywords.model()?, keywords.path("out")?);

    let (job, rest) = keywords.into_request()?;
    let request = ArenaRequest { players, model, out, ..rest };

    json::to_python(py, &job.run(py, |host| request.run(host))?.matches)
}

#[pyfunction]
pub fn puzzles<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let (players, model) = (keywords.players("player")?, keywords.model()?);

    let mut sources = Vec::new();
    for source in keywords.argument("sources")?.try_iter()? {
        let source = source?;
        sources.push(match source.extract() {
            Ok(UserPath(name)) => PuzzleSource::Named(name.to_string_lossy().into()),
            Err(_) => PuzzleSource::Rows(input::many(&source)?.rows),
        });
    }

    let (job, rest) = keywords.into_request()?;
    let request = PuzzlesRequest { sources, players, model, ..rest };

    let mut scores = job.run(py, |host| request.run(host))?;
    scores.failure.take().map_or(Ok(()), Err)?;
    json::to_python(py, &Vec::from_iter(scores.rows()))
}

#[pyfunction]
pub fn review<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let Inputs { rows, kind } = input::many(&keywords.argument("position")?)?;
    let (player, model) = (keywords.player("player")?, keywords.model()?);

    let (job, rest) = keywords.into_request::<ReviewRequest>()?;
    let request = ReviewRequest {
        player: player.unwrap_or(rest.player),
        summarise: kind == InputKind::List,
        model,
        ..rest
    };

    let mut found = JsonLines::default();
    let keep = |part: ReviewPart| part.rows().iter().try_for_each(|row| found.push(row));

    job.run(py, |host| request.run(rows.into_iter().map(Ok), keep, host))?;
    Ok(PyList::new(py, found.to_list(py)?)?.into_any())
}

#[pyfunction]
pub fn selfplay<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let (player, opener) = (keywords.player("player")?, keywords.player("opener")?);
    let (model, out) = (keywords.model()?, keywords.path("out")?);

    let (job, rest) = keywords.into_request::<SelfPlayRequest>()?;
    let (player, opener) = (player.unwrap_or(rest.player), opener.unwrap_or(rest.opener));
    let request = SelfPlayRequest { player, opener, model, out, ..rest };

    let summary = job.run(py, |host| request.run(host))?;
    if request.out.is_some() {
        return json::to_python(py, &summary);
    }
    Ok(PyList::new(py, JsonLines(summary.text).to_list(py)?)?.into_any())
}

#[pyfunction]
pub fn solve<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let Inputs { rows, kind } = input::many(&keywords.argument("position")?)?;
    let tables = keywords.path("tables")?;
    let (job, rest) = keywords.into_request()?;

    let positions = Vec::from_iter(rows.iter().map(|input| input.row.position()));
    let source = BuildHasherDefault::<DefaultHasher>::default().hash_one(positions).to_string();
    let request = SolveRequest { source, tables, ..rest };
    let mut solutions = JsonLines::default();

    job.run(py, |host| {
        let mut index = 0;
        let keep = |solution: Solution| {
            if let Some(remark) = solution.remark.clone() {
                let place =
                    if kind == InputKind::One { String::new() } else { format!("at index {index}: ") };
                host.progress.remark(Message::from(place).then(remark));
            }
            index += 1;
            solutions.push(&solution)
        };
        request.run(rows.into_iter().map(Ok), None, keep, host)
    })?;

    let mut solutions = solutions.to_list(py)?;
    Ok(if kind == InputKind::One { solutions.remove(0) } else { PyList::new(py, solutions)?.into_any() })
}

#[pyfunction]
pub fn reanalyse<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let given = keywords.argument("rows")?;
    let rows = input::many(&given)?.rows;
    let sources = Vec::from_iter(given.extract().map(|UserPath(path)| path));
    let (player, model, out) = (keywords.player("player")?, keywords.model()?, keywords.path("out")?);

    let (job, rest) = keywords.into_request::<ReanalyseRequest>()?;
    let request = ReanalyseRequest { player: player.unwrap_or(rest.player), model, out, sources, ..rest };

    let summary = job.run(py, |host| request.run(rows.into_iter().map(Ok), host))?;
    if request.out.is_some() {
        return json::to_python(py, &summary);
    }
    Ok(PyList::new(py, JsonLines(summary.text).to_list(py)?)?.into_any())
}

#[pyfunction]
pub fn train<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let (run, from, config) = (keywords.path("run")?, keywords.path("from_")?, keywords.path("config")?);
    let architectures = keywords.architectures()?;

    let (job, rest) = keywords.into_request()?;
    let request = TrainRequest { run, from, config, architectures, ..rest };

    let trained = job.run(py, |host| {
        let hooks = TrainHooks {
            on_start: &|_, _| (),
            on_generation: &|metrics| host.progress.note(&metrics.in_short()),
            external: None,
        };
        request.run(request.plan(host.progress, host.drawn_seed)?, hooks, host)
    })?;
    json::to_python(py, &trained)
}

#[pyfunction]
pub fn fit<'py>(py: Python<'py>, keywords: Bound<'py, PyDict>) -> Answer<'py> {
    let keywords = Keywords::new(keywords)?;
    let files: Vec<UserPath> = keywords.argument("files")?.extract()?;
    let UserPath(out) = keywords.argument("out")?.extract()?;
    let (from, config, architectures) =
        (keywords.path("from_")?, keywords.path("config")?, keywords.architectures()?);

    let (job, rest) = keywords.into_request()?;
    let request = FitRequest {
        files: files.into_iter().map(|path| path.0).collect(),
        out,
        from,
        config,
        architectures,
        ..rest
    };

    json::to_python(py, &job.run(py, |host| request.run(host))?)
}

/// Runs a command of the command line, and returns its exit status.
///
/// If it may need libtorch, `hand_over` is called first. That replaces this process, or returns why it cannot.
#[pyfunction]
pub fn command_line(arguments: Vec<OsString>, hand_over: &Bound<PyAny>) -> u8 {
    dotzero::cli::run(arguments, || {
        explain_no_libtorch(hand_over.call0()?.extract::<String>()?);
        Ok(())
    })
}
