//! The transposition table: what has been proven so far, shared by all threads without locks.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use memmap2::MmapMut;

use super::key::Key;
use crate::game::{Bounds, Margin};

/// An entry is one word, so that no thread sees half of one. From the top: 44 bits of the key, 6 for
/// the graph's size, and 7 each for the fewest and the most boxes that the mover gets.
type Bucket = [AtomicU64; 4];
const CHECK: u32 = 20;
const SIZE: u32 = 14;
const CLAIMS: usize = 4096;

/// A table of fixed size. When it is full it forgets small graphs first, so it never runs out.
pub struct TranspositionTable {
    /// Zeroed pages that the system hands over only when they are touched.
    _memory: MmapMut,
    buckets: *const [Bucket],
    claims: Vec<AtomicU64>,
    searched: AtomicU64,
}

// SAFETY: `buckets` points into the map that the table owns, and is only used through atomics.
unsafe impl Send for TranspositionTable {}
// SAFETY: as above.
unsafe impl Sync for TranspositionTable {}

impl TranspositionTable {
    pub fn new(size: ByteSize) -> Result<Arc<TranspositionTable>> {
        let count = (size.as_u64() as usize / size_of::<Bucket>()).max(1);
        let mut memory = MmapMut::map_anon(count * size_of::<Bucket>())
            .with_context(|| format!("cannot get {size} of memory for the solver"))?;
        // Probes land anywhere, so with small pages most of them would miss the TLB too.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        let buckets = std::ptr::slice_from_raw_parts(memory.as_mut_ptr().cast::<Bucket>(), count);
        let claims = (0..CLAIMS).map(|_| AtomicU64::new(0)).collect();
        Ok(Arc::new(TranspositionTable { _memory: memory, buckets, claims, searched: AtomicU64::new(0) }))
    }

    /// Has the system hand over every page now. That can take 0.2 s, which must not be on a player's clock.
    pub fn touch(&self) {
        for bucket in self.buckets().iter().step_by(4096 / size_of::<Bucket>()) {
            // Not a plain store of zero, since another thread may be using the table.
            _ = bucket[0].compare_exchange(0, 0, Relaxed, Relaxed);
        }
    }

    /// About how many positions have been searched with this table.
    pub fn searched(&self) -> u64 {
        self.searched.load(Relaxed)
    }

    pub(super) fn count_searched(&self, positions: u64) {
        self.searched.fetch_add(positions, Relaxed);
    }

    fn buckets(&self) -> &[Bucket] {
        // SAFETY: the map is aligned to a page, lives as long as `self`, and any bits are a valid bucket.
        unsafe { &*self.buckets }
    }

    fn bucket(&self, key: Key) -> &Bucket {
        let buckets = self.buckets();
        &buckets[((u128::from(key.place) * buckets.len() as u128) >> 64) as usize]
    }

    /// What is known of the margin of a graph with this many boxes.
    pub(super) fn get(&self, key: Key, boxes: Margin) -> Bounds {
        let mut entries = self.bucket(key).iter().map(|slot| slot.load(Relaxed));
        match entries.find(|&entry| matches(entry, key)) {
            Some(entry) => {
                let margin = |held: u64| 2 * (held & 127) as Margin - boxes;
                Bounds { low: margin(entry >> 7), high: margin(entry) }
            }
            None => Bounds { low: -boxes, high: boxes },
        }
    }

    pub(super) fn put(&self, key: Key, boxes: Margin, size: usize, bounds: Bounds) {
        let bucket = self.bucket(key);
        let worth_keeping = |at: &usize| match bucket[*at].load(Relaxed) {
            entry if matches(entry, key) => 0,
            0 => 1,
            // The jitter lets large graphs from earlier games go in the end.
            entry => 2 + (entry >> SIZE & 63) + (key.check >> (3 * at) & 7),
        };
        let slot = (0..bucket.len()).min_by_key(worth_keeping).unwrap_or(0);
        let held = |margin: Margin| ((margin + boxes) / 2) as u64;
        let entry = key.check >> CHECK << CHECK | (size.min(63) as u64) << SIZE;
        bucket[slot].store(entry | held(bounds.low) << 7 | held(bounds.high), Relaxed);
    }

    /// Whether some thread is working on this graph. Only a hint.
    pub(super) fn is_claimed(&self, key: Key) -> bool {
        self.claims[key.place as usize % CLAIMS].load(Relaxed) == key.check
    }

    /// Tells other threads, until the claim is dropped, that this one is working on a graph.
    pub(super) fn claim(&self, key: Key) -> Claim<'_> {
        let slot = &self.claims[key.place as usize % CLAIMS];
        slot.store(key.check, Relaxed);
        Claim(slot)
    }
}

pub struct Claim<'a>(&'a AtomicU64);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

fn matches(entry: u64, key: Key) -> bool {
    (entry ^ key.check) >> CHECK == 0
}
