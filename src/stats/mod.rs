//! Randomness and its measurement: samplers, summaries and histograms.

mod columns;
mod histogram;
mod samplers;
mod summary;

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use columns::{Column, Columns};
pub use histogram::Histogram;
pub use samplers::{CutNormal, MovesLeft, dirichlet_chance};
pub use summary::Summary;
