//! Enlarging a trained network, so that a long training can start small.

use anyhow::{Result, ensure};

use super::{Model, Shape};
use crate::stats::Rng;

impl Model {
    /// A larger network that gives the same answers, until it is trained.
    pub fn grown(&self, shape: Shape, rng: &mut Rng) -> Result<Model> {
        let Shape { width, layers, features } = self.shape;
        ensure!(
            shape.width >= width && shape.layers >= layers && shape.features == features,
            "a network can only grow: keep network.features, and at least the width {width} and {layers} layers"
        );
        let mut grown = Model { training: self.training.clone(), ..Model::untrained(shape, rng) };
        let old = self.shape.parts().into_iter().zip(&self.weights);
        for ((part, numbers), (old_part, old_numbers)) in
            shape.parts().iter().zip(&mut grown.weights).zip(old)
        {
            let (group, role) = part.name.split_once('.').unwrap_or_default();
            // What writes to a sum or an output starts silent. The rest stays random, so that it can learn.
            if group == "embed" || ["down", "out", "end"].contains(&role) || part.name == "option.whole" {
                numbers.fill(0.0);
            }
            // With zeros beside them, the old numbers come out of normalisation larger.
            let reads_normalised = ["up", "whole", "end"].contains(&role);
            let scale = if reads_normalised { (width as f32 / shape.width as f32).sqrt() } else { 1.0 };
            let [[rows, columns], [old_rows, old_columns]] =
                [part, &old_part].map(|part| part.shape.last_chunk().copied().unwrap_or([1, part.shape[0]]));
            for (at, old_row) in old_numbers.chunks(old_columns).enumerate() {
                let row = at / old_rows * rows + at % old_rows;
                numbers[row * columns..].iter_mut().zip(old_row).for_each(|(new, old)| *new = scale * old);
            }
        }
        Ok(grown)
    }
}
