//! A matrix of weights that is being fitted, with the copies of it that products read.

use super::int8_product::{ByteRange, QuantisedMatrix};
use super::matrix::Matrix;
use super::network::{Product, Scratch};
use super::simd::{F32x16, Kernel};
use super::tiles::Activation;

pub struct FittedMatrix {
    /// After a change, [`FittedMatrix::refresh`] brings the copies up to date.
    pub weights: Matrix,
    /// That of its input, if its products are in int8.
    pub input_range: Option<ByteRange>,
    forward: Box<dyn Product>,
    pub transposed: Box<dyn Product>,
}

impl FittedMatrix {
    pub fn new(kernel: Kernel, weights: Matrix, input_range: Option<ByteRange>) -> FittedMatrix {
        let transposed = weights.transposed();

        let [forward, transposed]: [Box<dyn Product>; 2] = match input_range {
            Some(range) => [
                Box::new(QuantisedMatrix::new(kernel, &weights, range)),
                Box::new(QuantisedMatrix::new(kernel, &transposed, ByteRange::SIGNED)),
            ],
            None => [Box::new(weights.clone()), Box::new(transposed)],
        };
        FittedMatrix { weights, input_range, forward, transposed }
    }

    pub fn refresh(&mut self, kernel: Kernel) {
        *self = FittedMatrix::new(kernel, std::mem::take(&mut self.weights), self.input_range);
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
