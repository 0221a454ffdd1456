//! The gradient of the loss, by hand. `tests/loss.rs` defines the loss, and a test holds this to autograd on that.

use dotzero_network::loss_terms::{
    HUBER_WIDTH, MARGIN_WEIGHT, OPTION_MARGIN, PRIOR_LOGIT, VALUE_WEIGHT, WIN_LOGIT,
};
use tch::{Kind, Tensor};

use crate::TchResult;
use crate::forward::Outputs;
use crate::targets::Targets;

/// Of the sum over a batch's rows.
pub struct LossGradient {
    pub d_outputs: Outputs,
    /// `[2]`: the terms of [`dotzero_network::MeanLosses`], negated.
    pub log_likelihoods: Tensor,
}

impl LossGradient {
    pub fn new(outputs: &Outputs, targets: &Targets) -> TchResult<LossGradient> {
        let (options, of_policy) = of_options(&outputs.options, targets)?;
        let (margins, of_margin) = of_margins(&outputs.margins, targets)?;

        Ok(LossGradient {
            d_outputs: Outputs { options, margins },
            log_likelihoods: Tensor::f_stack(&[of_policy, of_margin], 0)?,
        })
    }
}

/// The gradient, and the log-likelihood of the policy target.
fn of_options(outputs: &Tensor, targets: &Targets) -> TchResult<(Tensor, Tensor)> {
    let outputs = outputs.f_unbind(1)?;
    let (_, positions, _) = targets.masks.size3()?;

    // One softmax over all of a position's options, and one over those that are no mistake.
    let grid = outputs[PRIOR_LOGIT].f_index_select(0, &targets.option_in_slot)?.f_view([positions, -1])?;
    let log_grids = grid.f_add(&targets.masks)?.f_log_softmax(2, Kind::Float)?;
    let mut log_priors = log_grids.f_view([2, -1])?.f_index_select(1, &targets.slot_of_option)?;
    let log_likelihood = log_priors.f_get(0)?.f_dot(&targets.policy)?;

    let priors = log_priors.f_exp_()?.f_mul_(&targets.softmax_weights)?.f_sum_dim_intlist(0, false, None)?;
    let chances_of_win = outputs[WIN_LOGIT].f_sigmoid()?;
    let huber = f64::from(HUBER_WIDTH);
    let misses = outputs[OPTION_MARGIN].f_sub(&targets.option_margins)?.f_clamp_(-huber, huber)?;

    let mut gradient = Tensor::f_stack(&[priors, chances_of_win, misses], 1)?;
    Ok((gradient.f_sub_(&targets.offsets)?.f_mul_(&targets.scales)?, log_likelihood))
}

/// The gradient, and the log-likelihood of the true margins.
fn of_margins(logits: &Tensor, targets: &Targets) -> TchResult<(Tensor, Tensor)> {
    let mut log_chances = logits.f_add(&targets.bin_mask)?.f_log_softmax(1, Kind::Float)?;
    let log_likelihood = log_chances.f_mul(&targets.true_bin)?.f_sum(None)?;
    let chances = log_chances.f_exp_()?;

    let value = chances.f_mul(&targets.bin_values)?.f_sum_dim_intlist(1, true, None)?;
    let d_value = value.f_sub(&targets.value)?.f_mul_scalar_(f64::from(2.0 * VALUE_WEIGHT))?;
    let slopes = targets.bin_values.f_sub(&value)?.f_mul_(&chances)?;

    let mut of_cross_entropy = chances.f_sub(&targets.true_bin)?.f_mul_scalar_(f64::from(MARGIN_WEIGHT))?;
    Ok((of_cross_entropy.f_addcmul_(&slopes, &d_value)?, log_likelihood))
}
