//! A Python callable as the search's evaluator.

use std::sync::Arc;

use anyhow::{Result, ensure};
use dotzero_core::game::{Game, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, Evaluator, EvaluatorFactory};
use dotzero_core::words::distinct;
use numpy::ndarray::{ArrayD, ArrayViewD};
use numpy::{PyReadonlyArrayDyn, dtype, get_array_module};
use pyo3::prelude::*;

use crate::error::wrong_type;
use crate::job::Caller;

/// Sums of probabilities in half precision can be off by this much.
const VALUE_TOLERANCE: f32 = 0.01;

#[derive(Clone)]
pub struct CallableEvaluator {
    pub callable: Arc<Py<PyAny>>,
    pub caller: Caller,
}

impl EvaluatorFactory for CallableEvaluator {
    fn new_evaluator(&self, _: &mut Rng) -> Result<Box<dyn Evaluator + Send>> {
        Ok(Box::new(self.clone()))
    }

    fn is_serial(&self) -> bool {
        true
    }
}

impl Evaluator for CallableEvaluator {
    /// Priors are one array, so each board gets a call of its own.
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let boards = Vec::from_iter(positions.iter().map(Position::board));
        let mut evaluations = vec![None; positions.len()];

        for board in distinct(&boards) {
            let indices = Vec::from_iter((0..boards.len()).filter(|&index| boards[index] == *board));
            let batch = Vec::from_iter(indices.iter().map(|&index| positions[index]));

            for (index, evaluation) in indices.into_iter().zip(self.ask(&batch)?.evaluations(&batch)?) {
                evaluations[index] = Some(evaluation);
            }
        }
        Ok(evaluations.into_iter().flatten().collect())
    }
}

impl CallableEvaluator {
    fn ask(&self, positions: &[Position]) -> Result<Returned> {
        let callable = self.callable.clone();
        let wrap = |&position| crate::position::Position(Game::starting_at(position, Vec::new()));
        let batch = Vec::from_iter(positions.iter().map(wrap));

        Ok(self.caller.ask(move |py| Returned::of(&callable.bind(py).call1((batch,))?)).wait()?)
    }
}

/// What the callable returned, not checked yet.
struct Returned {
    /// `[positions, lines]`
    priors: ArrayD<f32>,
    /// `[positions]`
    values: ArrayD<f32>,
}

impl Returned {
    fn of(returned: &Bound<PyAny>) -> PyResult<Returned> {
        let Ok([priors, values]) = returned.extract::<[Bound<PyAny>; 2]>() else {
            return Err(wrong_type("the evaluator to return just two things, priors and values", returned));
        };
        Ok(Returned { priors: to_array(&priors)?, values: to_array(&values)? })
    }

    fn evaluations(&self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let Returned { priors, values } = self;
        let (count, board) = (positions.len(), positions[0].board());

        let expected = [count, board.line_count()];
        ensure!(
            priors.shape() == expected,
            "the evaluator's priors have the shape {:?}; these positions of {board} need {expected:?}",
            priors.shape()
        );
        ensure!(
            values.len() == count,
            "the evaluator's values have the shape {:?}; these positions need [{count}]",
            values.shape()
        );

        let answers = positions.iter().zip(priors.outer_iter()).zip(values);
        answers.map(|((position, priors), &value)| evaluation(position, &priors, value)).collect()
    }
}

fn to_array(numbers: &Bound<PyAny>) -> PyResult<ArrayD<f32>> {
    let py = numbers.py();
    let array = get_array_module(py)?.call_method1("asarray", (numbers, dtype::<f32>(py)))?;

    Ok(array.extract::<PyReadonlyArrayDyn<f32>>()?.as_array().to_owned())
}

fn evaluation(position: &Position, priors: &ArrayViewD<f32>, value: f32) -> Result<Evaluation> {
    ensure!(
        value.abs() <= 1.0 + VALUE_TOLERANCE,
        "the evaluator gave the value {value}; values are from -1 to 1"
    );

    for line in position.free_lines() {
        let prior = priors[[line.index()]];
        ensure!(prior.is_finite(), "the evaluator gave the prior {prior}");
        ensure!(prior >= 0.0, "the evaluator gave the prior {prior}; put logits through a softmax");
    }
    Ok(Evaluation::with_value(position, |line| priors[[line.index()]].ln(), value))
}
