//! What `dotzero.torch` needs of the native side: weights by name, model files, and encoded positions.

use std::collections::BTreeMap;

use anyhow::Context;
use dotzero::host::Disk;
use dotzero::host::out_file::{self, FileKind};
use dotzero_core::rng::Rng;
use dotzero_core::search::Worth;
use dotzero_engine::host::{Silent, Storage};
use dotzero_network::encoding::Batch;
use dotzero_network::planes::Planes;
use dotzero_network::{
    GraphModel, Model, ModelWeights, NamedTensors, NetworkShape, RawTensor, TrainingRecord,
};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use serde::{Deserialize, Serialize};

use crate::arrays::common_board;
use crate::encoded::{Encoded, GraphEncoding, encoding_of};
use crate::error::{Error, Result};
use crate::keywords::UserPath;
use crate::{input, json};

/// In Python, each is its type as safetensors names that, its shape, and its bytes.
pub struct Tensors(pub NamedTensors);

impl<'py> IntoPyObject<'py> for Tensors {
    type Target = PyDict;
    type Output = Bound<'py, PyDict>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let plain = |(name, RawTensor { dtype, shape, bytes }): (String, RawTensor)| {
            (name, (dtype.to_string(), shape, PyBytes::new(py, &bytes)))
        };
        BTreeMap::from_iter(self.0.into_iter().map(plain)).into_pyobject(py)
    }
}

impl FromPyObject<'_, '_> for Tensors {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Tensors> {
        let mut tensors = NamedTensors::new();
        for (name, (dtype, shape, bytes)) in
            value.extract::<BTreeMap<String, (String, Vec<usize>, Bound<PyBytes>)>>()?
        {
            let dtype = serde_json::from_value(dtype.into()).map_err(Error::from)?;
            tensors.insert(name, RawTensor { dtype, shape, bytes: bytes.as_bytes().into() });
        }
        Ok(Tensors(tensors))
    }
}

/// What a model's file says besides its tensors.
#[derive(Deserialize, Serialize)]
struct Description {
    network: NetworkShape,
    features_version: Option<u32>,
    training: TrainingRecord,
}

fn described(py: Python<'_>, model: Model) -> Result<(Bound<'_, PyAny>, Tensors)> {
    let features_version = model.graph().ok().map(|graph| graph.feature_version.number());
    let description =
        Description { network: model.shape, features_version, training: model.training.clone() };
    Ok((json::to_python(py, &description)?, Tensors(model.tensors())))
}

#[pyfunction]
pub fn read_model(py: Python<'_>, path: UserPath) -> Result<(Bound<'_, PyAny>, Tensors)> {
    described(py, Disk.model(&path.0)?)
}

#[pyfunction]
pub fn untrained_model<'py>(network: &Bound<'py, PyAny>, seed: u64) -> Result<(Bound<'py, PyAny>, Tensors)> {
    let shape: NetworkShape = serde_json::from_value(json::value_of(network)?)?;
    shape.check()?;
    described(network.py(), GraphModel::untrained(shape, &mut Rng::seeded(seed)).into())
}

/// Writes a model of the graph network.
#[pyfunction]
pub fn write_model(path: UserPath, description: &Bound<PyAny>, tensors: Tensors) -> Result<()> {
    let Description { network, features_version, training } =
        serde_json::from_value(json::value_of(description)?)?;
    let model = Model { shape: network, training, weights: ModelWeights::Named(tensors.0) };
    let bytes = model.to_bytes_with_features(features_version.context("it is no graph network")?)?;

    // Whatever is written must open.
    Model::from_bytes(&bytes).context("this is no longer dotzero's graph network")?;
    Ok(out_file::write(&path.0, &[], FileKind("a model", &["safetensors"]), &bytes, &Silent)?)
}

#[pyfunction]
pub fn encode(positions: &Bound<PyAny>, graph: GraphEncoding) -> Result<Encoded> {
    let inputs = input::many(positions)?.rows;
    let positions = Vec::from_iter(inputs.iter().map(|input| *input.row.position()));

    match encoding_of(graph)? {
        Some(_) if positions.iter().any(|position| position.is_over()) => {
            Err(anyhow::anyhow!("a game that is over has no graph").into())
        }
        Some(encoding) => Ok(Encoded::graph(&Batch::new(&positions, encoding), &positions, Worth::default())),
        None => Ok(common_board(&inputs).map(|_| Encoded::planes(Planes::of(&positions)))?),
    }
}
