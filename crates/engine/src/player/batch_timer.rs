//! How long a batch of evaluations takes here. One cannot be interrupted, so under a clock it must fit.

use std::time::Duration;

use dotzero_core::game::Position;
use dotzero_core::search::BatchSize;

/// The time of inference, in seconds for a junction. Until that is measured, a batch holds one position.
pub struct BatchTimer {
    /// Starting a batch costs about as much as this many junctions in it.
    setup: usize,
    latest: f64,
    fastest: Option<f64>,
}

impl BatchTimer {
    pub fn new(batch_size: BatchSize) -> BatchTimer {
        let setup = if batch_size == BatchSize::Few { 2 } else { 40 };
        BatchTimer { setup, latest: 0.0, fastest: None }
    }

    /// Takes in that a batch of `count` positions like this one took `time`.
    pub fn record(&mut self, position: &Position, count: usize, time: Duration) {
        self.latest = time.as_secs_f64() / (self.setup + count * size(position)) as f64;
        self.fastest = Some(self.fastest.map_or(self.latest, |fastest| fastest.min(self.latest)));
    }

    /// How many positions like this one a batch may have, and still end in time at half the latest pace.
    pub fn batch_within(&self, time: Duration, position: &Position) -> usize {
        if self.fastest.is_none() {
            return 1;
        }
        let junctions = (time.as_secs_f64() / 2.0 / self.latest) as usize;
        junctions.saturating_sub(self.setup) / size(position)
    }

    /// Whether even one evaluation would overrun. This goes by the fastest batch: after a moment's delay, the
    /// latest would rule out every later batch, and never be corrected.
    pub fn is_too_slow_for(&self, time: Duration, position: &Position) -> bool {
        self.fastest.is_some_and(|pace| pace * (self.setup + size(position)) as f64 > time.as_secs_f64())
    }
}

/// The network's work goes by the junctions, and one more stands for the position as a whole.
fn size(position: &Position) -> usize {
    1 + position.board().cells().filter(|&cell| position.degree(cell) > 2).count()
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::position;

    use super::*;

    #[test]
    fn batches_fit_the_time_that_is_left_and_a_delay_is_not_held_against_the_network() {
        let small = position("5x5");
        let large = position("20x20");
        let ms = Duration::from_millis;
        let mut pace = BatchTimer::new(BatchSize::Dozens);
        assert!(pace.batch_within(ms(1000), &large) == 1 && !pace.is_too_slow_for(ms(1), &large));

        pace.record(&large, 1, Duration::from_micros(4410));
        assert_eq!([100, 20, 8].map(|left| pace.batch_within(ms(left), &large)), [12, 2, 0]);
        assert!(pace.is_too_slow_for(ms(4), &large) && !pace.is_too_slow_for(ms(4), &small));

        pace.record(&large, 1, ms(900));
        assert!(pace.batch_within(ms(100), &large) == 0 && !pace.is_too_slow_for(ms(5), &large));
    }
}
