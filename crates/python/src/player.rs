//! `dotzero.Player`, and the arguments that name players and their models.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::ensure;
use dotzero::unstable::{
    Backend, Network, Player as LoadedPlayer, PlayerSpec, Progress, ROWS, RowWriter, prepare_out_file,
};
use pyo3::prelude::*;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use crate::callable::CallableEvaluator;
use crate::error::{Result, wrong_type};
use crate::job::Caller;
use crate::model::Model;

/// What judges positions for `mcts` and `net`.
#[derive(Clone)]
pub enum ModelArgument {
    Path(PathBuf),
    Loaded(Model),
    Callable(Arc<Py<PyAny>>),
}

impl FromPyObject<'_, '_> for ModelArgument {
    type Error = PyErr;

    fn extract(argument: Borrowed<PyAny>) -> PyResult<ModelArgument> {
        if let Ok(model) = argument.cast::<Model>() {
            return Ok(ModelArgument::Loaded(model.get().clone()));
        }
        if argument.is_callable() {
            return Ok(ModelArgument::Callable(Arc::new(argument.to_owned().unbind())));
        }

        let path = argument.extract().map_err(|_| wrong_type("a Model, a path or a callable", &argument))?;
        Ok(ModelArgument::Path(path))
    }
}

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
        player.to_argument(py)?;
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
    fn to_argument(&self, py: Python) -> Result<PlayerArgument> {
        let Players(mut players) =
            Players::new(vec![PlayerArgument::named(&self.spec)?], self.model.extract(py)?)?;
        Ok(players.remove(0))
    }
}

/// A [`Player`], or just a spec.
pub struct PlayerArgument {
    pub spec: PlayerSpec,
    model: Option<ModelArgument>,
}

impl FromPyObject<'_, '_> for PlayerArgument {
    type Error = PyErr;

    fn extract(argument: Borrowed<PyAny>) -> PyResult<PlayerArgument> {
        if let Ok(spec) = argument.cast::<PyString>() {
            return Ok(PlayerArgument::named(spec.to_str()?)?);
        }

        match argument.cast::<Player>() {
            Ok(player) => Ok(player.get().to_argument(argument.py())?),
            Err(_) => Err(wrong_type(r#"a spec such as "mcts", or Player("mcts", model)"#, &argument)),
        }
    }
}

impl PlayerArgument {
    pub fn named(spec: &str) -> Result<PlayerArgument> {
        Ok(PlayerArgument { spec: spec.parse()?, model: None })
    }

    fn lacks_model(&self) -> bool {
        self.spec.needs_model() && self.spec.model.is_none() && self.model.is_none()
    }

    fn load(self, caller: &Caller) -> anyhow::Result<LoadedPlayer> {
        let PlayerArgument { spec, model } = self;

        let player = match model {
            None => LoadedPlayer::load(spec, None, Backend::CPU)?,
            Some(ModelArgument::Path(path)) => LoadedPlayer::load(spec, Some(&path), Backend::CPU)?,
            Some(ModelArgument::Loaded(Model { mut network, .. })) => {
                let backend = spec.backend(network.backend);
                if backend != network.backend {
                    network = Network::new(network.model, backend)?;
                }
                LoadedPlayer::with_own_table(|table| LoadedPlayer::with_network(spec, network, table))?
            }
            Some(ModelArgument::Callable(callable)) => {
                let evaluator = Arc::new(CallableEvaluator { callable, caller: caller.clone() });
                LoadedPlayer::with_own_table(|table| LoadedPlayer::with_evaluators(spec, evaluator, table))?
            }
        };

        if let Some(remark) = player.network().and_then(Network::remark) {
            caller.remark(&format!("{}: {remark}", player.spec.label));
        }
        Ok(player)
    }

    fn inputs(&self) -> Vec<PathBuf> {
        let mut inputs = self.spec.inputs();
        match &self.model {
            Some(ModelArgument::Path(path)) => inputs.push(path.clone()),
            Some(ModelArgument::Loaded(model)) => inputs.extend(model.path.clone()),
            _ => {}
        }
        inputs
    }
}

/// The players of one call.
pub struct Players(Vec<PlayerArgument>);

impl Players {
    /// `model` goes to those that need one and have none. It would mislead if there were none such.
    pub fn new(mut players: Vec<PlayerArgument>, model: Option<ModelArgument>) -> anyhow::Result<Players> {
        ensure!(
            model.is_none() || players.iter().any(PlayerArgument::lacks_model),
            "`model` would have no effect: it is for `mcts` and `net` players that have no model of their own"
        );

        for player in players.iter_mut().filter(|player| player.lacks_model()) {
            player.model = model.clone();
        }
        Ok(Players(players))
    }

    /// Fails if `path` is a file that one of them reads.
    pub fn create_out_file(&self, path: &Path, caller: &Caller) -> anyhow::Result<RowWriter> {
        let inputs = Vec::from_iter(self.0.iter().flat_map(PlayerArgument::inputs));
        prepare_out_file(path, &inputs, ROWS, |remark| caller.remark(remark))?;
        RowWriter::create(path)
    }

    pub fn load(self, caller: &Caller) -> anyhow::Result<Vec<LoadedPlayer>> {
        self.0.into_iter().map(|player| player.load(caller)).collect()
    }
}
