//! Randomness and its measurement: a seeded generator, training's samplers, summaries and histograms.

mod rng;
mod samplers;
mod summary;

pub use rng::Rng;
pub use samplers::{ALPHAS, CutNormal, MovesLeft, dirichlet};
pub use summary::Summary;
