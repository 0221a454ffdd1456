//! The exponentials of a softmax, which a search needs for every line of every leaf.

use std::f32::consts::LOG2_E;

/// No weight is less than the exponential of this, since the best of all lines may be no candidate.
const LOWEST: f32 = -80.0;
/// At this size, the last bit of an f32 stands for 1. Adding it rounds a number, and leaves that in the lowest bits.
const ROUNDER: f32 = 12_582_912.0;
/// The first part has few bits, so its multiples are exact.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];

/// Turns logits into weights, of which the largest is 1. That is a softmax without its division.
///
/// Unlike a library's exponential, this vectorises, and still gives the same bits on every machine.
pub fn exponentiate(logits: &mut [f32]) {
    let largest =
        logits.iter().fold(f32::MIN, |largest, &logit| if logit > largest { logit } else { largest });

    for logit in logits {
        let below = *logit - largest;
        *logit = exp(if below > LOWEST { below } else { LOWEST });
    }
}

/// As `2ⁿ exp(rest)`, where the rest is so small that Taylor's series ends soon.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let rounded = x * LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let rest = x - n * LN_2[0] - n * LN_2[1];

    let terms = [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0];
    let series = terms.into_iter().fold(1.0 / 720.0, |sum: f32, term| sum * rest + term);
    f32::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_are_the_librarys_exponentials_and_never_zero() {
        let logits = Vec::from_iter((0..9000).map(|step| step as f32 * -0.01).chain([f32::MIN, f32::NAN]));
        let mut weights = logits.clone();
        exponentiate(&mut weights);

        assert_eq!(weights[0], 1.0);
        for (logit, weight) in logits.into_iter().zip(weights) {
            assert!((weight / logit.max(LOWEST).exp() - 1.0).abs() < 5e-7, "{logit} {weight}");
        }
    }
}
