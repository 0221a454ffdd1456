//! For tests of what is random: a generator that favours edge values, and checks against theory.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::Column;

/// A whole number from `range`, or with probability `bias` one of the `favourites`. It shrinks toward the range.
pub fn biased(
    range: RangeInclusive<i64>,
    favourites: &[i64],
    bias: f64,
) -> impl Strategy<Value = i64> + use<> {
    let favourite = proptest::sample::select(favourites.to_vec());
    let takes_favourite = proptest::bool::weighted(bias);

    (takes_favourite, favourite, range)
        .prop_map(|(takes_favourite, favourite, any)| if takes_favourite { favourite } else { any })
}

/// The seed of the random tests. Set `DOTZERO_TEST_SEED` to try others.
pub fn seed() -> u64 {
    std::env::var("DOTZERO_TEST_SEED").map_or(1, |seed| seed.parse().unwrap())
}

pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(seed()),
        failure_persistence: None,
        ..Config::default()
    })
}

/// Runs `test` on many cases. A failure shows the seed and the smallest case that fails.
#[track_caller]
pub fn for_all<T: Debug>(cases: u32, strategy: impl Strategy<Value = T>, test: impl Fn(T)) {
    let result = runner(cases).run(&strategy, |case| {
        test(case);
        Ok(())
    });
    if let Err(failure) = result {
        panic!("with DOTZERO_TEST_SEED={}: {failure}", seed());
    }
}

/// What theory says of a column.
pub struct Theory {
    pub range: RangeInclusive<f64>,
    pub mean: f64,
    pub variance: f64,
}

/// Allows five standard errors. That of the variance is bounded through the range.
#[track_caller]
pub fn assert_follows(column: &Column, theory: &Theory) {
    let summary = &column.summary;
    let context = format!("{}, with DOTZERO_TEST_SEED={}: {summary:?}", column.name, seed());

    assert_eq!(summary.not_finite(), 0, "{context}");
    for end in [summary.min(), summary.max()] {
        assert!(theory.range.contains(&end.unwrap()), "range of {context}");
    }

    let tolerance = 5.0 * (theory.variance / summary.count() as f64).sqrt() + 1e-6;
    let mean_error = (summary.mean().unwrap() - theory.mean).abs();
    assert!(mean_error <= tolerance, "expected mean {} of {context}", theory.mean);

    let farthest = f64::max(theory.range.end() - theory.mean, theory.mean - theory.range.start());
    let variance_error = (summary.variance().unwrap() - theory.variance).abs();
    assert!(variance_error <= tolerance * farthest, "expected variance {} of {context}", theory.variance);
}

/// One or more bins of a chi-square test.
#[derive(Default)]
struct Cell {
    observed: f64,
    expected: f64,
}

/// The chance of a chi-square this large, for pairs of an observed and an expected count.
pub fn chi_square_chance(counts: impl IntoIterator<Item = (u64, f64)>) -> f64 {
    let cells = join_small_bins(counts);
    let statistic = cells.iter().map(|cell| (cell.observed - cell.expected).powi(2) / cell.expected).sum();

    let degrees_of_freedom = cells.len() as f64 - 1.0;
    ChiSquared::new(degrees_of_freedom).unwrap().sf(statistic)
}

/// Joins neighbours until each cell expects five, as the test requires.
fn join_small_bins(counts: impl IntoIterator<Item = (u64, f64)>) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut open = Cell::default();

    for (observed, expected) in counts {
        open.observed += observed as f64;
        open.expected += expected;
        if open.expected >= 5.0 {
            cells.push(std::mem::take(&mut open));
        }
    }

    let last = cells.last_mut().unwrap();
    last.observed += open.observed;
    last.expected += open.expected;
    cells
}
