//! ABDADA, by which threads share a search: all search the same tree, and each defers the moves that another is
//! busy with. What they find reaches the others through the transposition table.
//!
//! See Weill, "The ABDADA Distributed Minimax Search Algorithm", 1996.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use super::alpha_beta::NullWindowSearch;
use super::game_tree::{GameTree, Node};
use super::key::Key;
use crate::game::{Bounds, Margin};
use crate::stop::Stopped;

/// A search that takes more nodes than this is worth starting threads for.
const NODES_BEFORE_THREADS: u64 = 2048;
const CLAIM_SLOTS: usize = 4096;

impl<T: GameTree> NullWindowSearch<'_, T> {
    /// [`NullWindowSearch::search`] on up to `threads` threads.
    pub fn search_on(
        &mut self,
        threads: usize,
        node: &Node<T::Shape>,
        known: Bounds,
        target: Margin,
    ) -> Result<Bounds, Stopped> {
        let NullWindowSearch { tree, table, node_budget, .. } = *self;
        if threads <= 1 || node_budget <= NODES_BEFORE_THREADS {
            return self.search(node, known, target);
        }

        if let Ok(bounds) =
            NullWindowSearch::new(tree, table, NODES_BEFORE_THREADS, self.stop).search(node, known, target)
        {
            return Ok(bounds);
        }
        self.stop.check()?;

        let is_answered = AtomicBool::new(false);
        let stop = &|| is_answered.load(Relaxed);
        self.is_parallel = true;

        thread::scope(|scope| {
            for _ in 1..threads {
                // This thread finds the answer in any case, so one that cannot start is no loss.
                _ = thread::Builder::new().spawn_scoped(scope, move || {
                    let mut search = NullWindowSearch::new(tree, table, u64::MAX, stop);
                    search.is_parallel = true;
                    search.search(node, known, target)
                });
            }

            let found = self.search(node, known, target);
            is_answered.store(true, Relaxed);
            found
        })
    }
}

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
