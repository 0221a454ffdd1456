//! The gradient of the loss, by hand. The tests of `dotzero-torch` define the loss, and hold this to autograd.

use std::array;

use dotzero_core::game::MARGIN_BINS;

use super::forward::Activations;
use super::matrix::Matrix;
use super::simd::F32x16;
use crate::PositionTarget;
use crate::loss_terms::{
    ANY_RIGHT_WEIGHT, HUBER_WIDTH, MARGIN_WEIGHT, MASKED, OPTION_MARGIN, OPTION_MARGINS_WEIGHT,
    OPTION_WINS_WEIGHT, POLICY_WEIGHT, PRIOR_LOGIT, VALUE_WEIGHT, WIN_LOGIT,
};

/// Of the sum over a batch's rows.
pub struct LossGradient {
    pub d_options: Matrix,
    pub d_margins: Matrix,
    /// The two cross-entropies that are reported.
    pub policy_loss: f32,
    pub margin_loss: f32,
}

impl LossGradient {
    pub fn new(
        Activations { option_outputs, margin_outputs, .. }: &Activations,
        targets: &[PositionTarget],
    ) -> LossGradient {
        let mut d_options = Matrix::zeros(option_outputs.rows(), option_outputs.width);
        let mut d_margins = Matrix::zeros(margin_outputs.rows(), margin_outputs.width);
        let mut policy_loss = 0.0;
        let mut margin_loss = 0.0;
        let mut first = 0;

        for (position, target) in targets.iter().enumerate() {
            let options = first..first + target.options.len();
            first = options.end;

            policy_loss +=
                of_options(target, &option_outputs.vectors[options.clone()], d_options.rows_mut(options));
            margin_loss +=
                of_margin(target, margin_outputs.numbers(position), d_margins.numbers_mut(position));
        }
        LossGradient { d_options, d_margins, policy_loss, margin_loss }
    }
}

/// Writes the gradients of one position's options, and returns the policy's cross-entropy.
fn of_options(target: &PositionTarget, outputs: &[F32x16], gradients: &mut [F32x16]) -> f32 {
    let options = target.options.iter().zip(outputs);
    let log_sum = log_sum_exp(outputs.iter().map(|output| output.0[PRIOR_LOGIT]));
    let log_sum_of_right = log_sum_exp(
        options.clone().filter(|(option, _)| !option.is_wrong()).map(|(_, output)| output.0[PRIOR_LOGIT]),
    );
    let policy_sum: f32 = target.options.iter().map(|option| option.policy).sum();
    let mut cross_entropy = 0.0;

    for ((option, F32x16(output)), F32x16(gradient)) in options.zip(gradients) {
        let logit = output[PRIOR_LOGIT];
        let prior = exp(logit - log_sum);
        let prior_among_right = if option.is_wrong() { 0.0 } else { exp(logit - log_sum_of_right) };

        cross_entropy -= option.policy * (logit - log_sum);
        gradient[PRIOR_LOGIT] = POLICY_WEIGHT * (prior * policy_sum - option.policy)
            + ANY_RIGHT_WEIGHT * (prior - prior_among_right);

        let exact = target.exact_target(option);
        let chance_of_win = 1.0 / (1.0 + exp(-output[WIN_LOGIT]));
        let miss = (output[OPTION_MARGIN] - exact.margin) / HUBER_WIDTH;

        gradient[WIN_LOGIT] = OPTION_WINS_WEIGHT * exact.weight * (chance_of_win - exact.wins);
        gradient[OPTION_MARGIN] = OPTION_MARGINS_WEIGHT * exact.weight * miss.clamp(-1.0, 1.0);
    }
    cross_entropy
}

/// Writes the gradients of one position's margin logits, and returns their cross-entropy.
fn of_margin(target: &PositionTarget, outputs: &[f32], gradients: &mut [f32]) -> f32 {
    let logits: [f32; MARGIN_BINS] =
        array::from_fn(|bin| outputs[bin] + if target.bin_values[bin].is_some() { 0.0 } else { MASKED });
    let log_sum = log_sum_exp(logits.into_iter());
    let chances = logits.map(|logit| exp(logit - log_sum));

    let bin_values = target.bin_values.map(|value| value.unwrap_or(0.0));
    let value: f32 = chances.iter().zip(bin_values).map(|(chance, value)| chance * value).sum();
    let d_value = VALUE_WEIGHT * 2.0 * (value - target.value);

    for (bin, chance) in chances.into_iter().enumerate() {
        let is_target = f32::from(bin == target.margin_bin);
        gradients[bin] = MARGIN_WEIGHT * (chance - is_target) + d_value * chance * (bin_values[bin] - value);
    }
    log_sum - logits[target.margin_bin]
}

fn log_sum_exp(logits: impl Iterator<Item = f32> + Clone) -> f32 {
    let largest = logits.clone().fold(f32::MIN, f32::max);
    largest + libm::logf(logits.map(|logit| exp(logit - largest)).sum())
}

/// What is too small to matter becomes 0, since it would slow the products down as subnormal numbers.
fn exp(x: f32) -> f32 {
    if x < -30.0 { 0.0 } else { libm::expf(x) }
}
