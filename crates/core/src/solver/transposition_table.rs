//! The transposition table: what has been proven so far, shared by all threads without locks.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use bytesize::ByteSize;
use memmap2::MmapMut;

use super::abdada::Claims;
use super::key::Key;
use crate::game::{Bounds, Margin};

const PAGE_BYTES: usize = 4096;

/// The slots in which one key's [`Entry`] may lie.
type Bucket = [AtomicU64; 4];

/// A table of fixed size. When it is full it forgets small graphs first, so it never runs out.
pub struct TranspositionTable {
    /// Zeroed pages that the system hands over only when they are touched.
    _memory: MmapMut,
    buckets: *const [Bucket],
    /// The threads that share a table share these too.
    pub(super) claims: Claims,
    searched: AtomicU64,
}

// SAFETY: `buckets` points into the map that the table owns, and is only used through atomics.
unsafe impl Send for TranspositionTable {}
// SAFETY: as above.
unsafe impl Sync for TranspositionTable {}

impl TranspositionTable {
    /// An empty table that takes `size` of memory.
    pub fn new(size: ByteSize) -> Result<Arc<TranspositionTable>> {
        let count = (size.as_u64() as usize / size_of::<Bucket>()).max(1);
        let mut memory = MmapMut::map_anon(count * size_of::<Bucket>())
            .with_context(|| format!("cannot get {size} of memory for the solver"))?;

        // Probes land anywhere, so with small pages most of them would miss the TLB too.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);

        let buckets = std::ptr::slice_from_raw_parts(memory.as_mut_ptr().cast::<Bucket>(), count);
        let claims = Claims::new();
        Ok(Arc::new(TranspositionTable { _memory: memory, buckets, claims, searched: AtomicU64::new(0) }))
    }

    /// Has the system hand over every page now. That can take 0.2 s, which a solver would otherwise spend as it goes.
    pub fn touch(&self) {
        for bucket in self.buckets().iter().step_by(PAGE_BYTES / size_of::<Bucket>()) {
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
        // Scales the hash to the number of buckets, with no division.
        let index = (u128::from(key.bucket) * buckets.len() as u128) >> 64;
        &buckets[index as usize]
    }

    /// What is known of the margin of a graph with this many boxes.
    pub(super) fn probe(&self, key: Key, boxes: Margin) -> Bounds {
        for slot in self.bucket(key) {
            let entry = Entry(slot.load(Relaxed));
            if entry.matches(key) {
                return entry.bounds(boxes);
            }
        }
        Bounds { low: -boxes, high: boxes }
    }

    /// Records bounds on the margin of a graph with this many boxes and links.
    pub(super) fn store(&self, key: Key, boxes: Margin, links: usize, bounds: Bounds) {
        let bucket = self.bucket(key);
        bucket[slot_to_replace(bucket, key)].store(Entry::new(key, boxes, links, bounds).0, Relaxed);
    }
}

/// The replacement scheme: the key's own entry, or else an empty slot, or else about the smallest graph.
fn slot_to_replace(bucket: &Bucket, key: Key) -> usize {
    let priority = |&index: &usize| match Entry(bucket[index].load(Relaxed)) {
        entry if entry.matches(key) => 0,
        Entry::EMPTY => 1,
        entry => {
            // The jitter lets large graphs from earlier games go in the end.
            let jitter = key.check >> (3 * index) & 7;
            2 + entry.links() + jitter
        }
    };
    (0..bucket.len()).min_by_key(priority).unwrap_or(0)
}

/// What is known of one graph. It is one word, so that no thread sees half of it.
///
/// From the top: 44 bits of the key, 6 for the number of links, and 7 each for the fewest and the most boxes that
/// the mover gets.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry(u64);

impl Entry {
    const EMPTY: Entry = Entry(0);

    const CHECK_SHIFT: u32 = 20;
    const LINKS_SHIFT: u32 = 14;
    const FEWEST_SHIFT: u32 = 7;
    const LINKS_MASK: u64 = 63;
    const BOXES_MASK: u64 = 127;

    fn new(key: Key, boxes: Margin, links: usize, bounds: Bounds) -> Entry {
        let movers_boxes = |margin: Margin| ((margin + boxes) / 2) as u64;

        let check = key.check >> Entry::CHECK_SHIFT << Entry::CHECK_SHIFT;
        let links = (links as u64).min(Entry::LINKS_MASK) << Entry::LINKS_SHIFT;
        let fewest = movers_boxes(bounds.low) << Entry::FEWEST_SHIFT;
        let most = movers_boxes(bounds.high);
        Entry(check | links | fewest | most)
    }

    fn matches(self, key: Key) -> bool {
        (self.0 ^ key.check) >> Entry::CHECK_SHIFT == 0
    }

    fn links(self) -> u64 {
        self.0 >> Entry::LINKS_SHIFT & Entry::LINKS_MASK
    }

    fn bounds(self, boxes: Margin) -> Bounds {
        let margin = |field: u64| 2 * (field & Entry::BOXES_MASK) as Margin - boxes;
        Bounds { low: margin(self.0 >> Entry::FEWEST_SHIFT), high: margin(self.0) }
    }
}
