//! ABDADA, by which threads share a search: all search the same tree, and each defers the moves that another is
//! busy with. What they find reaches the others through the transposition table.
//!
//! See Weill, "The ABDADA Distributed Minimax Search Algorithm", 1996.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use dotzero_core::game::{Bounds, Margin};
use dotzero_core::stop::Stopped;

use crate::alpha_beta::NullWindowSearch;
use crate::game_tree::{GameTree, Node};

/// A search that takes more nodes than this is worth starting threads for.
const NODES_BEFORE_THREADS: u64 = 2048;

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
