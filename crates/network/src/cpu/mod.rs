//! Our own kernels for a CPU: inference and fitting, in int8 or f32.
//!
//! Start reading at `forward`. Its operations are in `scatter_add`, `rms_norm`, `gate` and the two kinds of product.
//! They are written once, over the vectors of `simd`.

mod backward;
mod fitted_matrix;
mod float_product;
mod forward;
mod gate;
mod int8_file;
mod int8_gradient;
mod int8_product;
mod learner;
mod loss_gradient;
mod matrix;
mod network;
mod optimiser;
mod peak;
mod quantisation_error;
mod rms_norm;
mod scatter_add;
mod simd;
mod tiles;
#[cfg(target_arch = "wasm32")]
mod wide_product;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use anyhow::Result;
use dotzero_core::game::MARGIN_BINS;

use self::forward::{Activations, forward};
pub(crate) use self::int8_file::from_int8_file;
pub use self::int8_file::to_int8_file;
pub use self::learner::CpuLearner;
use self::matrix::Matrix;
use self::network::Layers;
pub use self::peak::{matrix_products, multiply_in_registers};
pub use self::quantisation_error::QuantisationError;
pub use self::simd::Kernel;
use crate::encoding::{Batch, Encoding};
use crate::{ForwardPass, GraphModel, Logits};

/// A larger batch gains nothing, and no longer fits the processor's cache.
const BEST_BATCH_BOXES: usize = 256;

/// A model that is ready for the kernels. Clones share its weights.
#[derive(Clone)]
pub struct CpuNetwork {
    kernel: Kernel,
    encoding: Encoding,
    weights: Arc<InPrecision>,
}

enum InPrecision {
    F32(Layers<Matrix>),
    Int8(Layers<Int8Matrix>),
}

#[cfg(not(target_arch = "wasm32"))]
type Int8Matrix = int8_product::QuantisedMatrix;
#[cfg(target_arch = "wasm32")]
type Int8Matrix = wide_product::WideMatrix;

impl CpuNetwork {
    pub fn in_f32(model: &GraphModel, kernel: Kernel) -> CpuNetwork {
        let weights = Arc::new(InPrecision::F32(Layers::in_f32(model)));
        CpuNetwork { kernel, encoding: model.encoding(), weights }
    }

    pub fn in_int8(model: &GraphModel, kernel: Kernel) -> CpuNetwork {
        let weights = Arc::new(InPrecision::Int8(Layers::in_int8(model, kernel)));
        CpuNetwork { kernel, encoding: model.encoding(), weights }
    }

    /// For one thread.
    pub fn forward_pass(&self) -> Box<dyn ForwardPass> {
        Box::new(CpuForwardPass { network: self.clone(), activations: Activations::default() })
    }
}

struct CpuForwardPass {
    network: CpuNetwork,
    activations: Activations,
}

impl ForwardPass for CpuForwardPass {
    fn encoding(&self) -> Encoding {
        self.network.encoding
    }

    fn best_batch_boxes(&self) -> usize {
        BEST_BATCH_BOXES
    }

    fn run(&mut self, batch: &Batch) -> Result<Logits> {
        let CpuForwardPass { network, activations } = self;

        match &*network.weights {
            InPrecision::F32(weights) => forward(network.kernel, weights, &batch.graph, activations, None),
            InPrecision::Int8(weights) => forward(network.kernel, weights, &batch.graph, activations, None),
        }
        Ok(Logits {
            options: activations.option_outputs.to_numbers(1),
            margins: activations.margin_outputs.to_numbers(MARGIN_BINS),
        })
    }
}
