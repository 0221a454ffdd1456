//! How busy the card and the cores were in a generation.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;
use dotzero_network::device::CardAtWork;

use crate::training::Metrics;

/// The three clocks, as they stood when the generation began.
pub struct Usage {
    wall: Instant,
    processor: ProcessTime,
    card: Duration,
}

impl Usage {
    pub fn now() -> Result<Usage> {
        Ok(Usage { wall: Instant::now(), processor: ProcessTime::try_now()?, card: CardAtWork::time() })
    }

    /// A generation that did not use a card gets no figures.
    pub fn record(self, cores: usize, metrics: &mut Metrics) {
        let share = |busy: Duration| busy.div_duration_f64(self.wall.elapsed()).min(1.0);
        let on_card = CardAtWork::time() - self.card;

        if !on_card.is_zero() {
            metrics.card_busy = Some(share(on_card));
            metrics.cores_busy = Some(share(self.processor.elapsed() / cores as u32));
        }
    }
}
