//! A histogram that is built in one pass, without knowing the values' range.

use std::collections::BTreeMap;

/// Whole numbers get a bin each while they span fewer than this.
const MOST_BINS: i64 = 512;
/// Other values are shown in at most this many bins.
const SHOWN_BINS: i64 = 32;

/// Bins are a power of two wide, so two neighbours merge exactly when the values spread.
#[derive(Clone, Debug)]
pub struct Histogram {
    width: f64,
    counts: BTreeMap<i64, u64>,
    all_whole: bool,
}

/// Equally wide bins without gaps, each with where it begins and its count.
#[derive(Clone, Debug, PartialEq)]
pub struct Bins {
    pub width: f64,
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
        // A bin's number must be exact as a float.
        while (value / self.width).abs() > 2f64.powi(52) {
            self.widen();
        }
        let bin = (value / self.width).floor() as i64;
        // A tiny negative value divides to zero.
        *self.counts.entry(if value < 0.0 { bin.min(-1) } else { bin }).or_default() += 1;
        while self.span() > MOST_BINS {
            self.widen();
        }
    }

    fn ends(&self) -> Option<(i64, i64)> {
        Some((*self.counts.first_key_value()?.0, *self.counts.last_key_value()?.0))
    }

    fn span(&self) -> i64 {
        self.ends().map_or(0, |(first, last)| last - first + 1)
    }

    fn widen(&mut self) {
        self.width *= 2.0;
        for (bin, count) in std::mem::take(&mut self.counts) {
            *self.counts.entry(bin >> 1).or_default() += count;
        }
    }

    pub fn bins(&self) -> Bins {
        let mut shown = self.clone();
        let is_by_number = self.all_whole && self.width <= 1.0;
        while if is_by_number { shown.width < 1.0 } else { shown.span() > SHOWN_BINS } {
            shown.widen();
        }
        let (first, last) = shown.ends().unwrap_or((1, 0));
        let bin = |bin: i64| {
            ((bin as f64 * shown.width).max(f64::MIN), shown.counts.get(&bin).copied().unwrap_or(0))
        };
        Bins { width: shown.width, counts: (first..=last).map(bin).collect() }
    }
}

impl Bins {
    /// A row for each bin: where it begins, its count, and a bar.
    pub fn bars(&self) -> Vec<[String; 3]> {
        const LONGEST: f64 = 50.0;
        let most = self.counts.iter().map(|&(_, count)| count).max().unwrap_or(1) as f64;
        let row = |&(from, count): &(f64, u64)| {
            [plain(from), count.to_string(), "#".repeat((LONGEST * count as f64 / most).ceil() as usize)]
        };
        self.counts.iter().map(row).collect()
    }

    /// One data block. `expected` gives the count that theory expects from one value up to another.
    pub fn gnuplot(&self, name: &str, expected: Option<&dyn Fn(f64, f64) -> f64>) -> String {
        let row = |&(from, count): &(f64, u64)| {
            let expected =
                expected.map_or(String::new(), |between| format!(" {:.3}", between(from, from + self.width)));
            format!("{} {count} {}{expected}\n", plain(from), plain(self.width))
        };
        let heading = if expected.is_some() { "from count width expected" } else { "from count width" };
        format!("# {name}\n# {heading}\n{}", self.counts.iter().map(row).collect::<String>())
    }
}

/// In full, but with an exponent where there would be a long row of zeros.
fn plain(number: f64) -> String {
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use dotzero_core::rng::Rng;

    fn bins(values: &[f64]) -> Bins {
        let mut histogram = Histogram::default();
        values.iter().for_each(|&value| histogram.add(value));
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
        samples.extend(
            [1e-9, 1.0, 1e12].map(|scale| (0..1000).map(|_| scale * rng.random_range(-1.0..3.0)).collect()),
        );
        for values in samples {
            let Bins { width, counts } = bins(&values);
            assert!(counts.len() <= SHOWN_BINS as usize);
            assert_eq!(counts.iter().map(|bin| bin.1).sum::<u64>(), values.len() as u64);
            for (from, count) in counts {
                assert_eq!(
                    values.iter().filter(|value| (from..from + width).contains(value)).count() as u64,
                    count
                );
            }
        }
        assert!(bins(&[f64::MIN, f64::MAX]).counts.iter().all(|bin| bin.0.is_finite()));
    }
}
