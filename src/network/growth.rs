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
        let old: Vec<_> = self.shape.parts().into_iter().zip(&self.weights).collect();
        for (part, numbers) in shape.parts().iter().zip(&mut grown.weights) {
            let role = part.name.rsplit('.').next().unwrap_or_default();
            // What writes to a box's numbers or to an output starts silent. The rest stays random, so it can learn.
            if ["box", "position", "down", "out"].contains(&role) {
                numbers.fill(0.0);
            }
            let Some((old_part, old_numbers)) = old.iter().find(|(old, _)| old.name == part.name) else {
                continue;
            };
            // With zeros beside them, a box's old numbers come out of normalisation larger.
            let reads_a_box = ["pooled", "up", "whole", "end"].contains(&role);
            let scale = if reads_a_box { (width as f32 / shape.width as f32).sqrt() } else { 1.0 };
            let [columns, old_columns] = [part, old_part].map(|part| part.shape[part.shape.len() - 1]);
            for (row, old_row) in old_numbers.chunks(old_columns).enumerate() {
                let row = if reads_a_box { row / width * shape.width + row % width } else { row };
                numbers[row * columns..].iter_mut().zip(old_row).for_each(|(new, old)| *new = scale * old);
            }
        }
        Ok(grown)
    }
}
