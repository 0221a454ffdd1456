//! The loss: how far the network's outputs are from their targets. It is a weighted sum of six terms.

use dotzero_network::loss_terms::{
    ANY_RIGHT_WEIGHT, HUBER_WIDTH, MARGIN_WEIGHT, MASKED, OPTION_MARGIN, OPTION_MARGINS_WEIGHT,
    OPTION_WINS_WEIGHT, POLICY_WEIGHT, PRIOR_LOGIT, VALUE_WEIGHT, WIN_LOGIT,
};
use tch::{Kind, Reduction, Tensor};

use crate::TchResult;
use crate::forward::Outputs;
use crate::targets::{OptionTargets, PositionTargets, Targets};

/// The loss of a batch, as a sum over its rows.
pub struct BatchLoss {
    /// What fitting minimises.
    pub total: Tensor,
    /// `[2]`: the terms of [`dotzero_network::MeanLosses`].
    pub reported: Tensor,
}

pub fn loss(outputs: &Outputs, targets: &Targets) -> TchResult<BatchLoss> {
    let Targets { options, positions, .. } = targets;
    let without_padding = |output: &Tensor, rows| output.f_narrow(0, 0, rows)?.f_to_kind(Kind::Float);
    let option_outputs = without_padding(&outputs.options, options.policy.size1()?)?;
    let column = |index: usize| option_outputs.f_select(1, index as i64);
    let margin_logits = without_padding(&outputs.margins, positions.value.size()[0])?;

    let log_priors = by_position(&column(PRIOR_LOGIT)?, targets)?.f_log_softmax(1, Kind::Float)?;
    let policy = policy_cross_entropy(&log_priors, options)?;
    let any_right = any_right_option(&log_priors, targets)?;

    let option_wins = option_wins(&column(WIN_LOGIT)?, options)?;
    let option_margins = option_margins(&column(OPTION_MARGIN)?, options)?;

    let log_chances = margin_logits.f_add(&positions.bin_mask)?.f_log_softmax(1, Kind::Float)?;
    let margin = margin_cross_entropy(&log_chances, positions)?;
    let value = value_squared_error(&log_chances, positions)?;

    let mut total = Tensor::f_zeros([0; 0], (Kind::Float, policy.device()))?;
    for (term, weight) in [
        (&policy, POLICY_WEIGHT),
        (&any_right, ANY_RIGHT_WEIGHT),
        (&margin, MARGIN_WEIGHT),
        (&value, VALUE_WEIGHT),
        (&option_wins, OPTION_WINS_WEIGHT),
        (&option_margins, OPTION_MARGINS_WEIGHT),
    ] {
        total = total.f_add(&term.f_mul_scalar(f64::from(weight))?)?;
    }
    Ok(BatchLoss { total, reported: Tensor::f_stack(&[&policy, &margin], 0)?.f_detach()? })
}

/// From `[options]` to `[positions, most_options]`, with the spare places masked.
fn by_position(numbers: &Tensor, targets: &Targets) -> TchResult<Tensor> {
    let places = targets.positions.value.size()[0] * targets.most_options;
    let masked = Tensor::f_full([places], f64::from(MASKED), (Kind::Float, numbers.device()))?;
    masked.f_scatter(0, &targets.options.slot, numbers)?.f_view([-1, targets.most_options])
}

/// `-Σ π log p`
fn policy_cross_entropy(log_priors: &Tensor, options: &OptionTargets) -> TchResult<Tensor> {
    log_priors.f_view([-1])?.f_gather(0, &options.slot, false)?.f_dot(&options.policy)?.f_neg()
}

/// `-log Σ p` over the options that are no mistake. Playing needs only one of them.
fn any_right_option(log_priors: &Tensor, targets: &Targets) -> TchResult<Tensor> {
    let mask = by_position(&targets.options.mistake_mask, targets)?;
    log_priors.f_add(&mask)?.f_logsumexp(1, false)?.f_sum(Kind::Float)?.f_neg()
}

/// An auxiliary target of exact rows: whether each option wins.
fn option_wins(logits: &Tensor, options: &OptionTargets) -> TchResult<Tensor> {
    logits.f_binary_cross_entropy_with_logits(&options.wins, Some(&options.weight), None, Reduction::Sum)
}

/// Another: each option's margin, under a Huber loss.
fn option_margins(margins: &Tensor, options: &OptionTargets) -> TchResult<Tensor> {
    margins.f_smooth_l1_loss(&options.margin, Reduction::None, HUBER_WIDTH.into())?.f_dot(&options.weight)
}

fn margin_cross_entropy(log_chances: &Tensor, positions: &PositionTargets) -> TchResult<Tensor> {
    log_chances.f_gather(1, &positions.margin_bin, false)?.f_sum(Kind::Float)?.f_neg()
}

/// `(v - z)²`, where `v` is the value that follows from the margin's distribution.
fn value_squared_error(log_chances: &Tensor, positions: &PositionTargets) -> TchResult<Tensor> {
    let value = log_chances.f_exp()?.f_mul(&positions.bin_values)?.f_sum_dim_intlist(1, true, Kind::Float)?;
    value.f_mse_loss(&positions.value, Reduction::Sum)
}
