//! A matrix of weights that is being fitted, with the copies of it that products read.

use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{F32x16, Kernel};
use super::tiles::Activation;

pub struct FittedMatrix {
    /// After a change, [`FittedMatrix::refresh`] brings the copies up to date.
    pub weights: Matrix,
    forward: Box<dyn Product>,
    pub transposed: Box<dyn Product>,
}

impl FittedMatrix {
    pub fn new(kernel: Kernel, weights: Matrix) -> FittedMatrix {
        let forward = right_factor(kernel, weights.clone());
        let transposed = right_factor(kernel, weights.transposed());
        FittedMatrix { weights, forward, transposed }
    }

    pub fn refresh(&mut self, kernel: Kernel) {
        *self = FittedMatrix::new(kernel, std::mem::take(&mut self.weights));
    }
}

impl Product for FittedMatrix {
    fn add_product(
        &self,
        kernel: Kernel,
        scratch: &mut Scratch,
        input: &[F32x16],
        output: &mut [F32x16],
        activation: Activation,
    ) {
        self.forward.add_product(kernel, scratch, input, output, activation);
    }
}

/// In the precision that `kernel` fits in.
pub fn right_factor(kernel: Kernel, matrix: Matrix) -> Box<dyn Product> {
    match kernel {
        #[cfg(target_arch = "x86_64")]
        Kernel::Avx512Bf16(_, bf16) => Box::new(super::bf16_product::PairedMatrix::new(bf16, &matrix)),
        _ => Box::new(matrix),
    }
}
