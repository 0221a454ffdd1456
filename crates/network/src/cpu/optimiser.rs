//! Muon and AdamW on a CPU, in few passes over the weights. A test in `dotzero-torch` holds them to libtorch's.

use super::float_product::add_weight_gradient;
use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::rms_norm::dot;
use super::simd::{Kernel, LANES, with_simd};
use super::tiles::Activation;
use crate::TensorSpec;
use crate::optimiser_terms::{
    ADAM_BETAS, ADAM_EPSILON, MUON_MOMENTUM, NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, StepSettings, muon_scale,
};

/// What fitting remembers about one matrix of a tensor.
pub struct OptimiserState {
    /// Of recent weights.
    pub average: Matrix,
    pub momentum: Matrix,
    /// The running mean of the squared gradient. Muon leaves it at zero.
    pub variance: Matrix,
}

impl OptimiserState {
    pub fn update(
        &mut self,
        kernel: Kernel,
        spec: &TensorSpec,
        weights: &mut Matrix,
        gradient: Matrix,
        step: StepSettings,
    ) {
        let change =
            if spec.is_hidden { self.muon(kernel, spec, gradient) } else { self.adam(gradient, step.number) };

        let kept = (1.0 - step.rate * step.decay) as f32;
        let numbers = weights.all_numbers_mut().iter_mut().zip(self.average.all_numbers_mut());
        for ((weight, average), change) in numbers.zip(change.all_numbers()) {
            *weight = kept * *weight - step.rate as f32 * change;
            *average = lerp(*average, *weight, step.averaging);
        }
    }

    fn muon(&mut self, kernel: Kernel, spec: &TensorSpec, mut gradient: Matrix) -> Matrix {
        for (gradient, momentum) in gradient.all_numbers_mut().iter_mut().zip(self.momentum.all_numbers_mut())
        {
            *momentum = flushed(lerp(*momentum, *gradient, 1.0 - MUON_MOMENTUM));
            *gradient = lerp(*gradient, *momentum, MUON_MOMENTUM);
        }

        let [rows, columns] = spec.sides();
        orthogonalised(kernel, gradient, muon_scale(rows.max(columns)) as f32)
    }

    fn adam(&mut self, mut gradient: Matrix, step: u64) -> Matrix {
        let [first, second] = ADAM_BETAS.map(|beta| (1.0 / (1.0 - libm::pow(beta, step as f64))) as f32);
        let moments = self.momentum.all_numbers_mut().iter_mut().zip(self.variance.all_numbers_mut());

        for (gradient, (momentum, variance)) in gradient.all_numbers_mut().iter_mut().zip(moments) {
            *momentum = flushed(lerp(*momentum, *gradient, 1.0 - ADAM_BETAS[0]));
            *variance = flushed(lerp(*variance, *gradient * *gradient, 1.0 - ADAM_BETAS[1]));
            *gradient = first * *momentum / ((second * *variance).sqrt() + ADAM_EPSILON as f32);
        }
        gradient
    }
}

fn lerp(from: f32, to: f32, share: f64) -> f32 {
    from + share as f32 * (to - from)
}

/// The moments of a feature that never occurs fade into subnormal numbers, which are slow.
fn flushed(value: f32) -> f32 {
    if value.abs() < 1e-30 { 0.0 } else { value }
}

/// Brings the singular values close to `scale`, by Newton-Schulz steps.
fn orthogonalised(kernel: Kernel, mut x: Matrix, scale: f32) -> Matrix {
    // The square matrices below are the smaller for a tall one.
    if x.rows() < x.width * LANES {
        return orthogonalised(kernel, x.transposed(), scale).transposed();
    }

    let [a, b, c] = NEWTON_SCHULZ.map(|term| term as f32);
    let side = x.width * LANES;
    let vectors = &x.vectors;
    let norm = with_simd!(kernel, |simd| dot(simd, vectors, vectors)).sqrt();
    multiply(&mut x, 1.0 / (norm + 1e-7));

    for step in 1..=NEWTON_SCHULZ_STEPS {
        let mut gram = Matrix::zeros(side, x.width);
        add_weight_gradient(kernel, &x, &x, &mut gram);

        // x (a + b gram + c gram²), with the scale in the last step.
        let factor = if step == NEWTON_SCHULZ_STEPS { scale } else { 1.0 };
        let mut polynomial = product(kernel, &gram, &gram);
        for (square, gram) in polynomial.all_numbers_mut().iter_mut().zip(gram.all_numbers()) {
            *square = factor * b * gram + factor * c * *square;
        }
        for index in 0..side {
            polynomial.numbers_mut(index)[index] += factor * a;
        }
        x = product(kernel, &x, &polynomial);
    }
    x
}

fn product(kernel: Kernel, left: &Matrix, right: &Matrix) -> Matrix {
    let mut output = Matrix::zeros(left.rows(), right.width);
    right.add_product(kernel, &mut Scratch::default(), &left.vectors, &mut output.vectors, Activation::None);
    output
}

pub fn multiply(matrix: &mut Matrix, factor: f32) {
    for number in matrix.all_numbers_mut() {
        *number *= factor;
    }
}
