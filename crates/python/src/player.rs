//! `dotzero.Player`, and the arguments that name players and their models.

use std::sync::Arc;

use anyhow::anyhow;
use dotzero_engine::player::{ModelSource, PlayerSpec};
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use crate::callable::CallableEvaluator;
use crate::error::{Result, wrong_type};
use crate::job::{Caller, Job};
use crate::model::Model;

/// A player with a model of its own: `Player("mcts:sims=200,name=mine", model)`.
///
/// `spec` is as on the command line. `model` is a Model, a path, or any callable that takes a list
/// of positions and returns their priors and values, as `Model.evaluate` does.
#[pyclass(frozen, module = "dotzero")]
pub struct Player {
    spec: String,
    model: Py<PyAny>,
}

#[pymethods]
impl Player {
    #[new]
    fn new(py: Python, spec: String, model: Py<PyAny>) -> Result<Player> {
        let player = Player { spec, model };
        player.to_spec(py, &Job::new(None, false)?.caller)?;
        Ok(player)
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Player{}", (&self.spec, &self.model).into_pyobject(py)?.repr()?))
    }

    /// The callable may be a method of whatever holds this player.
    fn __traverse__(&self, visit: PyVisit) -> std::result::Result<(), PyTraverseError> {
        visit.call(&self.model)
    }

    fn __getnewargs__(&self) -> (&str, &Py<PyAny>) {
        (&self.spec, &self.model)
    }
}

impl Player {
    fn to_spec(&self, py: Python, caller: &Caller) -> Result<PlayerSpec> {
        let spec: PlayerSpec = self.spec.parse()?;
        if !spec.lacks_model() {
            let why = "it is for `mcts` and `net` players that have no model of their own";
            return Err(anyhow!("`model` would have no effect: {why}").into());
        }
        Ok(PlayerSpec { model: Some(model_source(self.model.bind(py), caller)?), ..spec })
    }
}

/// From a [`Player`], or just a spec.
pub fn player_spec(argument: &Bound<PyAny>, caller: &Caller) -> Result<PlayerSpec> {
    if let Ok(spec) = argument.cast::<PyString>() {
        return Ok(spec.to_str()?.parse::<PlayerSpec>()?);
    }

    match argument.cast::<Player>() {
        Ok(player) => player.get().to_spec(argument.py(), caller),
        Err(_) => Err(wrong_type(r#"a spec such as "mcts", or Player("mcts", model)"#, argument).into()),
    }
}

pub fn model_source(argument: &Bound<PyAny>, caller: &Caller) -> Result<ModelSource> {
    if let Ok(model) = argument.cast::<Model>() {
        let Model { network, path } = model.get().clone();
        return Ok(ModelSource::Loaded { network, path });
    }
    if argument.is_callable() {
        let callable = Arc::new(argument.clone().unbind());
        return Ok(ModelSource::Evaluators(Arc::new(CallableEvaluator { callable, caller: caller.clone() })));
    }

    Ok(ModelSource::Path(
        argument.extract().map_err(|_| wrong_type("a Model, a path or a callable", argument))?,
    ))
}
