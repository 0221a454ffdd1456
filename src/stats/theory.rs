//! What theory says of the distributions that self-play draws from.

use dotzero_engine::self_play::TruncatedNormal;
use statrs::distribution::{Beta, ContinuousCDF, Normal};

/// The chance that one share of Dirichlet noise is at least `from` and below `to`.
pub fn dirichlet_chance(count: usize, alpha: f64, from: f64, to: f64) -> f64 {
    // One share follows a beta distribution, unless it is the only one, which is always 1.
    match Beta::new(alpha, alpha * (count - 1) as f64) {
        Ok(beta) => beta.cdf(to) - beta.cdf(from),
        Err(_) => f64::from((from..to).contains(&1.0)),
    }
}

/// The chance of a draw that is at least `from` and below `to`, which are whole numbers.
pub fn normal_chance(normal: TruncatedNormal, from: f64, to: f64) -> f64 {
    let end = normal.bins as f64;
    let below = |x: f64| Normal::standard().cdf((x.clamp(1.0, end) - normal.mean) / normal.deviation);
    (below(to) - below(from)) / (below(end) - below(1.0))
}
