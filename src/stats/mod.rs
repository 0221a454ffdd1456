//! Randomness and its measurement: samplers, summaries and histograms.

mod columns;
mod histogram;
mod sample;
mod theory;

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use columns::{Column, ColumnStatistics, Columns};
pub use histogram::{Bins, Histogram};
pub use sample::{SUM_OF_SHARES, SampleOptions, Sampler, sample};
