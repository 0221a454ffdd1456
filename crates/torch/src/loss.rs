//! The loss: how far the network's outputs are from their targets. It is a weighted sum of six terms.

use tch::{Kind, Reduction, Tensor};

use crate::TchResult;
use crate::forward::Outputs;
use crate::targets::{MASKED, OptionTargets, PositionTargets, Targets};

const POLICY_WEIGHT: f64 = 1.0;
const ANY_RIGHT_WEIGHT: f64 = 2.0;
const MARGIN_WEIGHT: f64 = 0.6;
const VALUE_WEIGHT: f64 = 1.0;
const OPTION_WINS_WEIGHT: f64 = 6.0;
const OPTION_MARGINS_WEIGHT: f64 = 4.0;

// The columns of the options' outputs.
const PRIOR_LOGIT: i64 = 0;
const WIN_LOGIT: i64 = 1;
const OPTION_MARGIN: i64 = 2;

/// The two losses that are reported: cross-entropies in nats, as means over rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct MeanLosses {
    pub policy: f64,
    pub margin: f64,
}

/// The loss of a batch, as a sum over its rows.
pub struct BatchLoss {
    /// What fitting minimises.
    pub total: Tensor,
    /// `[2]`: the terms of [`MeanLosses`].
    pub reported: Tensor,
}

pub fn loss(outputs: &Outputs, targets: &Targets) -> TchResult<BatchLoss> {
    let Targets { options, positions, .. } = targets;
    let without_padding = |output: &Tensor, rows| output.f_narrow(0, 0, rows)?.f_to_kind(Kind::Float);
    let option_outputs = without_padding(&outputs.options, options.policy.size1()?)?;
    let margin_logits = without_padding(&outputs.margins, positions.value.size()[0])?;

    let log_priors =
        by_position(&option_outputs.f_select(1, PRIOR_LOGIT)?, targets)?.f_log_softmax(1, Kind::Float)?;
    let policy = policy_cross_entropy(&log_priors, options)?;
    let any_right = any_right_option(&log_priors, targets)?;

    let option_wins = option_wins(&option_outputs.f_select(1, WIN_LOGIT)?, options)?;
    let option_margins = option_margins(&option_outputs.f_select(1, OPTION_MARGIN)?, options)?;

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
        total = total.f_add(&term.f_mul_scalar(weight)?)?;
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
    margins.f_smooth_l1_loss(&options.margin, Reduction::None, 0.5)?.f_dot(&options.weight)
}

fn margin_cross_entropy(log_chances: &Tensor, positions: &PositionTargets) -> TchResult<Tensor> {
    log_chances.f_gather(1, &positions.margin_bin, false)?.f_sum(Kind::Float)?.f_neg()
}

/// `(v - z)²`, where `v` is the value that follows from the margin's distribution.
fn value_squared_error(log_chances: &Tensor, positions: &PositionTargets) -> TchResult<Tensor> {
    let value = log_chances.f_exp()?.f_mul(&positions.bin_values)?.f_sum_dim_intlist(1, true, Kind::Float)?;
    value.f_mse_loss(&positions.value, Reduction::Sum)
}
