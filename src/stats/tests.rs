//! The samplers follow theory, and the tools of the random tests do what they say.

use dotzero_core::rng::Rng;
use dotzero_core::search::dirichlet;
use dotzero_core::testing::board;
use dotzero_engine::self_play::TruncatedNormal;
use proptest::strategy::{Strategy, ValueTree};

use super::Columns;
use super::testing::{Theory, assert_follows, biased, chi_square_chance, for_all, runner, seed};
use super::theory::{dirichlet_chance, normal_chance};

/// How often each number from 0 to `normal.bins` is drawn.
fn count_draws(normal: TruncatedNormal, draws: usize) -> Vec<u64> {
    let mut rng = Rng::seeded(seed());
    let mut counts = vec![0; normal.bins + 1];
    for _ in 0..draws {
        counts[normal.draw(&mut rng)] += 1;
    }
    counts
}

/// The chance of such counts under the normal density, which is summed here in small steps.
fn chance_of_counts(counts: &[u64], mean: f64, deviation: f64) -> f64 {
    let density = |x: f64| (-((x - mean) / deviation).powi(2) / 2.0).exp();
    let weight = |bin: usize| -> f64 {
        (0..1000).map(|step| density(bin as f64 + (f64::from(step) + 0.5) / 1000.0)).sum()
    };

    let bins = 1..counts.len() - 1;
    let draws: u64 = counts.iter().sum();
    let scale = draws as f64 / bins.clone().map(weight).sum::<f64>();
    chi_square_chance(bins.map(|bin| (counts[bin], scale * weight(bin))))
}

#[test]
fn moves_left_is_the_cut_normal_and_a_tenth_of_a_bin_would_show() {
    for (mean, deviation, bins, draws) in [(12.0, 3.0, 24, 1_000_000), (5.0, 1.25, 10, 10_000)] {
        let counts = count_draws(TruncatedNormal::new(mean, deviation, bins).unwrap(), draws);
        assert_eq!(counts[0], 0);
        assert_eq!(counts[bins], 0);

        assert!(chance_of_counts(&counts, mean, deviation) > 1e-3, "{counts:?}");
        for wrong_mean in [mean - 0.1, mean + 0.1] {
            assert!(chance_of_counts(&counts, wrong_mean, deviation) < 1e-3);
        }

        if bins == 24 {
            assert!(counts[11..=12].iter().all(|count| count.abs_diff(130_570) < 1500), "{counts:?}");
        }
    }

    assert!((normal_chance(TruncatedNormal::for_bins(24), 12.0, 13.0) - 0.13058).abs() < 1e-5);
    assert_eq!(
        TruncatedNormal::for_board(board("5x5").into()),
        TruncatedNormal { mean: 29.0, deviation: 7.25, bins: 58 }
    );
}

#[test]
fn a_normal_that_could_draw_for_ever_is_refused() {
    assert!(TruncatedNormal::new(100.0, 1.0, 24).is_err());
    assert!(TruncatedNormal::new(12.0, 0.0, 24).is_err());
    assert!(TruncatedNormal::new(12.0, 1e12, 24).is_err());
    assert!(TruncatedNormal::new(f64::NAN, 3.0, 24).is_err());
    assert!(TruncatedNormal::new(1.0, 1.0, 1).is_err());
}

#[test]
fn dirichlet_draws_have_the_mean_variance_and_shape_of_theory() {
    const DRAWS: u32 = 100_000;

    for alpha in [0.1, 0.03, 2.0] {
        let mut rng = Rng::seeded(seed());
        let mut columns = Columns::default();
        for _ in 0..DRAWS {
            let shares = dirichlet(20, alpha, &mut rng);
            columns.add("first", shares[0]);
            columns.add("last", shares[19]);
            assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
        }

        let theory = Theory { range: 0.0..=1.0, mean: 0.05, variance: 0.05 * 0.95 / (20.0 * alpha + 1.0) };
        for column in columns.all() {
            assert_follows(column, &theory);

            let bins = column.histogram.bins();
            let expected = |from| f64::from(DRAWS) * dirichlet_chance(20, alpha, from, from + bins.width);
            let counts = bins.counts.iter().map(|&(from, count)| (count, expected(from)));
            assert!(chi_square_chance(counts) > 1e-4);
        }
    }
}

#[test]
fn dirichlet_noise_is_finite_at_every_size_and_concentration() {
    let lines = biased(1..=840, &[1, 2, 840], 0.3);
    let exponent_in_tenths = biased(-30..=30, &[-30, 30], 0.3);

    for_all(2000, (lines, exponent_in_tenths, 0..u64::MAX), |(lines, tenths, seed)| {
        let alpha = 10f64.powf(tenths as f64 / 10.0);
        let shares = dirichlet(lines as usize, alpha, &mut Rng::seeded(seed));

        assert_eq!(shares.len(), lines as usize);
        assert!(shares.iter().all(|share| (0.0..=1.0).contains(share)));
        assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    });
}

#[test]
fn the_biased_generator_favours_its_edge_values_as_much_as_it_should() {
    const DRAWS: usize = 400_000;
    let strategy = biased(-5..=5, &[-1, 0, 1, 1000], 0.25);
    let mut runner = runner(1);
    let draws: Vec<i64> = (0..DRAWS).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect();

    for (value, percent) in [(1000, 6.25), (0, 13.07), (5, 6.82), (-5, 6.82), (6, 0.0)] {
        let count = draws.iter().filter(|&&draw| draw == value).count();
        let found = 100.0 * count as f64 / DRAWS as f64;
        assert!((found - percent).abs() < 0.2, "{value} came {found} % of the time");
    }
}

#[test]
#[should_panic(expected = "minimal failing input: 37")]
fn a_failure_shows_its_smallest_case() {
    for_all(200, biased(0..=1000, &[0], 0.1), |number| assert!(number < 37));
}
