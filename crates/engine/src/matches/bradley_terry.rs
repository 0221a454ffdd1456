//! The Elo ratings that fit many matches best, all at once, with their intervals.
//!
//! This is the Bradley-Terry model, fitted by Newton's method. A run has thousands of models, but few that others play
//! against. Only those *opponents* need a matrix: every other player is eliminated from the equations beforehand.

use std::collections::BTreeMap;
use std::f64::consts::LN_10;

use nalgebra::{DMatrix, DVector};

use super::score::Z;

const ELO_A_LOGIT: f64 = 400.0 / LN_10;
/// Of a faint prior, which gives a rating even to a player whom no games connect with an anchor.
const PRIOR_PRECISION: f64 = 1e-6;
/// Holds an anchor at 0.
const ANCHOR_PRECISION: f64 = 1e12;

const MOST_STEPS: usize = 100;
/// In logits. Far from the best fit, a whole step would overshoot.
const LONGEST_STEP: f64 = 1.0;
const SHORTEST_STEP: f64 = 1e-6;

/// The games between two players. Neither may have all the points.
#[derive(Clone, Copy, Debug)]
pub struct Tally {
    pub player: usize,
    pub opponent: usize,
    pub games: f64,
    /// The player's.
    pub points: f64,
}

impl Tally {
    /// With this much of a drawn game added, so that even a clean sweep has a finite rating.
    pub fn with_draw(self, games: f64) -> Tally {
        Tally { games: self.games + games, points: self.points + games / 2.0, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rating {
    pub elo: f64,
    /// For 95 %, of the difference from its anchor.
    pub interval: [f64; 2],
}

/// Each player's rating, with the `anchors` at 0.
pub fn fit(players: usize, anchors: &[usize], tallies: &[Tally]) -> Vec<Rating> {
    let mut logits = vec![0.0; players];
    let mut variances = Vec::new();

    for _ in 0..MOST_STEPS {
        let step;
        (step, variances) = NewtonEquations::at(&logits, anchors, tallies).solve();

        let length = step.iter().fold(0.0, |longest, part: &f64| part.abs().max(longest));
        for (logit, part) in logits.iter_mut().zip(step) {
            *logit += part / (length / LONGEST_STEP).max(1.0);
        }
        if length < SHORTEST_STEP {
            break;
        }
    }

    let rating = |(player, (logit, variance)): (usize, (f64, f64))| {
        let (logit, deviation) =
            if anchors.contains(&player) { (0.0, 0.0) } else { (logit, variance.sqrt()) };
        Rating { elo: ELO_A_LOGIT * logit, interval: [-Z, Z].map(|z| ELO_A_LOGIT * (logit + z * deviation)) }
    };
    logits.into_iter().zip(variances).enumerate().map(rating).collect()
}

/// `H · step = gradient`, where `H` is the curvature of the negative log-likelihood.
struct NewtonEquations {
    /// By player, as are the next two.
    gradient: Vec<f64>,
    diagonal: Vec<f64>,
    /// The rest of `-H`, as an opponent's place in the matrix and an entry.
    couplings: Vec<Vec<(usize, f64)>>,
    /// Each opponent's place in the matrix.
    places: BTreeMap<usize, usize>,
}

impl NewtonEquations {
    fn at(logits: &[f64], anchors: &[usize], tallies: &[Tally]) -> NewtonEquations {
        let precision = |player| if anchors.contains(&player) { ANCHOR_PRECISION } else { PRIOR_PRECISION };
        let mut diagonal: Vec<f64> = (0..logits.len()).map(precision).collect();
        let mut gradient: Vec<f64> =
            diagonal.iter().zip(logits).map(|(precision, logit)| -precision * logit).collect();
        let mut couplings = vec![Vec::new(); logits.len()];
        let mut places = BTreeMap::new();

        for &Tally { player, opponent, games, points } in tallies {
            let expected = 1.0 / (1.0 + (logits[opponent] - logits[player]).exp());
            let surplus = points - games * expected;
            let curvature = games * expected * (1.0 - expected);

            gradient[player] += surplus;
            gradient[opponent] -= surplus;
            diagonal[player] += curvature;
            diagonal[opponent] += curvature;

            let next_place = places.len();
            couplings[player].push((*places.entry(opponent).or_insert(next_place), curvature));
        }
        NewtonEquations { gradient, diagonal, couplings, places }
    }

    /// The step, and the diagonal of `H`'s inverse, which has the ratings' variances.
    fn solve(&self) -> (Vec<f64>, Vec<f64>) {
        let (matrix, gradient) = self.for_opponents_alone();
        let covariance = matrix.clone().try_inverse().unwrap_or(matrix * f64::NAN);
        let opponents_step = &covariance * gradient;

        let of_player = |player: usize| {
            if let Some(&place) = self.places.get(&player) {
                return (opponents_step[place], covariance[(place, place)]);
            }

            let diagonal = self.diagonal[player];
            let mut step = self.gradient[player] / diagonal;
            let mut variance = 1.0 / diagonal;
            for &(place, coupling) in &self.couplings[player] {
                step += coupling / diagonal * opponents_step[place];
                for &(other_place, other) in &self.couplings[player] {
                    variance += coupling * other / diagonal.powi(2) * covariance[(place, other_place)];
                }
            }
            (step, variance)
        };
        (0..self.gradient.len()).map(of_player).unzip()
    }

    /// The Schur complement, and its side of the equations.
    fn for_opponents_alone(&self) -> (DMatrix<f64>, DVector<f64>) {
        let mut matrix = DMatrix::zeros(self.places.len(), self.places.len());
        let mut gradient = DVector::zeros(self.places.len());

        for (player, couplings) in self.couplings.iter().enumerate() {
            let diagonal = self.diagonal[player];

            if let Some(&own) = self.places.get(&player) {
                matrix[(own, own)] += diagonal;
                gradient[own] += self.gradient[player];
                for &(place, coupling) in couplings {
                    matrix[(own, place)] -= coupling;
                    matrix[(place, own)] -= coupling;
                }
                continue;
            }

            for &(place, coupling) in couplings {
                gradient[place] += coupling / diagonal * self.gradient[player];
                for &(other_place, other) in couplings {
                    matrix[(place, other_place)] -= coupling * other / diagonal;
                }
            }
        }
        (matrix, gradient)
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use rand::RngExt;

    use super::*;
    use crate::matches::elo;

    #[test]
    fn one_match_has_the_rating_and_the_interval_of_theory() {
        let ratings = fit(2, &[0], &[Tally { player: 1, opponent: 0, games: 400.0, points: 300.0 }]);
        let deviation = ELO_A_LOGIT / (400.0f64 * 0.75 * 0.25).sqrt();

        assert_eq!(ratings[0], Rating { elo: 0.0, interval: [0.0; 2] });
        assert!((ratings[1].elo - elo(0.75)).abs() < 0.01);
        assert!((ratings[1].interval[1] - elo(0.75) - Z * deviation).abs() < 0.01);
    }

    #[test]
    fn intervals_hold_the_true_strengths_as_often_as_they_should() {
        // A ladder from the anchor 0, and two players that only challenge.
        let strengths = [0.0, 300.0, 600.0, 900.0, 1000.0, 450.0];
        let pairs = [(1, 0), (2, 1), (3, 2), (4, 3), (4, 2), (5, 1), (5, 2)];
        let mut rng = Rng::seeded(1);
        let mut covered = [0; 6];

        for _ in 0..400 {
            let tallies = pairs.map(|(player, opponent)| {
                let chance = 1.0 / (1.0 + f64::exp((strengths[opponent] - strengths[player]) / ELO_A_LOGIT));
                let points = (0..200).filter(|_| rng.random_bool(chance)).count() as f64;
                Tally { player, opponent, games: 200.0, points }
            });

            for (player, Rating { interval: [low, high], .. }) in
                fit(6, &[0], &tallies).into_iter().enumerate()
            {
                covered[player] += usize::from((low..=high).contains(&strengths[player]));
            }
        }
        // Three standard errors.
        assert!(covered[1..].iter().all(|count| (367..=393).contains(count)), "{covered:?}");
    }

    #[test]
    fn a_long_chain_of_sweeps_converges_and_players_apart_from_it_are_unknown() {
        let sweep =
            |player| Tally { player, opponent: player - 1, games: 100.0, points: 100.0 }.with_draw(1.0);
        let tallies = [1, 2, 3, 4, 5, 7].map(sweep);
        let ratings = fit(8, &[0], &tallies);

        assert!((ratings[5].elo - 5.0 * elo(100.5 / 101.0)).abs() < 1.0, "{ratings:?}");
        assert!(ratings[7].interval[1] > 1e5);
    }
}
