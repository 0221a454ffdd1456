//! Muon for the hidden matrices and AdamW for the rest. It is ours because tch cannot save an optimiser's state.

use tch::{TchError, Tensor};

const MUON_MOMENTUM: f64 = 0.95;
const ADAM_BETAS: [f64; 2] = [0.9, 0.99];

/// What is the same for every tensor in a step.
#[derive(Clone, Copy)]
pub struct Step {
    /// From 1.
    pub number: u64,
    pub rate: f64,
    pub decay: f64,
    /// How far the average moves toward the new weights.
    pub averaging: f64,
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
    pub fn update(&mut self, gradient: &Tensor, step: Step) -> Result<(), TchError> {
        let _no_grad = tch::no_grad_guard();
        let mut change =
            if self.is_hidden { self.muon(gradient)? } else { self.adam(gradient, step.number)? };
        let _ = self
            .weights
            .f_mul_scalar_(1.0 - step.rate * step.decay)?
            .f_sub_(&change.f_mul_scalar_(step.rate)?)?;
        self.average.f_lerp_(&self.weights, step.averaging).map(drop)
    }

    fn muon(&mut self, gradient: &Tensor) -> Result<Tensor, TchError> {
        let _ = self.momentum.f_lerp_(gradient, 1.0 - MUON_MOMENTUM)?;
        let nesterov = gradient.f_lerp(&self.momentum, MUON_MOMENTUM)?;
        // This gives the change the size that AdamW's would have, so one rate serves both.
        let larger_side = gradient.size().into_iter().max().unwrap_or(1);
        orthogonalise(&nesterov)?.f_mul_scalar(0.2 * (larger_side as f64).sqrt())
    }

    fn adam(&mut self, gradient: &Tensor, step: u64) -> Result<Tensor, TchError> {
        let [first, second] = ADAM_BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        let _ = self.momentum.f_lerp_(gradient, 1.0 - ADAM_BETAS[0])?;
        let _ = self.variance.f_lerp_(&gradient.f_square()?, 1.0 - ADAM_BETAS[1])?;
        let deviation = self.variance.f_div_scalar(second)?.f_sqrt_()?.f_add_scalar_(1e-6)?;
        self.momentum.f_div(&deviation)?.f_div_scalar_(first)
    }
}

/// Brings every singular value of a matrix close to 1, by five Newton-Schulz steps.
pub fn orthogonalise(matrix: &Tensor) -> Result<Tensor, TchError> {
    const POLYNOMIAL: [f64; 3] = [3.4445, -4.7750, 2.0315];
    if matrix.size()[0] > matrix.size()[1] {
        return orthogonalise(&matrix.f_tr()?)?.f_tr();
    }
    let [a, b, c] = POLYNOMIAL;
    let mut x = matrix.f_div(&matrix.f_norm()?.f_add_scalar(1e-7)?)?;
    for _ in 0..5 {
        let gram = x.f_mm(&x.f_tr()?)?;
        let factor = gram.f_mul_scalar(b)?.f_addmm_(&gram.f_mul_scalar(c)?, &gram)?;
        x = x.f_mul_scalar(a)?.f_addmm_(&factor, &x)?;
    }
    Ok(x)
}
