//! How the threads of one search tell each other what they are busy with.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::key::Key;

const CLAIM_SLOTS: usize = 4096;

/// The graphs that some thread is searching. Only a hint: a mistake costs time, and changes no result.
pub struct Claims(Vec<AtomicU64>);

impl Claims {
    pub fn new() -> Claims {
        Claims((0..CLAIM_SLOTS).map(|_| AtomicU64::new(0)).collect())
    }

    pub fn is_claimed(&self, key: Key) -> bool {
        self.slot(key).load(Relaxed) == key.check
    }

    /// Tells other threads, until the claim is dropped, that this one is searching a graph.
    pub fn claim(&self, key: Key) -> Claim<'_> {
        let slot = self.slot(key);
        slot.store(key.check, Relaxed);
        Claim(slot)
    }

    fn slot(&self, key: Key) -> &AtomicU64 {
        &self.0[key.bucket as usize % CLAIM_SLOTS]
    }
}

/// One thread's mark in [`Claims`].
pub struct Claim<'a>(&'a AtomicU64);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}
