//! ABDADA, by which threads share a search: all search the same tree, and each defers the moves that another is
//! busy with. What they find reaches the others through the transposition table.
//!
//! See Weill, "The ABDADA Distributed Minimax Search Algorithm", 1996.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread;

use super::alpha_beta::NullWindowSearch;
use super::compact_graph::CompactGraph;
use super::key::Key;
use super::sacrifice::Sacrifice;
use crate::game::Margin;
use crate::stop::Stopped;

/// From this many links on, a graph is worth starting threads for.
const LINKS_FOR_THREADS: usize = 26;
const CLAIM_SLOTS: usize = 4096;

impl NullWindowSearch<'_> {
    /// Tests the margin of whoever is handed `sacrifice` and then has `graph` before them, on up to `threads` threads.
    pub fn run(
        mut self,
        sacrifice: Sacrifice,
        graph: &CompactGraph,
        target: Margin,
        threads: usize,
    ) -> Result<Margin, Stopped> {
        let key = Key::of(graph);
        self.is_parallel =
            threads > 1 && graph.links().len() >= LINKS_FOR_THREADS && self.state.node_budget > 0;
        if !self.is_parallel {
            return self.test(sacrifice, graph, key, target);
        }

        let table = self.table;
        let is_answered = AtomicBool::new(false);
        let stop = &|| is_answered.load(Relaxed);

        thread::scope(|scope| {
            for mut state in vec![self.state.clone(); threads - 1] {
                // This thread finds the answer in any case, so one that cannot start is no loss.
                _ = thread::Builder::new().spawn_scoped(scope, move || {
                    let mut search = NullWindowSearch { table, stop, state: &mut state, is_parallel: true };
                    search.test(sacrifice, graph, key, target)
                });
            }

            let found = self.test(sacrifice, graph, key, target);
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
