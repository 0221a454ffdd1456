//! Count, extremes, mean and variance in one stable pass.

/// Values that are not finite are counted apart and change nothing else.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    count: u64,
    not_finite: u64,
    min: f64,
    max: f64,
    /// The first value. The others are taken from it, so that a large offset costs no digits.
    origin: f64,
    /// Relative to `origin`.
    mean: f64,
    /// The sum of squared deviations, by Welford's method.
    squares: f64,
}

impl Summary {
    pub fn add(&mut self, value: f64) {
        if !value.is_finite() {
            self.not_finite += 1;
            return;
        }
        if self.count == 0 {
            self.origin = value;
            self.min = value;
            self.max = value;
        }

        self.count += 1;
        self.min = self.min.min(value);
        self.max = self.max.max(value);

        let shifted = value - self.origin;
        let deviation = shifted - self.mean;
        self.mean += deviation / self.count as f64;
        self.squares += deviation * (shifted - self.mean);
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn not_finite(&self) -> u64 {
        self.not_finite
    }

    /// `None` for too few values, or if the figure overflows.
    fn if_defined(&self, least_count: u64, figure: f64) -> Option<f64> {
        (self.count >= least_count && figure.is_finite()).then_some(figure)
    }

    pub fn min(&self) -> Option<f64> {
        self.if_defined(1, self.min)
    }

    pub fn max(&self) -> Option<f64> {
        self.if_defined(1, self.max)
    }

    pub fn range(&self) -> Option<f64> {
        self.if_defined(1, self.max - self.min)
    }

    pub fn mean(&self) -> Option<f64> {
        self.if_defined(1, self.origin + self.mean)
    }

    /// The sample variance, over n - 1, as a spreadsheet gives it.
    pub fn variance(&self) -> Option<f64> {
        self.if_defined(2, self.squares / (self.count as f64 - 1.0))
    }
}

impl FromIterator<f64> for Summary {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Summary {
        let mut summary = Summary::default();
        for value in values {
            summary.add(value);
        }
        summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_textbook_example_survives_a_large_offset() {
        for offset in [0.0, 1e9] {
            let values = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0];
            let summary = Summary::from_iter(values.map(|value| value + offset));

            assert_eq!(summary.count(), 8);
            assert_eq!(summary.mean(), Some(5.0 + offset));
            assert_eq!(summary.range(), Some(7.0));
            assert!((summary.variance().unwrap() - 32.0 / 7.0).abs() < 1e-14);
        }
    }

    #[test]
    fn too_few_and_infinite_values_have_answers() {
        let none = Summary::default();
        assert_eq!([none.min(), none.max(), none.range(), none.mean(), none.variance()], [None; 5]);

        let one = Summary::from_iter([f64::NAN, 3.0, f64::INFINITY]);
        assert_eq!(one.count(), 1);
        assert_eq!(one.not_finite(), 2);
        assert_eq!(one.mean(), Some(3.0));
        assert_eq!(one.range(), Some(0.0));
        assert_eq!(one.variance(), None);

        let huge = Summary::from_iter([f64::MAX, f64::MIN]);
        assert_eq!(huge.max(), Some(f64::MAX));
        assert_eq!(huge.range(), None);
        assert_eq!(huge.variance(), None);
    }
}
