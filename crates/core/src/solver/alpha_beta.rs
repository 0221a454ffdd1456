//! Does a graph's margin reach a target? Alpha-beta search with a null window and a transposition table.
//!
//! Every test returns a bound: if it is at least the target, the margin is at least that; if it is
//! below the target, the margin is at most that. Targets have the parity of the margin.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use super::graph::{Graph, Link, Sacrifice};
use super::key::Key;
use super::transposition_table::TranspositionTable;
use crate::game::{Bounds, Margin};
use crate::stop::{ShouldStop, Stopped};

/// From this many links on, a graph is worth starting threads for.
const LINKS_FOR_THREADS: usize = 26;
/// From this many links on, it pays to look up all children before searching one, and to keep out of
/// other threads' way.
const LARGE: usize = 18;
const POSITIONS_BETWEEN_CHECKS: u64 = 256;

type Found<T = Margin> = Result<T, Stopped>;

/// A link to open: its rank, of which the lowest is tried first, and its index.
type Move = (i16, u8);

/// What one thread's searches keep from one test to the next.
#[derive(Clone)]
pub struct SearchState {
    /// The moves of every graph on the current path.
    moves: Vec<Move>,
    searched: u64,
    /// The positions that may still be searched. With none, a test only asks the table.
    pub allowance: u64,
}

impl Default for SearchState {
    fn default() -> SearchState {
        SearchState { moves: Vec::new(), searched: 0, allowance: u64::MAX }
    }
}

/// One test, on one thread.
pub struct NullWindowSearch<'a> {
    table: &'a TranspositionTable,
    stop: &'a dyn ShouldStop,
    state: &'a mut SearchState,
    /// Whether other threads search the same tree.
    is_parallel: bool,
}

impl<'a> NullWindowSearch<'a> {
    pub fn new(table: &'a TranspositionTable, state: &'a mut SearchState, stop: &'a dyn ShouldStop) -> Self {
        state.moves.clear();
        NullWindowSearch { table, stop, state, is_parallel: false }
    }

    /// Tests the margin of whoever is handed `sacrifice` and then has `graph` before them.
    ///
    /// Threads work as in ABDADA: all search the same tree, each putting off the moves that another is busy with.
    pub fn test(mut self, sacrifice: Sacrifice, graph: &Graph, target: Margin, threads: usize) -> Found {
        let key = Key::of(graph);
        self.is_parallel =
            threads > 1 && graph.links().len() >= LINKS_FOR_THREADS && self.state.allowance > 0;
        if !self.is_parallel {
            return self.test_sacrifice(sacrifice, graph, key, target);
        }

        let is_answered = AtomicBool::new(false);
        let table = self.table;
        let stop = &|| is_answered.load(Relaxed);
        thread::scope(|scope| {
            for mut state in vec![self.state.clone(); threads - 1] {
                // A helper's findings arrive through the table, so one that cannot start is no loss.
                _ = thread::Builder::new().spawn_scoped(scope, move || {
                    let mut helper = NullWindowSearch { table, stop, state: &mut state, is_parallel: true };
                    helper.test_sacrifice(sacrifice, graph, key, target)
                });
            }
            let found = self.test_sacrifice(sacrifice, graph, key, target);
            is_answered.store(true, Relaxed);
            found
        })
    }

    fn test_sacrifice(&mut self, sacrifice: Sacrifice, graph: &Graph, key: Key, target: Margin) -> Found {
        let mut rest = self.table.get(key, graph.boxes);
        // Taking everything reaches the target if the rest is this good, and declining if it is this bad.
        let good = target - sacrifice.sure - sacrifice.declinable;
        let bad = sacrifice.sure - sacrifice.declinable - target;
        loop {
            let worth = sacrifice.worth(rest);
            if worth.low >= target {
                return Ok(worth.low);
            } else if worth.high < target {
                return Ok(worth.high);
            }
            rest = self.search(graph, key, rest, if rest.high >= good { good } else { bad + 2 })?;
        }
    }

    /// Narrows what is `known` until it lies on one side of `target`.
    fn search(&mut self, graph: &Graph, key: Key, known: Bounds, target: Margin) -> Found<Bounds> {
        self.state.allowance = self.state.allowance.checked_sub(1).ok_or(Stopped)?;
        self.state.searched += 1;
        if self.state.searched.is_multiple_of(POSITIONS_BETWEEN_CHECKS) {
            self.table.count_searched(POSITIONS_BETWEEN_CHECKS);
            self.stop.check()?;
        }
        let first = self.state.moves.len();
        let hopeless = self.list_moves(graph, target);
        let found = self.try_moves(graph, first, target)?.max(hopeless);
        self.state.moves.truncate(first);
        let known =
            if found >= target { Bounds { low: found, ..known } } else { Bounds { high: found, ..known } };
        self.table.put(key, graph.boxes, graph.links().len(), known);
        Ok(known)
    }

    /// Pushes the moves that might reach the target, and returns the most that any other could give.
    fn list_moves(&mut self, graph: &Graph, target: Margin) -> Margin {
        let (first, mut hopeless) = (self.state.moves.len(), -graph.boxes);
        for (&link, index) in graph.links().iter().zip(0..) {
            let at_most = -link.least_sacrifice() - ((link.least_sacrifice() ^ target) & 1);
            if link.boxes > 2 && at_most < target {
                hopeless = hopeless.max(at_most);
            } else {
                self.state.moves.push((rank(graph, link), index));
            }
        }
        self.state.moves[first..].sort_unstable();
        hopeless
    }

    /// Tries the moves from `first` on until one reaches the target.
    fn try_moves(&mut self, graph: &Graph, first: usize, target: Margin) -> Found {
        let (is_large, end) = (graph.links().len() >= LARGE, self.state.moves.len());
        let mut rest = Graph::EMPTY;
        if is_large {
            for &(_, index) in &self.state.moves[first..] {
                let sacrifice = graph.open(index.into(), &mut rest);
                let at_least = -sacrifice.worth(self.table.get(Key::of(&rest), rest.boxes)).high;
                if at_least >= target {
                    return Ok(at_least);
                }
            }
        }
        let claims = self.is_parallel && is_large;
        let (mut best, mut at) = (-graph.boxes, first);
        while best < target && at < self.state.moves.len() {
            let next @ (_, index) = self.state.moves[at];
            at += 1;
            if is_needless(graph, index.into()) {
                continue;
            }
            let sacrifice = graph.open(index.into(), &mut rest);
            let key = Key::of(&rest);
            if claims && at > first + 1 && at <= end && self.table.is_claimed(key) {
                self.state.moves.push(next);
                continue;
            }
            let _claim = claims.then(|| self.table.claim(key));
            best = best.max(-self.test_sacrifice(sacrifice, &rest, key, 2 - target)?);
        }
        Ok(best)
    }
}

/// Links between junctions come first, since they shrink the graph most; then cheap and central ones.
/// A fixed order beats a learned one here: it leads to the same graphs again and again.
fn rank(graph: &Graph, link: Link) -> i16 {
    let [a, b] = link.ends.map(|node| (graph.junctions >> node & 1) as i16);
    10 * i16::from(link.boxes) - 40 * (a + b) + i16::from(link.centrality)
}

/// Whether another link between the same nodes is as good to open: an equal one, or a shorter long one.
fn is_needless(graph: &Graph, index: usize) -> bool {
    let link = graph.links()[index];
    let parallel = |other: &Link| (other.ends == link.ends) | (other.ends == [link.ends[1], link.ends[0]]);
    graph.links().iter().enumerate().any(|(at, other)| {
        parallel(other)
            && ((other.boxes == link.boxes && at < index) || (3..link.boxes).contains(&other.boxes))
    })
}
