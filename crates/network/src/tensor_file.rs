//! Safetensors files of f32 tensors, with a JSON header of our own.

use std::collections::HashMap;

use anyhow::{Context, Result, anyhow, ensure};
use dotzero_core::version::OtherVersion;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Array, TensorSpec, Weights};

/// The one metadata key. The crate writes several in random order, and then equal models would differ.
const KEY: &str = "dotzero";

/// Each group of tensors comes with the prefix of their names.
pub fn to_bytes(header: &impl Serialize, groups: &[(&str, &Weights<Array>)]) -> Result<Vec<u8>> {
    let mut tensors = Vec::new();
    for (prefix, weights) in groups {
        for (name, array) in Weights::NAMES.iter().zip(weights.iter()) {
            let bytes: Vec<u8> = array.values.iter().flat_map(|value| value.to_le_bytes()).collect();
            tensors.push((format!("{prefix}{name}"), &array.shape, bytes));
        }
    }

    let mut views = Vec::new();
    for (name, shape, bytes) in &tensors {
        views.push((name, TensorView::new(Dtype::F32, shape.to_vec(), bytes)?));
    }
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(header)?)]);
    Ok(safetensors::serialize(views, Some(metadata))?)
}

pub struct TensorFile<'a> {
    tensors: SafeTensors<'a>,
    header: Value,
}

impl<'a> TensorFile<'a> {
    /// Opens a file whose header must name this `format`, in at most this `version`.
    pub fn open(bytes: &'a [u8], format: &str, version: u64) -> Result<TensorFile<'a>> {
        let unreadable = |error| anyhow!("it is not a safetensors file, or it is cut off ({error})");
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;

        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
        let header =
            header.context("it is a safetensors file of another program; `dotzero train` makes ours")?;
        let header: Value = serde_json::from_str(header).context("its header is damaged")?;

        ensure!(header["format"] == format, "it holds a {}, not a \"{format}\"", header["format"]);
        let found = header["version"].as_u64().context("its header has no version")?;
        ensure!(
            found <= version,
            OtherVersion::Newer(format!(
                "its format is version {found}, and this dotzero reads up to {version}"
            ))
        );
        Ok(TensorFile { tensors: SafeTensors::deserialize(bytes).map_err(unreadable)?, header })
    }

    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.header).context("its header is damaged")
    }

    pub fn tensor_count(&self) -> usize {
        self.tensors.len()
    }

    /// The tensors that have `prefix` before their names.
    pub fn weights(&self, prefix: &str, specs: Weights<TensorSpec>) -> Result<Weights<Array>> {
        Weights::NAMES.zip(specs).try_map(|(name, spec)| self.array(&format!("{prefix}{name}"), spec.shape))
    }

    fn array(&self, name: &str, shape: Vec<usize>) -> Result<Array> {
        let tensor = self.tensors.tensor(name).map_err(|_| anyhow!("the tensor `{name}` is missing"))?;
        ensure!(tensor.dtype() == Dtype::F32, "the tensor `{name}` is {}, not F32", tensor.dtype());
        ensure!(
            tensor.shape() == shape,
            "the tensor `{name}` has the shape {:?}, not {shape:?}",
            tensor.shape()
        );

        let (words, _) = tensor.data().as_chunks();
        let array = Array { shape, values: words.iter().copied().map(f32::from_le_bytes).collect() };
        ensure!(array.is_finite(), "the tensor `{name}` holds numbers that are not finite");
        Ok(array)
    }
}
