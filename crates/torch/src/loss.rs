//! The loss: how far the network's outputs are from their targets.

use tch::{Kind, Reduction, Tensor};

use crate::TchResult;
use crate::forward::Outputs;
use crate::targets::{MASKED, Targets};

/// The two losses that are reported: cross-entropies in nats, as means over rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Losses {
    pub policy: f64,
    pub margin: f64,
}

/// Both are sums over a batch's rows.
pub struct Loss {
    /// What fitting minimises.
    pub total: Tensor,
    /// `[2]`: as in [`Losses`].
    pub reported: Tensor,
}

pub fn loss(outputs: &Outputs, targets: &Targets) -> TchResult<Loss> {
    let Targets { options, positions, most_options } = targets;
    let device = options.prior.device();
    let rows = positions.value.size()[0];

    let without_padding = |output: &Tensor, rows| output.f_narrow(0, 0, rows)?.f_to_kind(Kind::Float);
    let option_outputs = without_padding(&outputs.options, options.prior.size1()?)?;
    let margin_logits = without_padding(&outputs.margins, rows)?;

    // The policy's cross-entropy.
    let masked = Tensor::f_full([rows * most_options], f64::from(MASKED), (Kind::Float, device))?;
    let by_position =
        |numbers: &Tensor| masked.f_scatter(0, &options.slot, numbers)?.f_view([-1, *most_options]);
    let log_priors = by_position(&option_outputs.f_select(1, 0)?)?.f_log_softmax(1, Kind::Float)?;
    let policy =
        log_priors.f_view([-1])?.f_gather(0, &options.slot, false)?.f_dot(&options.prior)?.f_neg()?;

    // Playing needs only one good option, so this part is content with any of them.
    let log_right = log_priors.f_add(&by_position(&options.mistake_mask)?)?.f_logsumexp(1, false)?;
    let mistakes = log_right.f_sum(Kind::Float)?.f_neg()?;

    // The auxiliary targets of exact rows: whether each option wins, and its margin.
    let win_logits = option_outputs.f_select(1, 1)?;
    let option_wins = win_logits.f_binary_cross_entropy_with_logits(
        &options.wins,
        Some(&options.weight),
        None,
        Reduction::Sum,
    )?;
    let misses = option_outputs.f_select(1, 2)?.f_smooth_l1_loss(&options.margin, Reduction::None, 0.5)?;
    let option_margins = misses.f_dot(&options.weight)?;

    // The margin's cross-entropy, and the squared error of the value that follows from it.
    let log_chances = margin_logits.f_add(&positions.bin_mask)?.f_log_softmax(1, Kind::Float)?;
    let margin = log_chances.f_gather(1, &positions.margin_bin, false)?.f_sum(Kind::Float)?.f_neg()?;
    let expected =
        log_chances.f_exp()?.f_mul(&positions.bin_values)?.f_sum_dim_intlist(1, true, Kind::Float)?;
    let value = expected.f_mse_loss(&positions.value, Reduction::Sum)?;

    let mut total = Tensor::f_zeros([0; 0], (Kind::Float, device))?;
    for (part, weight) in [
        (&policy, 1.0),
        (&mistakes, 2.0),
        (&margin, 0.6),
        (&value, 1.0),
        (&option_wins, 6.0),
        (&option_margins, 4.0),
    ] {
        total = total.f_add(&part.f_mul_scalar(weight)?)?;
    }
    Ok(Loss { total, reported: Tensor::f_stack(&[&policy, &margin], 0)?.f_detach()? })
}
