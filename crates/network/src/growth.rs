//! Enlarging a trained network, so that a long training can start small.

use anyhow::{Result, ensure};
use dotzero_core::rng::Rng;

use crate::encoding::FeatureVersion;
use crate::{Array, GraphModel, NetworkShape, Weights};

impl GraphModel {
    /// A larger network, with the newest features, that gives the same answers, until it is trained.
    pub fn grown(&self, shape: NetworkShape, rng: &mut Rng) -> Result<GraphModel> {
        let NetworkShape { width, layers, features, .. } = self.shape;
        ensure!(
            shape.width >= width && shape.layers >= layers && shape.features == features,
            "a network can only grow: keep network.features, and at least the width {width} and {layers} layers"
        );

        let mut grown = GraphModel::random(shape, FeatureVersion::NEWEST, rng);
        grown.training = self.training.clone();

        let pairs = self.weights.each_ref().zip(grown.weights.each_mut());
        for (name, (old, new)) in Weights::NAMES.zip(pairs).into_vec() {
            let (group, role) = name.split_once('.').unwrap_or_default();

            // What writes to a sum or an output starts silent. The rest stays random, so that it can learn.
            if group == "embed" || ["down", "out", "end"].contains(&role) || name == "option.whole" {
                new.values.fill(0.0);
            }

            // With zeros beside them, the old numbers come out of normalisation larger.
            let reads_normalised = ["up", "whole", "end"].contains(&role);
            let scale = if reads_normalised { (width as f32 / shape.width as f32).sqrt() } else { 1.0 };
            copy_into_corner(old, new, scale);
        }
        Ok(grown)
    }
}

/// Copies each matrix of the stack `old` into the top left of the same matrix of `new`.
fn copy_into_corner(old: &Array, new: &mut Array, scale: f32) {
    let sides = |array: &Array| array.shape.last_chunk().copied().unwrap_or([1, array.shape[0]]);
    let [old_rows, old_columns] = sides(old);
    let [rows, columns] = sides(new);

    for (index, old_row) in old.values.chunks(old_columns).enumerate() {
        let row = index / old_rows * rows + index % old_rows;
        for (value, old_value) in new.values[row * columns..].iter_mut().zip(old_row) {
            *value = scale * old_value;
        }
    }
}
