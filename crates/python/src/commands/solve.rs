//! `dotzero.solve`.

use anyhow::anyhow;
use dotzero::unstable::{Progress, Session, Solution, SolveGoal, SolveOptions};
use dotzero_core::words;
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::error::Result;
use crate::input::{self, Inputs, Kind};
use crate::job::Job;
use crate::json::JsonLines;
use crate::keywords::Flag;

/// The position's row, with its exact `margin` and the `margins` of its lines.
///
/// A margin counts only the open boxes, so the game ends with `lead + margin` for the mover.
///
/// For a list, a suite or a file of rows, it returns a list. `time` is for each position, as "90s"
/// or in seconds. `memory` is the most for the solver's tables, as "500MB" or in bytes. If either
/// is too little, it warns, and the row has only what was proven.
///
/// `value_only` asks for just the margin and a `best_line`, and `outcome_only` for just enough
/// `bounds` to tell win, draw or loss.
#[pyfunction]
#[pyo3(
    signature = (
        position, *, time=Flag::of("5m"), memory=Flag::of("2GB"), value_only=false,
        outcome_only=false, seed=None, threads=None
    ),
    text_signature = "(position, *, time='5m', memory='2GB', value_only=False, outcome_only=False, seed=None, threads=None)"
)]
pub fn solve<'py>(
    position: &Bound<'py, PyAny>,
    time: Flag,
    memory: Flag,
    value_only: bool,
    outcome_only: bool,
    seed: Option<i64>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    if value_only && outcome_only {
        return Err(anyhow!("choose one of value_only and outcome_only").into());
    }

    let py = position.py();
    let goal = SolveGoal::of_flags(outcome_only, value_only);
    let time = words::duration(&time.rounded(1e6).typed(",", "s"))?;
    let memory = words::memory(&memory.rounded(1.0).typed(",", "B"))?;
    let job = Job::new(seed.or(Some(0)), threads)?;
    let Inputs { rows, kind } = input::many(position)?;
    let is_single = kind == Kind::One;

    let solutions = job.run(py, |job, caller| {
        let options = SolveOptions { goal, time, memory, threads: job.threads, seed: job.seed };
        let mut solutions = JsonLines::default();
        let mut index = 0;

        Session::new(options, Ok(None), caller, job.stop)?.solve(
            rows.into_iter().map(Ok),
            |solution: Solution| {
                if let Some(remark) = solution.remark(time) {
                    caller.remark(&if is_single { remark } else { format!("at index {index}: {remark}") });
                }
                index += 1;
                solutions.push(&solution)
            },
        )?;
        Ok(solutions)
    })?;

    let mut solutions = solutions.to_list(py)?;
    Ok(if is_single { solutions.remove(0) } else { PyList::new(py, solutions)?.into_any() })
}
