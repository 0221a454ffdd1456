//! A histogram that is built in one pass, without knowing the values' range.

use std::collections::BTreeMap;

use serde::Serialize;

/// Whole numbers get a bin each while they span fewer than this.
const MOST_BINS: i64 = 512;
/// Other values are shown in at most this many bins.
const SHOWN_BINS: i64 = 32;
/// A bin's number must be exact as a float.
const LARGEST_BIN_NUMBER: f64 = (1u64 << 52) as f64;

/// Bins are a power of two wide, so two neighbours merge exactly when the values spread.
#[derive(Clone, Debug)]
pub struct Histogram {
    width: f64,
    /// By the bin's number: bin `n` begins at `n * width`.
    counts: BTreeMap<i64, u64>,
    all_whole: bool,
}

/// Equally wide bins without gaps. As JSON, this is its counts.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Bins {
    #[serde(skip)]
    pub width: f64,
    /// Where each bin begins, and its count.
    pub counts: Vec<(f64, u64)>,
}

impl Default for Histogram {
    fn default() -> Histogram {
        Histogram { width: f64::MIN_POSITIVE, counts: BTreeMap::new(), all_whole: true }
    }
}

impl Histogram {
    /// Values that are not finite are left out.
    pub fn add(&mut self, value: f64) {
        if !value.is_finite() {
            return;
        }
        self.all_whole &= value.fract() == 0.0;

        while (value / self.width).abs() > LARGEST_BIN_NUMBER {
            self.double_width();
        }
        *self.counts.entry(self.bin_of(value)).or_default() += 1;
        self.widen_to_span(MOST_BINS);
    }

    /// The bins to show.
    pub fn bins(&self) -> Bins {
        let mut shown = self.clone();
        if self.all_whole && self.width <= 1.0 {
            while shown.width < 1.0 {
                shown.double_width();
            }
        } else {
            shown.widen_to_span(SHOWN_BINS);
        }

        let mut counts = Vec::new();
        if let Some((first, last)) = shown.ends() {
            for bin in first..=last {
                // The lowest bin may begin below what a float can hold.
                let from = (bin as f64 * shown.width).max(f64::MIN);
                counts.push((from, shown.counts.get(&bin).copied().unwrap_or(0)));
            }
        }
        Bins { width: shown.width, counts }
    }

    fn bin_of(&self, value: f64) -> i64 {
        let bin = (value / self.width).floor() as i64;
        // A tiny negative value divides to zero.
        if value < 0.0 { bin.min(-1) } else { bin }
    }

    /// The first and the last bin that hold a value.
    fn ends(&self) -> Option<(i64, i64)> {
        let (&first, _) = self.counts.first_key_value()?;
        let (&last, _) = self.counts.last_key_value()?;
        Some((first, last))
    }

    fn span(&self) -> i64 {
        self.ends().map_or(0, |(first, last)| last - first + 1)
    }

    fn widen_to_span(&mut self, most_bins: i64) {
        while self.span() > most_bins {
            self.double_width();
        }
    }

    fn double_width(&mut self) {
        self.width *= 2.0;
        for (bin, count) in std::mem::take(&mut self.counts) {
            *self.counts.entry(bin.div_euclid(2)).or_default() += count;
        }
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;
    use rand::RngExt;

    use super::*;

    fn bins(values: &[f64]) -> Bins {
        let mut histogram = Histogram::default();
        for &value in values {
            histogram.add(value);
        }
        histogram.bins()
    }

    #[test]
    fn whole_numbers_get_a_bin_each() {
        assert_eq!(bins(&[2.0, -1.0, 2.0, f64::NAN]).counts, [(-1.0, 1), (0.0, 0), (1.0, 0), (2.0, 2)]);
        assert_eq!(bins(&[1e9 + 1.0, 1e9 + 500.0]).counts.len(), 500);
        assert_eq!(bins(&[0.0]).counts, [(0.0, 1)]);
        assert_eq!(bins(&[]).counts, []);
    }

    #[test]
    fn every_value_is_counted_in_the_bin_that_holds_it() {
        let mut rng = Rng::seeded(1);
        let mut samples = vec![vec![0.0, 1e6], vec![-1e-300, 1e300], vec![0.3]];
        for scale in [1e-9, 1.0, 1e12] {
            samples.push((0..1000).map(|_| scale * rng.random_range(-1.0..3.0)).collect());
        }

        for values in samples {
            let Bins { width, counts } = bins(&values);
            assert!(counts.len() <= SHOWN_BINS as usize);
            assert_eq!(counts.iter().map(|&(_, count)| count).sum::<u64>(), values.len() as u64);

            for (from, count) in counts {
                let inside = values.iter().filter(|value| (from..from + width).contains(value));
                assert_eq!(inside.count() as u64, count);
            }
        }

        assert!(bins(&[f64::MIN, f64::MAX]).counts.iter().all(|(from, _)| from.is_finite()));
    }
}
