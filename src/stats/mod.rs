//! Randomness and its measurement: a seeded generator, training's samplers, summaries and histograms.

mod columns;
mod histogram;
mod rng;
mod samplers;
mod summary;

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use columns::{Column, Columns};
pub use histogram::Histogram;
pub use rng::Rng;
pub use samplers::{ALPHAS, CutNormal, MovesLeft, default_alpha, dirichlet, dirichlet_chance};
pub use summary::Summary;
