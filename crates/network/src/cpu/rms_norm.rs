//! Normalisation by the root mean square: Zhang and Sennrich, "Root Mean Square Layer Normalization", 2019.

use super::matrix::Matrix;
use super::simd::{F32x16, Kernel, Simd, ZERO, with_simd};

/// A matrix with each row scaled to a mean square of 1.
#[derive(Clone, Default)]
pub struct Normalised {
    pub output: Matrix,
    /// What each row was multiplied by.
    scales: Vec<f32>,
    /// The numbers in a row, without its padding.
    columns: f32,
}

impl Normalised {
    pub fn set(&mut self, kernel: Kernel, input: &Matrix, columns: usize) {
        self.columns = columns as f32;
        self.output.reshape(input.rows(), input.width);
        self.scales.resize(input.rows(), 0.0);

        with_simd!(kernel, |simd| self.normalise(simd, input))
    }

    #[inline(always)]
    fn normalise(&mut self, simd: impl Simd, input: &Matrix) {
        // In three passes, so that no row waits for its square root.
        for (row, scale) in input.vectors.chunks_exact(input.width).zip(&mut self.scales) {
            *scale = dot(simd, row, row);
        }
        for scale in &mut self.scales {
            *scale = (self.columns / scale.max(1e-30)).sqrt();
        }

        let rows =
            input.vectors.chunks_exact(input.width).zip(self.output.vectors.chunks_exact_mut(input.width));
        for ((row, output), &scale) in rows.zip(&self.scales) {
            for (output, &vector) in output.iter_mut().zip(row) {
                *output = simd.mul(vector, simd.splat(scale));
            }
        }
    }

    /// Adds the gradient of the input, from that of the output `y`. It is `scale (d_y - y mean(y d_y))`.
    pub fn backward(&self, kernel: Kernel, d_output: &Matrix, d_input: &mut Matrix) {
        with_simd!(kernel, |simd| {
            for (row, d_input) in d_input.vectors.chunks_exact_mut(d_output.width).enumerate() {
                let output = self.output.row(row);
                let d_output = d_output.row(row);
                let minus_mean = simd.splat(-dot(simd, output, d_output) / self.columns);
                let scale = simd.splat(self.scales[row]);

                for ((d_input, &output), &d_output) in d_input.iter_mut().zip(output).zip(d_output) {
                    *d_input = simd.mul_add(simd.mul_add(output, minus_mean, d_output), scale, *d_input);
                }
            }
        })
    }
}

#[inline(always)]
pub fn dot(simd: impl Simd, a: &[F32x16], b: &[F32x16]) -> f32 {
    let mut sums = ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sums = simd.add(sums, simd.mul(a, b));
    }
    simd.sum_of_lanes(sums)
}
