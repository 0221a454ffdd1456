//! Safetensors files of f32 tensors, with a JSON header of our own.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// The one metadata key. The crate writes several in random order, and then equal models would differ.
const KEY: &str = "dotzero";
const LARGEST_FILE: u64 = 4 << 30;

/// A tensor's name, shape and numbers.
pub type Named<'a> = (String, &'a [usize], &'a [f32]);

pub fn to_bytes<'a>(header: &impl Serialize, tensors: impl Iterator<Item = Named<'a>>) -> Result<Vec<u8>> {
    let as_bytes = |(name, shape, numbers): Named<'a>| {
        (name, shape, numbers.iter().flat_map(|x| x.to_le_bytes()).collect())
    };
    let tensors: Vec<(String, &[usize], Vec<u8>)> = tensors.map(as_bytes).collect();
    let mut views = Vec::new();
    for (name, shape, bytes) in &tensors {
        views.push((name, TensorView::new(Dtype::F32, shape.to_vec(), bytes)?));
    }
    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(header)?)]);
    Ok(safetensors::serialize(views, Some(metadata))?)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let found = fs::metadata(path)?;
    ensure!(found.is_file() && found.len() <= LARGEST_FILE, "it is not a file of at most 4 GiB");
    Ok(fs::read(path)?)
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

    pub fn len(&self) -> usize {
        self.tensors.len()
    }

    pub fn numbers(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.tensors.tensor(name).map_err(|_| anyhow!("the tensor `{name}` is missing"))?;
        ensure!(tensor.dtype() == Dtype::F32, "the tensor `{name}` is {}, not F32", tensor.dtype());
        ensure!(
            tensor.shape() == shape,
            "the tensor `{name}` has the shape {:?}, not {shape:?}",
            tensor.shape()
        );
        let numbers: Vec<f32> =
            tensor.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
        ensure!(
            numbers.iter().all(|x| x.is_finite()),
            "the tensor `{name}` holds numbers that are not finite"
        );
        Ok(numbers)
    }
}

/// The error for a file from another version of the program, which must never be taken for a damaged one.
#[derive(Debug)]
pub enum OtherVersion {
    Newer(String),
    Unreleased(String),
}

impl std::fmt::Display for OtherVersion {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            OtherVersion::Newer(sign) => write!(f, "it is from a newer dotzero: {sign}; upgrade to open it"),
            OtherVersion::Unreleased(sign) => write!(
                f,
                "it is from before any release: {sign}; `dotzero fit` can make a new model from its run's datasets"
            ),
        }
    }
}

impl std::error::Error for OtherVersion {}
