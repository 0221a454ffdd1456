//! Counts distinct values in bounded memory, by adaptive sampling (Flajolet, 1990).

/// Counts distinct hashes. When there are too many to keep, it keeps a known share of them and estimates.
pub struct DistinctCounter {
    hashes: Vec<u64>,
    /// Up to this many distinct hashes, the count is exact.
    capacity: usize,
    /// Only hashes that begin with this many zero bits are kept.
    zeros: u32,
}

impl DistinctCounter {
    pub fn new(capacity: usize) -> DistinctCounter {
        DistinctCounter { hashes: Vec::new(), capacity, zeros: 0 }
    }

    pub fn add(&mut self, hash: u64) {
        if hash.leading_zeros() >= self.zeros {
            self.hashes.push(hash);
        }

        // A quarter more may gather, so that sorting is rare.
        if self.hashes.len() > self.capacity / 4 * 5 {
            self.drop_repeats();
            if self.hashes.len() > self.capacity {
                self.zeros += 1;
                self.hashes.retain(|hash| hash.leading_zeros() >= self.zeros);
            }
        }
    }

    pub fn count(mut self) -> u64 {
        self.drop_repeats();
        (self.hashes.len() as u64) << self.zeros
    }

    fn drop_repeats(&mut self) {
        self.hashes.sort_unstable();
        self.hashes.dedup();
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::rng::Rng;

    use super::*;

    #[test]
    fn distinct_values_are_counted_exactly_and_then_closely() {
        for (values, tolerance) in [(3000, 0), (100_000, 6000)] {
            let mut distinct = DistinctCounter::new(4000);
            for index in 0..3 * values {
                distinct.add(Rng::seeded(index % values).seed());
            }

            assert!(distinct.hashes.len() <= 5000);
            assert!(distinct.count().abs_diff(values) <= tolerance);
        }
    }
}
