//! The loss, a weighted sum of six terms, as plainly as it can be written.
//!
//! Fitting uses its gradient as worked out by hand, which is much faster. Tests hold that to autograd on this.

use dotzero_network::loss_terms::{
    ANY_RIGHT_WEIGHT, HUBER_WIDTH, MARGIN_WEIGHT, MASKED, OPTION_MARGIN, OPTION_MARGINS_WEIGHT,
    OPTION_WINS_WEIGHT, POLICY_WEIGHT, PRIOR_LOGIT, VALUE_WEIGHT, WIN_LOGIT,
};
use dotzero_network::{ExactTarget, MeanLosses, OptionTarget, PositionTarget};
use tch::{Reduction, Tensor};

const WEIGHTS: [f32; 6] =
    [POLICY_WEIGHT, MARGIN_WEIGHT, ANY_RIGHT_WEIGHT, VALUE_WEIGHT, OPTION_WINS_WEIGHT, OPTION_MARGINS_WEIGHT];

/// The mean loss of a batch, and the two terms that are reported.
///
/// `options` is `[options of all positions, outputs]`, and `margins` is `[positions, bins]`.
pub fn loss(options: &Tensor, margins: &Tensor, targets: &[PositionTarget]) -> (Tensor, MeanLosses) {
    let counts = Vec::from_iter(targets.iter().map(|target| target.options.len() as i64));
    let outputs = options.split_with_sizes(counts, 0).into_iter().zip(margins.unbind(0));

    let mut by_position = Vec::new();
    for ((options, margins), target) in outputs.zip(targets) {
        by_position.push(terms(&options, &margins, target));
    }

    let means = Tensor::stack(&by_position, 0).mean_dim(0, false, None);
    let reported = MeanLosses { policy: means.double_value(&[0]), margin: means.double_value(&[1]) };
    (means.dot(&Tensor::from_slice(&WEIGHTS)), reported)
}

/// Those of one position, in the order of [`WEIGHTS`].
fn terms(options: &Tensor, margin_logits: &Tensor, target: &PositionTarget) -> Tensor {
    let of_options = |number: &dyn Fn(&OptionTarget) -> f32| {
        Tensor::from_slice(&Vec::from_iter(target.options.iter().map(number)))
    };
    let exact = |number: fn(ExactTarget) -> f32| of_options(&|option| number(target.exact_target(option)));
    let output = |index: usize| options.select(1, index as i64);

    // -Σ π log p
    let log_priors = output(PRIOR_LOGIT).log_softmax(0, None);
    let policy = -log_priors.dot(&of_options(&|option| option.policy));

    // -log Σ p over the options that are no mistake. Playing needs only one of them.
    let mistakes = of_options(&|option| if option.is_wrong() { MASKED } else { 0.0 });
    let any_right = -(log_priors + mistakes).logsumexp(0, false);

    let impossible = Tensor::from_slice(&target.bin_values.map(|value| value.map_or(MASKED, |_| 0.0)));
    let log_chances = (margin_logits + impossible).log_softmax(0, None);
    let margin = -log_chances.get(target.margin_bin as i64);

    // (v - z)², where v is the value that follows from the margin's distribution.
    let bin_values = Tensor::from_slice(&target.bin_values.map(|value| value.unwrap_or(0.0)));
    let value = (log_chances.exp().dot(&bin_values) - f64::from(target.value)).square();

    // The auxiliary targets of exact rows: whether each option wins, and its margin under a Huber loss.
    let weight = exact(|exact| exact.weight);
    let wins = exact(|exact| exact.wins);
    let option_wins =
        output(WIN_LOGIT).binary_cross_entropy_with_logits(&wins, Some(&weight), None, Reduction::Sum);
    let margins = exact(|exact| exact.margin);
    let option_margins =
        output(OPTION_MARGIN).smooth_l1_loss(&margins, Reduction::None, HUBER_WIDTH.into()).dot(&weight);

    Tensor::stack(&[policy, margin, any_right, value, option_wins, option_margins], 0)
}
