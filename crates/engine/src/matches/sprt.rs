//! The sequential probability ratio test, by which a match ends as soon as it has told two Elo differences apart.
//!
//! Its trials are pairs of games with one opening, which give 0, ½, 1, 1½ or 2 points. The chances of those are not
//! known, so each hypothesis gets the likeliest ones that have its mean. That is the generalised test.

use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};
use dotzero_core::game::Outcome;
use dotzero_core::words::{joined, number, quoted};
use serde::{Deserialize, Deserializer, Serialize};

use crate::typed;

const USUAL_ERROR: f64 = 0.05;
/// Stands in for a count of none, so that any mean can be reached.
const RARE: f64 = 1e-3;
const BISECTIONS: usize = 60;

/// The hypotheses H0 and H1, that the first player is stronger by `elo0` or by `elo1`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Hypotheses {
    pub elo0: f64,
    pub elo1: f64,
    /// The chance of accepting H1 where H0 holds.
    pub alpha: f64,
    /// And the reverse.
    pub beta: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Hypothesis {
    H0,
    H1,
}

#[derive(Clone, Debug, Serialize)]
pub struct Sprt {
    #[serde(flatten)]
    pub hypotheses: Hypotheses,
    /// By the first player's half points.
    pub pairs: [u32; 5],
    /// The logarithm of the ratio of H1's likelihood to H0's.
    pub llr: f64,
    /// At which H0 is accepted, and H1.
    pub bounds: [f64; 2],
    pub accepted: Option<Hypothesis>,
    #[serde(skip)]
    first_of_pair: Option<Outcome>,
}

impl FromStr for Hypotheses {
    type Err = Error;

    fn from_str(typed: &str) -> Result<Hypotheses> {
        let elo = |typed| number("an Elo difference", typed, -1000.0..=1000.0);
        let chance = |typed| number("the chance of an error", typed, 1e-6..=0.4);

        let (elo0, elo1, alpha, beta) = match Vec::from_iter(typed.split(',').map(str::trim))[..] {
            [elo0, elo1] => (elo(elo0)?, elo(elo1)?, USUAL_ERROR, USUAL_ERROR),
            [elo0, elo1, alpha, beta] => (elo(elo0)?, elo(elo1)?, chance(alpha)?, chance(beta)?),
            _ => bail!("{} is not two or four numbers; write it like 0,10 or 0,10,0.05,0.1", quoted(typed)),
        };
        ensure!(elo0 < elo1, "the first Elo difference must be below the second");
        Ok(Hypotheses { elo0, elo1, alpha, beta })
    }
}

impl<'de> Deserialize<'de> for Hypotheses {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Hypotheses, D::Error> {
        typed::parse(source, |numbers| joined(numbers, ","), str::parse)
    }
}

impl Sprt {
    pub fn new(hypotheses: Hypotheses) -> Sprt {
        let Hypotheses { alpha, beta, .. } = hypotheses;
        let bounds = [(beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln()];
        Sprt { hypotheses, pairs: [0; 5], llr: 0.0, bounds, accepted: None, first_of_pair: None }
    }

    /// Takes the games in their order, each by its outcome for the first player.
    pub fn add(&mut self, outcome: Outcome) {
        let Some(first) = self.first_of_pair.take() else {
            self.first_of_pair = Some(outcome);
            return;
        };
        self.pairs[first as usize + outcome as usize] += 1;

        self.llr = self.log_likelihood(self.hypotheses.elo1) - self.log_likelihood(self.hypotheses.elo0);
        if self.llr <= self.bounds[0] {
            self.accepted = Some(Hypothesis::H0);
        } else if self.llr >= self.bounds[1] {
            self.accepted = Some(Hypothesis::H1);
        }
    }

    /// Relative to the pairs' own frequencies. The likeliest chances with a given mean are those frequencies, each
    /// over `1 + tilt × deviation`, for the tilt at which the deviations from that mean cancel.
    fn log_likelihood(&self, elo: f64) -> f64 {
        let mean = 1.0 / (1.0 + 10f64.powf(-elo / 400.0));
        let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
            let counts = self.pairs.iter().map(|&count| f64::from(count).max(RARE));
            counts.zip([0.0, 0.25, 0.5, 0.75, 1.0]).map(|(count, share)| count * term(share - mean)).sum()
        };

        let mut low = -1.0 / (1.0 - mean);
        let mut high = 1.0 / mean;
        for _ in 0..BISECTIONS {
            let tilt = low.midpoint(high);
            if sum(&|deviation| deviation / (1.0 + tilt * deviation)) > 0.0 {
                low = tilt;
            } else {
                high = tilt;
            }
        }
        -sum(&|deviation| (low.midpoint(high) * deviation).ln_1p())
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use rand::RngExt;

    use super::*;

    /// Of 400 tests, where the opening decides `one_sided` of the pairs, and the share of the points is `share`.
    fn times_h1_is_accepted(share: f64, one_sided: f64) -> usize {
        let mut rng = Rng::seeded(1);
        let in_other_pairs = (share - one_sided / 2.0) / (1.0 - one_sided);

        let accepts_h1 = |_: &usize| {
            let mut test = Sprt::new("0,50".parse().unwrap());
            while test.accepted.is_none() {
                let is_one_sided = rng.random_bool(one_sided);
                for is_favoured in [true, false] {
                    let wins = if is_one_sided { is_favoured } else { rng.random_bool(in_other_pairs) };
                    test.add(if wins { Outcome::Win } else { Outcome::Loss });
                }
            }
            test.accepted == Some(Hypothesis::H1)
        };
        (0..400).filter(accepts_h1).count()
    }

    #[test]
    fn it_errs_about_once_in_twenty_however_much_the_opening_decides() {
        // 57.15 % is 50 Elo.
        for one_sided in [0.0, 0.7] {
            let errors =
                [times_h1_is_accepted(0.5, one_sided), 400 - times_h1_is_accepted(0.5715, one_sided)];
            assert!(errors.iter().all(|errors| (6..=33).contains(errors)), "{errors:?}");
        }
    }

    #[test]
    fn without_draws_or_split_pairs_it_is_walds_test_of_a_coin() {
        let mut test = Sprt::new("0,20".parse().unwrap());
        for outcome in [[Outcome::Win; 120].as_slice(), &[Outcome::Loss; 80]].concat() {
            test.add(outcome);
        }

        let heads = 1.0 / (1.0 + 10f64.powf(-0.05));
        let walds = 60.0 * (heads / 0.5).ln() + 40.0 * ((1.0 - heads) / 0.5).ln();
        assert!((test.llr - walds).abs() < 1e-3, "{} {walds}", test.llr);
    }
}
