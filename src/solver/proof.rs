//! Does a graph's margin reach a target? An alpha-beta search with a null window.
//!
//! Every test returns a bound: if it is at least the target, the margin is at least that; if it is
//! below the target, the margin is at most that. Targets have the parity of the margin.

use std::sync::Arc;
use std::thread;

use super::graph::{Gift, Graph, Link};
use super::key::Key;
use super::table::Table;
use crate::base::stop::{Stop, Stopped};
use crate::game::{Bounds, Margin};

/// From this many links on, a graph is worth starting threads for.
const LINKS_FOR_THREADS: usize = 26;
/// From this many links on, it pays to look up all children before searching one, and to keep out of
/// other threads' way.
const LARGE: usize = 18;
const POSITIONS_BETWEEN_CHECKS: u64 = 256;

type Found<T = Margin> = Result<T, Stopped>;

/// A link to open: its rank, of which the lowest is tried first, and its index.
type Move = (i16, u8);

#[derive(Clone)]
pub struct Prover {
    table: Arc<Table>,
    stop: Stop,
    /// The moves of every graph on the current path.
    moves: Vec<Move>,
    searched: u64,
    /// The positions that may still be searched. With none, a test only asks the table.
    pub allowance: u64,
    has_company: bool,
}

impl Prover {
    pub fn new(table: Arc<Table>) -> Prover {
        Prover {
            table,
            stop: Stop::default(),
            moves: Vec::new(),
            searched: 0,
            allowance: u64::MAX,
            has_company: false,
        }
    }

    /// Tests the margin of whoever is handed `gift` and then has `graph` before them.
    ///
    /// All threads search the same tree, each putting off the moves that another is busy with.
    pub fn test(&mut self, gift: Gift, graph: &Graph, target: Margin, threads: usize, stop: &Stop) -> Found {
        self.moves.clear();
        self.stop = stop.clone();
        self.has_company = threads > 1 && graph.links().len() >= LINKS_FOR_THREADS && self.allowance > 0;
        let key = Key::of(graph);
        if !self.has_company {
            return self.test_gift(gift, graph, key, target);
        }
        let helping = stop.child();
        thread::scope(|scope| {
            for mut helper in vec![Prover { stop: helping.clone(), ..self.clone() }; threads - 1] {
                // A helper's findings arrive through the table, so one that cannot start is no loss.
                _ = thread::Builder::new()
                    .spawn_scoped(scope, move || helper.test_gift(gift, graph, key, target));
            }
            let found = self.test_gift(gift, graph, key, target);
            helping.request();
            found
        })
    }

    fn test_gift(&mut self, gift: Gift, graph: &Graph, key: Key, target: Margin) -> Found {
        let mut rest = self.table.get(key, graph.boxes);
        // Taking everything reaches the target if the rest is this good, and declining if it is this bad.
        let good = target - gift.sure - gift.declinable;
        let bad = gift.sure - gift.declinable - target;
        loop {
            let worth = gift.worth(rest);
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
        self.allowance = self.allowance.checked_sub(1).ok_or(Stopped)?;
        self.searched += 1;
        if self.searched.is_multiple_of(POSITIONS_BETWEEN_CHECKS) {
            self.table.count_searched(POSITIONS_BETWEEN_CHECKS);
            self.stop.check()?;
        }
        let first = self.moves.len();
        let hopeless = self.list_moves(graph, target);
        let found = self.try_moves(graph, first, target)?.max(hopeless);
        self.moves.truncate(first);
        let known =
            if found >= target { Bounds { low: found, ..known } } else { Bounds { high: found, ..known } };
        self.table.put(key, graph.boxes, graph.links().len(), known);
        Ok(known)
    }

    /// Pushes the moves that might reach the target, and returns the most that any other could give.
    fn list_moves(&mut self, graph: &Graph, target: Margin) -> Margin {
        let (first, mut hopeless) = (self.moves.len(), -graph.boxes);
        for (&link, index) in graph.links().iter().zip(0..) {
            let at_most = -link.least_gift() - ((link.least_gift() ^ target) & 1);
            if link.boxes > 2 && at_most < target {
                hopeless = hopeless.max(at_most);
            } else {
                self.moves.push((rank(graph, link), index));
            }
        }
        self.moves[first..].sort_unstable();
        hopeless
    }

    /// Tries the moves from `first` on until one reaches the target.
    fn try_moves(&mut self, graph: &Graph, first: usize, target: Margin) -> Found {
        let (is_large, end) = (graph.links().len() >= LARGE, self.moves.len());
        let mut rest = Graph::EMPTY;
        if is_large {
            for &(_, index) in &self.moves[first..] {
                let gift = graph.open(index.into(), &mut rest);
                let at_least = -gift.worth(self.table.get(Key::of(&rest), rest.boxes)).high;
                if at_least >= target {
                    return Ok(at_least);
                }
            }
        }
        let claims = self.has_company && is_large;
        let (mut best, mut at) = (-graph.boxes, first);
        while best < target && at < self.moves.len() {
            let next @ (_, index) = self.moves[at];
            at += 1;
            if is_needless(graph, index.into()) {
                continue;
            }
            let gift = graph.open(index.into(), &mut rest);
            let key = Key::of(&rest);
            if claims && at > first + 1 && at <= end && self.table.is_claimed(key) {
                self.moves.push(next);
                continue;
            }
            let _claim = claims.then(|| Table::claim(&self.table, key));
            best = best.max(-self.test_gift(gift, &rest, key, 2 - target)?);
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
