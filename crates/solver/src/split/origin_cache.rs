//! Remembers which state each set of a half's links has led to, while the half's states are listed.

use super::half::StateId;
use crate::memory::prefetch;

/// It then takes 16 MB. Which states there are must not depend on the memory, so this has a size of its own.
const MOST_BITS: usize = 20;

/// A set has one slot, and pushes out whatever is there.
#[derive(Default)]
pub struct OriginCache {
    /// A set of links and its state. The set's bits are flipped, so that a slot of zeros does not match the empty set.
    slots: Vec<(u64, StateId)>,
    shift: usize,
}

impl OriginCache {
    pub fn for_links(links: usize) -> OriginCache {
        // Few sets can be reached: their number grows about 1.7 times with each link.
        let bits = (links * 4 / 5 + 1).min(MOST_BITS);
        OriginCache { slots: vec![(0, 0); 1 << bits], shift: 64 - bits }
    }

    fn slot(&self, origins: u64) -> usize {
        (origins.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    pub fn prefetch(&self, origins: u64) {
        prefetch(self.slots.as_ptr().wrapping_add(self.slot(origins)));
    }

    pub fn get(&self, origins: u64) -> Option<StateId> {
        let (flipped, id) = self.slots[self.slot(origins)];
        (flipped == !origins).then_some(id)
    }

    pub fn insert(&mut self, origins: u64, id: StateId) {
        let slot = self.slot(origins);
        self.slots[slot] = (!origins, id);
    }
}
