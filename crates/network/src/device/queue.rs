//! The parcels that wait for a device, and when they make a batch.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Logits;
use crate::encoding::Batch;

/// From so many leaves on, launching a GPU's kernels takes less time than running them.
pub const FULL_BATCH: usize = 8192;
/// In this time a million leaves a second fill a batch. A slower host gains nothing by waiting.
const LONGEST_WAIT: Duration = Duration::from_millis(8);

/// Leaves from one searching thread.
pub struct Parcel {
    pub batch: Batch,
    /// Whether that thread has nothing else to do.
    pub is_awaited: AtomicBool,
}

pub enum BatchResult {
    Logits(Logits),
    /// The device has no memory for batches of that size. Send the leaves again.
    TooLarge,
}

pub struct Request {
    pub parcel: Arc<Parcel>,
    pub sent: Instant,
    pub reply: Sender<Result<BatchResult>>,
}

impl Request {
    pub fn leaves(&self) -> usize {
        self.parcel.batch.real.position
    }
}

#[derive(Default)]
pub struct Queue(pub VecDeque<Request>);

impl Queue {
    /// `most_leaves` is what the device has memory for.
    pub fn has_full_batch(&self, most_leaves: usize) -> bool {
        self.0.iter().map(Request::leaves).sum::<usize>() >= FULL_BATCH.min(most_leaves)
    }

    /// How long an idle device may wait for more.
    pub fn patience(&self, most_leaves: usize) -> Duration {
        let is_awaited = |request: &Request| request.parcel.is_awaited.load(Ordering::Relaxed);

        match self.0.front() {
            None => Duration::MAX,
            Some(_) if self.has_full_batch(most_leaves) || self.0.iter().any(is_awaited) => Duration::ZERO,
            Some(oldest) => LONGEST_WAIT.saturating_sub(oldest.sent.elapsed()),
        }
    }

    /// The oldest parcels. Those beyond a full batch stay, so that there is one to fill while this runs.
    pub fn take_batch(&mut self, most_leaves: usize) -> Vec<Request> {
        let mut batch = Vec::new();
        let mut leaves = 0;

        while leaves < FULL_BATCH
            && let Some(request) =
                self.0.pop_front_if(|next| leaves == 0 || leaves + next.leaves() <= most_leaves)
        {
            leaves += request.leaves();
            batch.push(request);
        }
        batch
    }
}
