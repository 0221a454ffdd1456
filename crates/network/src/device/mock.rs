//! A stand-in for a GPU that takes a set time, for tests and benchmarks of all that feeds one.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::DevicePass;
use crate::Logits;
use crate::encoding::{Batch, BatchSizes, Packing};

#[derive(Clone, Copy, Default)]
pub struct Delays {
    pub batch: Duration,
    pub leaf: Duration,
}

/// `answer` gives the logits of each batch that is joined.
pub struct MockDevice<F> {
    delays: Delays,
    answer: F,
    /// It is filled as a real one is, since that costs the host time.
    buffer: Vec<i32>,
    filled: Option<(Logits, Duration)>,
    running: Option<(Logits, Instant)>,
}

impl<F: FnMut(&[&Batch]) -> Result<Logits>> MockDevice<F> {
    pub fn new(delays: Delays, answer: F) -> MockDevice<F> {
        MockDevice { delays, answer, buffer: Vec::new(), filled: None, running: None }
    }
}

impl<F: FnMut(&[&Batch]) -> Result<Logits>> DevicePass for MockDevice<F> {
    fn fill(&mut self, batches: &[&Batch]) -> Result<()> {
        let mut packing = Packing::default();
        packing.add_graph(batches);
        self.buffer.resize(self.buffer.len().max(packing.word_count()), 0);
        packing.write(&mut self.buffer);

        let leaves = BatchSizes::of_joined(batches).position;
        self.filled = Some(((self.answer)(batches)?, self.delays.batch + self.delays.leaf * leaves as u32));
        Ok(())
    }

    fn start(&mut self) -> Result<()> {
        let (logits, time) = self.filled.take().expect("a batch is filled before it starts");
        let unfinished = self.running.replace((logits, Instant::now() + time));
        assert!(unfinished.is_none(), "a batch is finished before the next starts");
        Ok(())
    }

    fn finish(&mut self) -> Result<Logits> {
        let (logits, end) = self.running.take().expect("a batch is started before it is finished");
        std::thread::sleep(end.saturating_duration_since(Instant::now()));
        Ok(logits)
    }
}
