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
    (proptest::bool::weighted(bias), favourite, range)
        .prop_map(|(is_edge, favourite, any)| if is_edge { favourite } else { any })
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
pub fn assert_follows(Column { name, summary, .. }: &Column, theory: &Theory) {
    let (count, context) =
        (summary.count() as f64, format!("{name}, with DOTZERO_TEST_SEED={}: {summary:?}", seed()));
    let farthest = (theory.range.end() - theory.mean).max(theory.mean - theory.range.start());
    let error = 5.0 * (theory.variance / count).sqrt() + 1e-6;
    assert_eq!(summary.not_finite(), 0, "{context}");
    assert!(
        [summary.min(), summary.max()].iter().all(|end| theory.range.contains(&end.unwrap())),
        "range of {context}"
    );
    assert!(
        (summary.mean().unwrap() - theory.mean).abs() <= error,
        "expected mean {} of {context}",
        theory.mean
    );
    let miss = (summary.variance().unwrap() - theory.variance).abs();
    assert!(miss <= error * farthest, "expected variance {} of {context}", theory.variance);
}

/// The chance of a chi-square this large, for pairs of an observed and an expected count.
/// Bins are joined until each expects five.
pub fn chi_square_chance(counts: impl IntoIterator<Item = (u64, f64)>) -> f64 {
    let mut bins = vec![(0.0, 0.0)];
    for (observed, expected) in counts {
        let last = bins.last_mut().unwrap();
        *last = (last.0 + observed as f64, last.1 + expected);
        if last.1 >= 5.0 {
            bins.push((0.0, 0.0));
        }
    }
    let rest = bins.pop().unwrap();
    let last = bins.last_mut().unwrap();
    *last = (last.0 + rest.0, last.1 + rest.1);
    let statistic = bins.iter().map(|(observed, expected)| (observed - expected).powi(2) / expected).sum();
    ChiSquared::new(bins.len() as f64 - 1.0).unwrap().sf(statistic)
}
