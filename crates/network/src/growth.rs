//! Enlarging a trained network, so that a long training can start small.

use anyhow::{Result, ensure};
use dotzero_core::rng::Rng;

use crate::encoding::FeatureVersion;
use crate::{Array, GraphModel, NetworkShape, Weights};

impl GraphModel {
    /// A larger network, with the newest features, that gives the same answers, until it is trained.
    pub fn grown(&self, shape: NetworkShape, rng: &mut Rng) -> Result<GraphModel> {
        let NetworkShape { width, layers, .. } = self.shape;
        ensure!(
            shape.width >= width
                && shape.layers >= layers
                && NetworkShape { width, layers, ..shape } == self.shape,
            "a network can only grow: keep at least the width {width} and {layers} layers, and the rest of [network]"
        );

        let mut grown = GraphModel::random(shape, FeatureVersion::NEWEST, rng);
        grown.training = self.training.clone();

        let pairs = self.weights.each_ref().zip(grown.weights.each_mut());
        for ((name, spec), (old, new)) in Weights::NAMES.zip(self.tensors()).zip(pairs).into_vec() {
            let (group, role) = name.split_once('.').unwrap_or_default();

            // What writes to a sum or an output starts silent. The rest stays random, so that it can learn.
            if group == "embed"
                || ["down", "out"].contains(&role)
                || ["option.end", "option.whole"].contains(&name)
            {
                new.values.fill(0.0);
            }

            // With zeros beside them, the old numbers come out of normalisation larger.
            let reads_normalised = ["up", "whole", "end", "options"].contains(&role);
            let scale = if reads_normalised { (width as f32 / shape.width as f32).sqrt() } else { 1.0 };
            copy_into_corner(old, new, spec.parts, scale);
        }
        Ok(grown)
    }
}

/// Copies each matrix of the stack `old` into the top left of the same matrix of `new`. Each of a row's `parts`
/// counts as a row.
fn copy_into_corner(old: &Array, new: &mut Array, parts: usize, scale: f32) {
    let sides = |array: &Array| {
        let [rows, columns] = array.shape.last_chunk().copied().unwrap_or([1, array.shape[0]]);
        [rows * parts, columns / parts]
    };
    let [old_rows, old_columns] = sides(old);
    let [rows, columns] = sides(new);

    for (index, old_row) in old.values.chunks(old_columns).enumerate() {
        let row = index / old_rows * rows + index % old_rows;
        for (value, old_value) in new.values[row * columns..].iter_mut().zip(old_row) {
            *value = scale * old_value;
        }
    }
}
