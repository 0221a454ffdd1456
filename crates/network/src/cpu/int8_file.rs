//! A model that is already quantised, for a browser to download. Only the build that wrote such a file reads it.
//!
//! Matrices are in the kernels' layout, each with a second tensor for its scales. Embeddings and biases stay in f32.

use anyhow::{Result, ensure};
use bytemuck::{Pod, cast_slice, pod_read_unaligned};
use safetensors::Dtype;

use super::int8_product::{ByteRange, QuantisedMatrix};
use super::matrix::Padding;
use super::network::Layers;
use super::simd::Kernel;
use super::{CpuNetwork, InPrecision};
use crate::encoding::{Encoding, FeatureVersion};
use crate::header::Header;
use crate::tensor_file::{self, TensorFile};
use crate::{GraphModel, Model, ModelWeights, NamedTensors, RawTensor, TensorSpec, Weights};

const FORMAT: &str = "int8 model";

pub fn to_int8_file(model: &GraphModel) -> Result<Vec<u8>> {
    let Layers::<QuantisedMatrix> { matrices, .. } = Layers::in_int8(model, Kernel::Portable);
    let mut tensors = Vec::new();

    for ((name, array), matrices) in Weights::NAMES.zip(model.weights.each_ref()).zip(matrices).into_vec() {
        if matrices.is_empty() {
            tensors.push((name.into(), array.into()));
        } else {
            tensors.push((name.into(), joined(matrices.iter().map(|matrix| &matrix.weights))));
            tensors.push((format!("{name}.scales"), joined(matrices.iter().map(|matrix| &matrix.scales))));
        }
    }
    tensor_file::to_bytes(&model.header(FORMAT), tensors)
}

/// The model tells what it is and how it was trained, but only the network can use its tensors.
pub(crate) fn from_int8_file(bytes: &[u8], kernel: Kernel) -> Result<(Model, CpuNetwork)> {
    let file = TensorFile::open(bytes, FORMAT)?;
    let Header { features_version, network: shape, training, .. } = file.header()?;
    let version = FeatureVersion::from_number(features_version)?;
    let specs = shape.tensors(version);
    let tensors = file.all();

    let tables = Weights::NAMES.zip(specs.each_ref()).try_map(|(name, spec)| -> Result<_> {
        if spec.role.is_matrix() {
            return Ok(Vec::new());
        }
        Ok(Padding::of(spec).pad(&file.array(name, spec.shape.clone())?).collect())
    })?;

    let matrices =
        Weights::NAMES.zip(specs).try_map(|(name, spec)| read_matrices(&tensors, name, &spec, kernel))?;

    let network = CpuNetwork {
        kernel,
        encoding: Encoding { version, has_features: shape.features },
        weights: InPrecision::Int8(Layers { shape, tables, matrices }).into(),
    };
    Ok((Model { shape, training, weights: ModelWeights::Named(tensors) }, network))
}

fn read_matrices<M: From<QuantisedMatrix>>(
    tensors: &NamedTensors,
    name: &str,
    spec: &TensorSpec,
    kernel: Kernel,
) -> Result<Vec<M>> {
    if !spec.role.is_matrix() || spec.shape.contains(&0) {
        return Ok(Vec::new());
    }
    let [rows, columns] = spec.sides();
    let count = spec.shape.iter().product::<usize>() / (rows * columns);

    let weights = parted(tensors, name, count)?;
    let scales = parted(tensors, &format!("{name}.scales"), count)?;

    let range = ByteRange::before(spec.role);
    let matrix = |(weights, scales)| QuantisedMatrix::from_parts(kernel, weights, scales, range).into();
    Ok(weights.into_iter().zip(scales).map(matrix).collect())
}

fn joined<'a, T: Pod>(parts: impl Iterator<Item = &'a Vec<T>>) -> RawTensor {
    let bytes: Vec<u8> = parts.flat_map(|part| cast_slice(part)).copied().collect();
    RawTensor { dtype: Dtype::U8, shape: vec![bytes.len()], bytes }
}

/// The `count` equal parts that were joined.
fn parted<T: Pod>(tensors: &NamedTensors, name: &str, count: usize) -> Result<Vec<Vec<T>>> {
    let bytes = tensors.get(name).map_or(&[][..], |tensor| &tensor.bytes);
    ensure!(!bytes.is_empty(), "the tensor `{name}` is missing");

    let part = |bytes: &[u8]| bytes.chunks_exact(size_of::<T>()).map(pod_read_unaligned).collect();
    Ok(bytes.chunks(bytes.len() / count).map(part).collect())
}
