//! `dotzero.Model`.

use std::path::PathBuf;

use dotzero::host::Disk;
use dotzero_core::game::Position;
use dotzero_core::search::worth;
use dotzero_engine::host::{Storage, parallel_map};
use dotzero_network::{Backend, Network, Precision};
use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::arrays::{by_line, common_board};
use crate::error::{Result, warn};
use crate::input;
use crate::job::Job;

/// A thread takes so many positions at a time.
const CHUNK: usize = 128;

type PriorsAndValues<'py> = (Bound<'py, PyArray2<f32>>, Bound<'py, PyArray1<f32>>);

/// One of dotzero's networks, on the CPU. `Model.load` makes it.
#[pyclass(frozen, module = "dotzero")]
#[derive(Clone)]
pub struct Model {
    pub network: Network,
    /// `None` for the built-in one.
    pub path: Option<PathBuf>,
}

#[pymethods]
impl Model {
    /// Loads a model file or the newest model of a run folder. With no path, the built-in model.
    ///
    /// `precision` is "int8" or "f32".
    #[staticmethod]
    #[pyo3(signature = (path=None, *, precision="int8"))]
    fn load(py: Python, path: Option<PathBuf>, precision: &str) -> Result<Model> {
        let backend = Backend::CPU.with_precision(precision.parse()?);
        let network = py.detach(|| match &path {
            Some(path) => Network::new(Disk.model(path)?, backend),
            None => Network::unchecked(Disk.built_in_model()?, backend),
        })?;

        if let Some(remark) = network.remark() {
            warn(py, remark)?;
        }
        Ok(Model { network, path })
    }

    /// The priors and the values of positions on one board, as float32 arrays.
    ///
    /// The priors are positions by lines. Each row sums to 1 over the free lines, and is 0 elsewhere.
    /// A value is the mover's, from -1 to 1, with the score counted in.
    #[pyo3(signature = (positions, *, threads=None))]
    fn evaluate<'py>(
        &self,
        positions: &Bound<'py, PyAny>,
        threads: Option<i64>,
    ) -> Result<PriorsAndValues<'py>> {
        let py = positions.py();
        let job = Job::new(threads, false)?;
        let inputs = input::many(positions)?.rows;
        let board = common_board(&inputs)?;

        let positions = Vec::from_iter(inputs.iter().map(|input| *input.row.position()));
        let chunks = Vec::from_iter(positions.chunks(CHUNK));

        // A small batch is done before a thread would have started.
        let outputs = match chunks[..] {
            [chunk] => vec![py.detach(|| self.evaluate_chunk(chunk))?],
            _ => job.run(py, |host| {
                parallel_map(chunks.len(), host.threads, host.stop, |index, _| {
                    self.evaluate_chunk(chunks[index])
                })
            })?,
        };

        let priors = outputs.iter().flat_map(|output| &output.priors).copied().collect();
        let values = outputs.iter().flat_map(|output| &output.values).copied().collect();
        Ok((by_line(py, priors, board)?, PyArray1::from_vec(py, values)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyAny>, Bound<'py, PyTuple>)> {
        let Network { model, backend, .. } = &self.network;
        let arguments = (model.to_bytes()?, backend.precision() == Precision::F32, &self.path);

        Ok((py.get_type::<Model>().getattr("_unpickle")?, arguments.into_pyobject(py)?))
    }

    #[staticmethod]
    fn _unpickle(bytes: &[u8], in_f32: bool, path: Option<PathBuf>) -> Result<Model> {
        let backend = if in_f32 { Backend::CPU_IN_F32 } else { Backend::CPU };
        Ok(Model { network: Network::new(dotzero_network::Model::from_bytes(bytes)?, backend)?, path })
    }

    fn __repr__(&self) -> String {
        let Network { model, backend, .. } = &self.network;
        let source = self.path.as_ref().map_or("built in".into(), |path| path.display().to_string());

        format!("<Model {}x{}, {source}, on {backend}>", model.shape.width, model.shape.layers)
    }
}

#[derive(Default)]
struct Evaluated {
    /// `[positions, lines]`
    priors: Vec<f32>,
    /// `[positions]`
    values: Vec<f32>,
}

impl Model {
    fn evaluate_chunk(&self, positions: &[Position]) -> anyhow::Result<Evaluated> {
        let open = Vec::from_iter(positions.iter().copied().filter(|position| !position.is_over()));
        let mut evaluations = self.network.evaluator()?.evaluate(&open)?.into_iter();
        let mut output = Evaluated::default();

        for position in positions {
            if !position.is_over()
                && let Some(evaluation) = evaluations.next()
            {
                output.priors.extend(evaluation.line_priors(position));
                output.values.push(evaluation.value(position.lead()));
            } else {
                output.priors.extend(position.board().lines().map(|_| 0.0));
                output.values.push(worth(position.lead()));
            }
        }
        Ok(output)
    }
}
