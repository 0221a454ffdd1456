//! Muon for the hidden matrices and AdamW for the rest. It is ours because tch cannot save an optimiser's state.

use dotzero_network::optimiser_terms::{
    ADAM_BETAS, ADAM_EPSILON, MUON_MOMENTUM, NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, StepSettings, muon_scale,
};
use tch::{Kind, Tensor};

use crate::TchResult;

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
    /// Muon multiplies its matrices in `kind`.
    pub fn update(&mut self, gradient: &Tensor, step: StepSettings, kind: Kind) -> TchResult<()> {
        let _no_grad = tch::no_grad_guard();
        let gradient = &gradient.f_view_as(&self.weights)?;
        let mut change =
            if self.is_hidden { self.muon(gradient, kind)? } else { self.adam(gradient, step.number)? };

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

        let larger_side = sides(gradient).into_iter().max().unwrap_or(1);
        orthogonalise(&nesterov.f_to_kind(kind)?)?
            .f_to_kind(Kind::Float)?
            .f_mul_scalar(muon_scale(larger_side as usize))
    }

    fn adam(&mut self, gradient: &Tensor, step: u64) -> TchResult<Tensor> {
        let [first, second] = ADAM_BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        let _ = self.momentum.f_lerp_(gradient, 1.0 - ADAM_BETAS[0])?;
        let _ = self.variance.f_lerp_(&gradient.f_square()?, 1.0 - ADAM_BETAS[1])?;

        let deviation = self.variance.f_div_scalar(second)?.f_sqrt_()?.f_add_scalar_(ADAM_EPSILON)?;
        self.momentum.f_div(&deviation)?.f_div_scalar_(first)
    }
}

/// Brings the singular values of each matrix in a stack close to 1, by Newton-Schulz steps.
pub fn orthogonalise(stack: &Tensor) -> TchResult<Tensor> {
    let [rows, columns] = sides(stack);
    if rows > columns {
        return orthogonalise(&stack.f_mt()?)?.f_mt();
    }

    let [a, b, c] = NEWTON_SCHULZ;
    let mut x = stack.f_reshape([-1, rows, columns])?;
    x = x.f_div(&x.f_norm_scalaropt_dim(2, [1, 2], true)?.f_add_scalar(1e-7)?)?;

    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = x.f_bmm(&x.f_mt()?)?;
        x = x.f_baddbmm(&gram.f_baddbmm(&gram, &gram, b, c)?, &x, a, 1.0)?;
    }
    x.f_reshape(stack.size())
}

fn sides(stack: &Tensor) -> [i64; 2] {
    stack.size().last_chunk().copied().unwrap_or([1, 1])
}
