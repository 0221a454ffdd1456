//! Muon for the hidden matrices and AdamW for the rest. It is ours because tch cannot save an optimiser's state.

use dotzero_network::FitSettings;
use tch::{Kind, Tensor};

use crate::TchResult;

const WARM_UP_STEPS: f64 = 30.0;
const MUON_MOMENTUM: f64 = 0.9;
const ADAM_BETAS: [f64; 2] = [0.9, 0.99];

/// What is the same for every tensor in a step.
#[derive(Clone, Copy)]
pub struct StepSettings {
    /// From 1.
    pub number: u64,
    pub rate: f64,
    pub decay: f64,
    /// What Muon multiplies its matrices in.
    pub kind: Kind,
    /// How far the average moves toward the new weights.
    pub averaging: f64,
}

impl StepSettings {
    pub fn new(number: u64, settings: &FitSettings, kind: Kind) -> StepSettings {
        let steps = number as f64;
        StepSettings {
            number,
            rate: settings.rate * (steps / WARM_UP_STEPS).min(1.0),
            decay: settings.decay,
            kind,
            // While the network is young, the average looks back over a tenth of its life.
            averaging: (10.0 / (steps + 9.0)).max(1.0 / f64::from(settings.average)),
        }
    }
}

/// A tensor of weights with all that fitting remembers about it.
pub struct Parameter {
    pub is_hidden: bool,
    pub weights: Tensor,
    /// Of recent weights. This is what is published: it does what a falling rate would, at any moment.
    pub average: Tensor,
    pub momentum: Tensor,
    /// The running mean of the squared gradient. Muon leaves it at zero.
    pub variance: Tensor,
}

impl Parameter {
    pub fn update(&mut self, gradient: &Tensor, step: StepSettings) -> TchResult<()> {
        let _no_grad = tch::no_grad_guard();
        let gradient = &gradient.f_view_as(&self.weights)?;
        let mut change =
            if self.is_hidden { self.muon(gradient, step.kind)? } else { self.adam(gradient, step.number)? };

        let _ = self
            .weights
            .f_mul_scalar_(1.0 - step.rate * step.decay)?
            .f_sub_(&change.f_mul_scalar_(step.rate)?)?;
        let _ = self.average.f_lerp_(&self.weights, step.averaging)?;
        Ok(())
    }

    fn muon(&mut self, gradient: &Tensor, kind: Kind) -> TchResult<Tensor> {
        let _ = self.momentum.f_lerp_(gradient, 1.0 - MUON_MOMENTUM)?;
        let nesterov = gradient.f_lerp(&self.momentum, MUON_MOMENTUM)?;

        // This gives the change the size that AdamW's would have, so one rate serves both.
        let larger_side = sides(gradient).into_iter().max().unwrap_or(1);
        orthogonalise(&nesterov.f_to_kind(kind)?)?
            .f_to_kind(Kind::Float)?
            .f_mul_scalar(0.2 * (larger_side as f64).sqrt())
    }

    fn adam(&mut self, gradient: &Tensor, step: u64) -> TchResult<Tensor> {
        let [first, second] = ADAM_BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        let _ = self.momentum.f_lerp_(gradient, 1.0 - ADAM_BETAS[0])?;
        let _ = self.variance.f_lerp_(&gradient.f_square()?, 1.0 - ADAM_BETAS[1])?;

        let deviation = self.variance.f_div_scalar(second)?.f_sqrt_()?.f_add_scalar_(1e-6)?;
        self.momentum.f_div(&deviation)?.f_div_scalar_(first)
    }
}

/// Brings the singular values of each matrix in a stack close to 1, by four Newton-Schulz steps.
pub fn orthogonalise(stack: &Tensor) -> TchResult<Tensor> {
    const POLYNOMIAL: [f64; 3] = [3.4445, -4.7750, 2.0315];
    let [rows, columns] = sides(stack);
    if rows > columns {
        return orthogonalise(&stack.f_mt()?)?.f_mt();
    }

    let [a, b, c] = POLYNOMIAL;
    let mut x = stack.f_reshape([-1, rows, columns])?;
    x = x.f_div(&x.f_norm_scalaropt_dim(2, [1, 2], true)?.f_add_scalar(1e-7)?)?;

    for _ in 0..4 {
        let gram = x.f_bmm(&x.f_mt()?)?;
        x = x.f_baddbmm(&gram.f_baddbmm(&gram, &gram, b, c)?, &x, a, 1.0)?;
    }
    x.f_reshape(stack.size())
}

fn sides(stack: &Tensor) -> [i64; 2] {
    stack.size().last_chunk().copied().unwrap_or([1, 1])
}
