//! The transposition table: what has been proven so far, shared by all threads without locks.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Margin};
use serde::{Deserialize, Serialize};

use crate::claims::Claims;
use crate::key::Key;
use crate::memory::{Pages, map_zeroed, prefetch};

const PAGE_BYTES: usize = 4096;
const SLOTS: usize = 5;
/// A proof of this many nodes takes about a hundredth of a second, and is worth saving.
const NODES_OF_A_COSTLY_PROOF: u64 = 1 << 14;

/// The slots in which one key's [`Entry`] may lie, in one cache line.
///
/// Each slot's check is xored with its entry. So if a thread sees half of what another is writing, nothing matches.
/// See Hyatt and Mann, "A Lockless Transposition-Table Implementation for Parallel Search", 2002.
#[repr(C, align(64))]
struct Bucket {
    checks: [AtomicU64; SLOTS],
    entries: [AtomicU32; SLOTS],
}

/// A table of fixed size. When it is full it forgets cheap proofs first, so it never runs out.
///
/// A probe compares 64 bits with five slots, so it is a false hit once in 3.7e18.
pub struct TranspositionTable {
    _memory: Pages,
    buckets: *const [Bucket],
    /// Of all keys.
    pub(super) seed: u64,
    /// The threads that share a table share these too.
    pub(super) claims: Claims,
    searched: AtomicU64,
    /// Those since they were last taken, if anyone takes them.
    costly_proofs: Mutex<Option<Vec<Proof>>>,
}

// SAFETY: `buckets` points into the map that the table owns, and is only used through atomics.
unsafe impl Send for TranspositionTable {}
// SAFETY: as above.
unsafe impl Sync for TranspositionTable {}

/// Bounds on the margin of one graph, in a form that can be saved, and restored to a table of any size.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Proof(Key, Entry);

impl TranspositionTable {
    /// An empty table that takes `size` of memory.
    pub fn new(size: ByteSize) -> Result<Arc<TranspositionTable>> {
        TranspositionTable::with_seed(size, 0)
    }

    /// Another seed gives other hashes and another order of moves, by which a proof can be checked.
    pub fn with_seed(size: ByteSize, seed: u64) -> Result<Arc<TranspositionTable>> {
        let count = (size.as_u64() as usize / size_of::<Bucket>()).max(1);
        let mut memory = map_zeroed(count * size_of::<Bucket>())
            .with_context(|| format!("cannot get {size} of memory for the solver"))?;

        Ok(Arc::new(TranspositionTable {
            buckets: std::ptr::slice_from_raw_parts(memory.as_mut_ptr().cast::<Bucket>(), count),
            _memory: memory,
            // Spread over all bits, so that it cannot turn one link's description into another's.
            seed: seed.wrapping_mul(0x9e37_79b9_7f4a_7c15),
            claims: Claims::new(),
            searched: AtomicU64::new(0),
            costly_proofs: Mutex::new(None),
        }))
    }

    pub fn size(&self) -> ByteSize {
        ByteSize(size_of_val(self.buckets()) as u64)
    }

    /// Has the system hand over every page now. That can take 0.2 s, which a solver would otherwise spend as it goes.
    pub fn touch(&self) {
        for bucket in self.buckets().iter().step_by(PAGE_BYTES / size_of::<Bucket>()) {
            // Not a plain store of zero, since another thread may be using the table.
            _ = bucket.checks[0].compare_exchange(0, 0, Relaxed, Relaxed);
        }
    }

    /// About how many positions have been searched or worked out with this table.
    pub fn searched(&self) -> u64 {
        self.searched.load(Relaxed)
    }

    pub(super) fn count_searched(&self, positions: u64) {
        self.searched.fetch_add(positions, Relaxed);
    }

    /// The costly proofs since the last call. None are kept until the first.
    pub fn take_costly_proofs(&self) -> Vec<Proof> {
        let mut proofs = self.costly_proofs.lock().unwrap_or_else(PoisonError::into_inner);
        proofs.replace(Vec::new()).unwrap_or_default()
    }

    /// Takes in a proof from a table with the same seed.
    pub fn restore(&self, Proof(key, entry): Proof) {
        self.write(key, entry);
    }

    fn buckets(&self) -> &[Bucket] {
        // SAFETY: the map is aligned as a bucket is, lives as long as `self`, and any bits are a valid bucket.
        unsafe { &*self.buckets }
    }

    #[inline]
    fn bucket(&self, key: Key) -> &Bucket {
        let buckets = self.buckets();
        // Scales the hash to the number of buckets, with no division.
        let index = (u128::from(key.bucket) * buckets.len() as u128) >> 64;
        &buckets[index as usize]
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        prefetch(self.bucket(key));
    }

    /// What is known of the margin of a graph with this many boxes.
    #[inline]
    pub(super) fn probe(&self, key: Key, boxes: Margin) -> Bounds {
        let bucket = self.bucket(key);
        let mut found = Entry::EMPTY;

        for slot in 0..SLOTS {
            let (entry, matches) = bucket.read(slot, key);
            found = std::hint::select_unpredictable(matches, entry, found);
        }
        found.bounds().and(Bounds { low: -boxes, high: boxes })
    }

    /// Records bounds whose proof took so many nodes.
    pub(super) fn store(&self, key: Key, bounds: Bounds, nodes: u64) {
        let entry = Entry::new(bounds, nodes.checked_ilog2().unwrap_or(0));
        self.write(key, entry);

        if nodes >= NODES_OF_A_COSTLY_PROOF
            && let Some(proofs) = &mut *self.costly_proofs.lock().unwrap_or_else(PoisonError::into_inner)
        {
            proofs.push(Proof(key, entry));
        }
    }

    fn write(&self, key: Key, mut entry: Entry) {
        let bucket = self.bucket(key);
        let slot = bucket.slot_to_replace(key);

        if let (old, true) = bucket.read(slot, key) {
            entry = Entry::new(entry.bounds().and(old.bounds()), entry.cost().max(old.cost()));
        }
        bucket.entries[slot].store(entry.0, Relaxed);
        bucket.checks[slot].store(key.check ^ u64::from(entry.0), Relaxed);
    }
}

impl Bucket {
    /// A slot's entry, and whether it is that of `key`.
    #[inline]
    fn read(&self, slot: usize, key: Key) -> (Entry, bool) {
        let entry = self.entries[slot].load(Relaxed);
        (Entry(entry), self.checks[slot].load(Relaxed) ^ u64::from(entry) == key.check)
    }

    /// The replacement scheme: the key's own entry, or else an empty slot, or else about the cheapest proof.
    fn slot_to_replace(&self, key: Key) -> usize {
        let priority = |&slot: &usize| match self.read(slot, key) {
            (_, true) => 0,
            (Entry::EMPTY, _) => 1,
            (entry, _) => {
                // The jitter lets the proofs of earlier games go in the end.
                let jitter = (key.check >> (2 * slot)) as u32 & 3;
                2 + entry.cost() + jitter
            }
        };
        (0..SLOTS).min_by_key(priority).unwrap_or(0)
    }
}

/// What is known of one graph. Its bytes are how far each bound has come in from the widest, and the log of the
/// nodes that this took. So an entry of zeros says nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
struct Entry(u32);

impl Entry {
    const EMPTY: Entry = Entry(0);
    const WIDEST: Margin = 127;

    fn new(bounds: Bounds, cost: u32) -> Entry {
        let [low, high] = [Entry::WIDEST + bounds.low, Entry::WIDEST - bounds.high];
        Entry(u32::from_le_bytes([low as u8, high as u8, cost as u8, 0]))
    }

    #[inline]
    fn bounds(self) -> Bounds {
        let [low, high, ..] = self.0.to_le_bytes().map(Margin::from);
        Bounds { low: low - Entry::WIDEST, high: Entry::WIDEST - high }
    }

    fn cost(self) -> u32 {
        self.0 >> 16
    }
}
