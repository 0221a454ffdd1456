//! Safetensors files with a JSON header of our own.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, anyhow, ensure};
use dotzero_core::version::OtherVersion;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::header::{Header, VERSION};
use crate::{Architecture, Array, TensorSpec, Weights};

/// The one metadata key. The crate writes several in random order, and then equal models would differ.
const KEY: &str = "dotzero";

/// A tensor of any type, as a file has it.
#[derive(Clone, Debug, PartialEq)]
pub struct RawTensor {
    pub dtype: Dtype,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

/// By name, as in PyTorch's `state_dict`.
pub type NamedTensors = BTreeMap<String, RawTensor>;

impl From<&Array> for RawTensor {
    fn from(array: &Array) -> RawTensor {
        let bytes = array.values.iter().flat_map(|value| value.to_le_bytes()).collect();
        RawTensor { dtype: Dtype::F32, shape: array.shape.clone(), bytes }
    }
}

/// Each with `prefix` before its name. Files leave out the empty ones.
pub fn named(prefix: &str, weights: &Weights<Array>) -> Vec<(String, RawTensor)> {
    let arrays = Weights::NAMES.zip(weights.each_ref()).into_vec().into_iter();
    let present = arrays.filter(|(_, array)| !array.values.is_empty());
    present.map(|(name, array)| (format!("{prefix}{name}"), array.into())).collect()
}

pub fn to_bytes(
    header: &impl Serialize,
    tensors: impl IntoIterator<Item = (String, RawTensor)>,
) -> Result<Vec<u8>> {
    let tensors = Vec::from_iter(tensors);
    let mut views = Vec::new();
    for (name, RawTensor { dtype, shape, bytes }) in &tensors {
        views.push((name, TensorView::new(*dtype, shape.clone(), bytes)?));
    }
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(header)?)]);
    Ok(safetensors::serialize(views, Some(metadata))?)
}

pub struct TensorFile<'a> {
    tensors: SafeTensors<'a>,
    header: Value,
}

impl<'a> TensorFile<'a> {
    /// Opens a file whose header must name this `format`.
    pub fn open(bytes: &'a [u8], format: &str) -> Result<TensorFile<'a>> {
        let unreadable = |error| anyhow!("it is not a safetensors file, or it is cut off ({error})");
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;

        let header = metadata.metadata().as_ref().and_then(|keys| keys.get(KEY));
        let header =
            header.context("it is a safetensors file of another program; `dotzero train` makes ours")?;
        let header: Value = serde_json::from_str(header).context("its header is damaged")?;

        ensure!(header["format"] == format, "it holds a {}, not a \"{format}\"", header["format"]);
        let found = header["version"].as_u64().context("its header has no version")?;
        ensure!(
            found <= VERSION,
            OtherVersion::Newer(format!(
                "its format is version {found}, and this dotzero reads up to {VERSION}"
            ))
        );
        Ok(TensorFile { tensors: SafeTensors::deserialize(bytes).map_err(unreadable)?, header })
    }

    pub fn header<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.header).context("its header is damaged")
    }

    pub fn architecture(&self) -> Result<Architecture> {
        Ok(self.header::<Header>()?.network.architecture)
    }

    pub fn all(&self) -> NamedTensors {
        let raw = |view: TensorView| RawTensor {
            dtype: view.dtype(),
            shape: view.shape().into(),
            bytes: view.data().into(),
        };
        self.tensors.iter().map(|(name, view)| (name.into(), raw(view))).collect()
    }

    pub fn tensor_count(&self) -> usize {
        self.tensors.len()
    }

    /// The tensors that have `prefix` before their names.
    pub fn weights(&self, prefix: &str, specs: Weights<TensorSpec>) -> Result<Weights<Array>> {
        Weights::NAMES.zip(specs).try_map(|(name, spec)| self.array(&format!("{prefix}{name}"), spec.shape))
    }

    pub fn array(&self, name: &str, shape: Vec<usize>) -> Result<Array> {
        if shape.contains(&0) {
            return Ok(Array::zeros(&shape));
        }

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
