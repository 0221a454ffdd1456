//! The optimisers. They are ours because tch cannot save the state of its own.

use dotzero_network::Optimiser;
use dotzero_network::optimiser_terms::{ADAM_BETAS, ADAM_EPSILON, MUON_MOMENTUM, StepSettings, muon_scale};
use tch::Tensor;

use crate::TchResult;
use crate::optimiser::orthogonalise;

const SGD_MOMENTUM: f64 = 0.9;
/// A matrix with a shorter side than this is an input or an output, which Muon leaves to AdamW.
const SHORTEST_HIDDEN_SIDE: i64 = 8;

/// What is kept for one tensor from step to step.
pub struct Moments {
    pub momentum: Tensor,
    pub variance: Tensor,
}

impl Moments {
    /// Moves `weight` against its gradient.
    pub fn step(&mut self, weight: &mut Tensor, optimiser: Optimiser, step: StepSettings) -> TchResult<()> {
        let gradient = weight.grad();
        let is_hidden =
            weight.dim() >= 2 && weight.size()[..2].iter().all(|&side| side >= SHORTEST_HIDDEN_SIDE);

        let change = match optimiser {
            // The weight decay is the gradient of the paper's L2 term.
            Optimiser::Sgd => self.sgd(&(gradient + &*weight * step.decay)),
            Optimiser::Muon if is_hidden => self.muon(&gradient)? + &*weight * step.decay,
            Optimiser::Muon | Optimiser::Adamw => self.adam(&gradient, step.number) + &*weight * step.decay,
        };
        *weight -= change * step.rate;
        weight.zero_grad();
        Ok(())
    }

    fn sgd(&mut self, gradient: &Tensor) -> Tensor {
        self.momentum = &self.momentum * SGD_MOMENTUM + gradient;
        self.momentum.shallow_clone()
    }

    fn adam(&mut self, gradient: &Tensor, step: u64) -> Tensor {
        let [first, second] = ADAM_BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        self.momentum = self.momentum.lerp(gradient, 1.0 - ADAM_BETAS[0]);
        self.variance = self.variance.lerp(&gradient.square(), 1.0 - ADAM_BETAS[1]);
        &self.momentum / first / ((&self.variance / second).sqrt() + ADAM_EPSILON)
    }

    fn muon(&mut self, gradient: &Tensor) -> TchResult<Tensor> {
        self.momentum = self.momentum.lerp(gradient, 1.0 - MUON_MOMENTUM);
        let matrix = gradient.lerp(&self.momentum, MUON_MOMENTUM).flatten(1, -1);

        let (rows, columns) = matrix.size2()?;
        Ok(orthogonalise(&matrix.unsqueeze(0))?.reshape_as(gradient) * muon_scale(rows.max(columns) as usize))
    }
}
