//! Does a graph's margin reach a target? Alpha-beta search with a null window and a transposition table.
//!
//! The search is fail-soft, so every test returns a bound: if it is at least the target, the margin is at least
//! that; if it is below the target, the margin is at most that. Targets have the parity of the margin.

use super::compact_graph::CompactGraph;
use super::key::Key;
use super::move_ordering::Move;
use super::sacrifice::Sacrifice;
use super::transposition_table::TranspositionTable;
use super::{refuting_target, round_up_to_parity};
use crate::game::{Bounds, Margin};
use crate::stop::{ShouldStop, Stopped};

/// From this many links on, enhanced transposition cutoffs and ABDADA's claims save more than they cost.
const LINKS_OF_A_LARGE_GRAPH: usize = 18;
const NODES_BETWEEN_CHECKS: u64 = 256;

/// What one thread's searches keep from one test to the next.
#[derive(Clone)]
pub struct SearchState {
    /// A stack with the moves of every graph on the current path.
    moves: Vec<Move>,
    nodes_searched: u64,
    /// The nodes that may still be searched. With none, a test only asks the table.
    pub node_budget: u64,
}

impl Default for SearchState {
    fn default() -> SearchState {
        SearchState { moves: Vec::new(), nodes_searched: 0, node_budget: u64::MAX }
    }
}

/// One test, on one thread.
pub struct NullWindowSearch<'a> {
    pub table: &'a TranspositionTable,
    pub stop: &'a dyn ShouldStop,
    pub state: &'a mut SearchState,
    /// Whether other threads search the same tree.
    pub is_parallel: bool,
}

impl<'a> NullWindowSearch<'a> {
    pub fn new(table: &'a TranspositionTable, state: &'a mut SearchState, stop: &'a dyn ShouldStop) -> Self {
        state.moves.clear();
        NullWindowSearch { table, stop, state, is_parallel: false }
    }

    /// Tests the margin of whoever is handed `sacrifice` and then has `graph` before them.
    pub fn test(
        &mut self,
        sacrifice: Sacrifice,
        graph: &CompactGraph,
        key: Key,
        target: Margin,
    ) -> Result<Margin, Stopped> {
        // Taking everything reaches the target if the rest is this good, and double-dealing if it is this bad.
        let least_for_taking = target - sacrifice.sure - sacrifice.declinable;
        let most_for_double_dealing = sacrifice.sure - sacrifice.declinable - target;
        let mut rest = self.table.probe(key, graph.boxes);

        loop {
            let margin = sacrifice.receivers_margin(rest);
            if margin.low >= target {
                return Ok(margin.low);
            }
            if margin.high < target {
                return Ok(margin.high);
            }

            let can_take = rest.high >= least_for_taking;
            let rest_target = if can_take { least_for_taking } else { most_for_double_dealing + 2 };
            rest = self.search(graph, key, rest, rest_target)?;
        }
    }

    /// Narrows what is `known` of a graph's margin until it lies on one side of `target`.
    fn search(
        &mut self,
        graph: &CompactGraph,
        key: Key,
        known: Bounds,
        target: Margin,
    ) -> Result<Bounds, Stopped> {
        self.count_node()?;

        let first_move = self.state.moves.len();
        let best_pruned = self.generate_moves(graph, target);
        let found = self.try_moves(graph, first_move, target)?.max(best_pruned);
        self.state.moves.truncate(first_move);

        let bounds =
            if found >= target { Bounds { low: found, ..known } } else { Bounds { high: found, ..known } };
        self.table.store(key, graph.boxes, graph.links().len(), bounds);
        Ok(bounds)
    }

    /// Fails when the budget is spent, or the search is told to stop.
    fn count_node(&mut self) -> Result<(), Stopped> {
        self.state.node_budget = self.state.node_budget.checked_sub(1).ok_or(Stopped)?;
        self.state.nodes_searched += 1;

        if self.state.nodes_searched.is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.table.count_searched(NODES_BETWEEN_CHECKS);
            self.stop.check()?;
        } else if self.state.nodes_searched < NODES_BETWEEN_CHECKS {
            // In a new table, each probe may wait a millisecond or more for its page.
            self.stop.check()?;
        }
        Ok(())
    }

    /// Pushes the moves that might reach the target, in order. Returns the most that any other could give.
    fn generate_moves(&mut self, graph: &CompactGraph, target: Margin) -> Margin {
        let first_move = self.state.moves.len();
        let mut best_pruned = -graph.boxes;

        for (&link, index) in graph.links().iter().zip(0..) {
            let at_most = -round_up_to_parity(link.least_sacrifice(), target);
            if link.is_long() && at_most < target {
                best_pruned = best_pruned.max(at_most);
            } else {
                self.state.moves.push(Move::ranked(graph, link, index));
            }
        }

        self.state.moves[first_move..].sort_unstable();
        best_pruned
    }

    /// Tries the moves from `first_move` on until one reaches the target.
    fn try_moves(
        &mut self,
        graph: &CompactGraph,
        first_move: usize,
        target: Margin,
    ) -> Result<Margin, Stopped> {
        let is_large = graph.links().len() >= LINKS_OF_A_LARGE_GRAPH;
        let mut child = CompactGraph::EMPTY;

        if is_large
            && let Some(found) = self.enhanced_transposition_cutoff(graph, first_move, target, &mut child)
        {
            return Ok(found);
        }

        // ABDADA never defers the first move, nor any move twice.
        let uses_abdada = self.is_parallel && is_large;
        let deferrable = first_move + 1..self.state.moves.len();
        let mut best = -graph.boxes;

        for index in first_move.. {
            if best >= target {
                break;
            }
            let Some(&next) = self.state.moves.get(index) else { break };
            if next.is_dominated(graph) {
                continue;
            }

            let sacrifice = graph.open(next.link_index(), &mut child);
            let key = Key::of(&child);
            if uses_abdada && deferrable.contains(&index) && self.table.claims.is_claimed(key) {
                self.state.moves.push(next);
                continue;
            }

            let _claim = if uses_abdada { Some(self.table.claims.claim(key)) } else { None };
            best = best.max(-self.test(sacrifice, &child, key, refuting_target(target))?);
        }
        Ok(best)
    }

    /// Looks up every child before any is searched, in case the table already proves that one reaches the target.
    ///
    /// See Plaat, Schaeffer, Pijls and de Bruin, "Exploiting Graph Properties of Game Trees", 1996.
    fn enhanced_transposition_cutoff(
        &self,
        graph: &CompactGraph,
        first_move: usize,
        target: Margin,
        child: &mut CompactGraph,
    ) -> Option<Margin> {
        for next in &self.state.moves[first_move..] {
            let sacrifice = graph.open(next.link_index(), child);
            let known = self.table.probe(Key::of(child), child.boxes);

            let at_least = -sacrifice.receivers_margin(known).high;
            if at_least >= target {
                return Some(at_least);
            }
        }
        None
    }
}
