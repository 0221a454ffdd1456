//! Muon for the hidden matrices and AdamW for the rest. It is ours because tch cannot save an optimiser's state.

use std::iter::repeat_n;

use dotzero_network::optimiser_terms::{
    ADAM_BETAS, ADAM_EPSILON, MUON_MOMENTUM, NEWTON_SCHULZ, NEWTON_SCHULZ_STEPS, StepSettings, muon_scale,
};
use dotzero_network::{GraphCheckpoint, TensorSpec, Weights};
use tch::{Device, Tensor};

use crate::TchResult;
use crate::flat_weights::{FlatWeights, matrix_count};

/// The weights, with all that fitting remembers about them.
pub struct Optimiser {
    pub latest: FlatWeights,
    /// Of recent weights. This is what is published: it does what a falling rate would, at any moment.
    pub average: FlatWeights,
    pub momentum: FlatWeights,
    /// The running mean of the squared gradient. Muon leaves it at zero.
    pub variance: FlatWeights,
    /// Of the step under way, before its rate.
    change: FlatWeights,
    /// `[matrices, 1, 1]`
    muon_scales: Tensor,
}

impl Optimiser {
    pub fn new(checkpoint: &GraphCheckpoint, device: Device) -> TchResult<Optimiser> {
        let specs = checkpoint.model.tensors();
        let load = |arrays| FlatWeights::from_arrays(&specs, arrays, device);

        Ok(Optimiser {
            latest: load(&checkpoint.latest)?,
            average: load(&checkpoint.model.weights)?,
            momentum: load(&checkpoint.momentum)?,
            variance: load(&checkpoint.variance)?,
            change: FlatWeights::zeros(&specs, device)?,
            muon_scales: Tensor::f_from_slice(&muon_scales(&specs))?
                .f_view([-1, 1, 1])?
                .f_to_device(device)?,
        })
    }

    pub fn step(&mut self, gradient: &FlatWeights, step: StepSettings) -> TchResult<()> {
        self.muon(&gradient.hidden)?;
        self.adam(&gradient.outer, step.number)?;

        let change = self.change.all.f_mul_scalar_(step.rate)?;
        let weights = self.latest.all.f_mul_scalar_(1.0 - step.rate * step.decay)?.f_sub_(&change)?;
        self.average.all.f_lerp_(&weights, step.averaging).map(drop)
    }

    fn muon(&mut self, gradient: &Tensor) -> TchResult<()> {
        let momentum = self.momentum.hidden.f_lerp_(gradient, 1.0 - MUON_MOMENTUM)?;
        let nesterov = gradient.f_lerp(&momentum, MUON_MOMENTUM)?;
        orthogonalise(&nesterov)?.f_mul_out(&self.change.hidden, &self.muon_scales).map(drop)
    }

    fn adam(&mut self, gradient: &Tensor, step: u64) -> TchResult<()> {
        let [first, second] = ADAM_BETAS.map(|beta| 1.0 - beta.powf(step as f64));
        let momentum = self.momentum.outer.f_lerp_(gradient, 1.0 - ADAM_BETAS[0])?;
        let variance = self.variance.outer.f_lerp_(&gradient.f_square()?, 1.0 - ADAM_BETAS[1])?;

        let deviation = variance.f_div_scalar(second)?.f_sqrt_()?.f_add_scalar_(ADAM_EPSILON)?;
        momentum.f_div_out(&self.change.outer, &deviation)?.f_div_scalar_(first).map(drop)
    }
}

fn muon_scales(specs: &Weights<TensorSpec>) -> Vec<f32> {
    let of_stack = |spec: &TensorSpec| {
        let [rows, columns] = spec.sides();
        repeat_n(muon_scale(rows.max(columns)) as f32, matrix_count(spec) as usize)
    };
    specs.iter().filter(|spec| spec.is_hidden).flat_map(of_stack).collect()
}

/// Brings the singular values of each wide matrix in a stack close to 1, by Newton-Schulz steps.
pub fn orthogonalise(stack: &Tensor) -> TchResult<Tensor> {
    let [a, b, c] = NEWTON_SCHULZ;
    let mut x = stack.f_div(&stack.f_norm_scalaropt_dim(2, [1, 2], true)?.f_add_scalar_(1e-7)?)?;

    for _ in 0..NEWTON_SCHULZ_STEPS {
        let gram = x.f_bmm(&x.f_mt()?)?;
        x = x.f_baddbmm(&gram.f_baddbmm(&gram, &gram, b, c)?, &x, a, 1.0)?;
    }
    Ok(x)
}
