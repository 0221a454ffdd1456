//! Dirichlet noise in the root's priors, which makes self-play try lines that the network dismisses.

use rand::RngExt;
use rand_distr::{Distribution, Gamma, Open01};

use super::tree::{ROOT, Tree};
use crate::rng::Rng;

/// The concentrations that [`dirichlet`] is tested for.
pub const ALPHAS: std::ops::RangeInclusive<f32> = 1e-3..=1e3;

/// The concentration that suits this many lines: a few of them get most of the noise.
pub fn default_alpha(lines: usize) -> f32 {
    10.0 / lines as f32
}

/// `count` shares that sum to 1. The smaller `alpha`, the more a few of them take.
pub fn dirichlet(count: usize, alpha: f64, rng: &mut Rng) -> Vec<f64> {
    let Ok(gamma) = Gamma::new(alpha + 1.0, 1.0) else { return vec![1.0 / count as f64; count] };

    // Gamma(α) is Gamma(α + 1) · U^(1/α). At small α that underflows, so it is kept as a logarithm.
    let mut draw = || libm::log(gamma.sample(rng)) + libm::log(rng.sample(Open01)) / alpha;
    let mut shares: Vec<f64> = (0..count).map(|_| draw()).collect();

    let largest = shares.iter().copied().fold(f64::MIN, f64::max);
    for share in &mut shares {
        *share = libm::exp(*share - largest);
    }

    let sum: f64 = shares.iter().sum();
    for share in &mut shares {
        *share /= sum;
    }
    shares
}

impl Tree {
    /// Mixes a `share` of Dirichlet noise into the root's priors. Without `alpha`, [`default_alpha`] is used.
    pub fn add_noise(&mut self, share: f32, alpha: Option<f32>, rng: &mut Rng) {
        let edges = self.edges_of_mut(ROOT);
        let alpha = alpha.unwrap_or(default_alpha(edges.len()));
        let noise = dirichlet(edges.len(), alpha.into(), rng);

        for (edge, noise) in edges.iter_mut().zip(noise) {
            edge.prior = (1.0 - share) * edge.prior + share * noise as f32;
        }
        self.put_best_untried_first(ROOT);
    }
}
