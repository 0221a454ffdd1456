//! Does a node's margin reach a target? Alpha-beta search with a null window and a transposition table.
//!
//! The search is fail-soft, so every test returns a bound: if it is at least the target, the margin is at least
//! that; if it is below the target, the margin is at most that. Targets have the parity of the margin.

use dotzero_core::game::{Bounds, Margin};
use dotzero_core::stop::{ShouldStop, Stopped};

use crate::game_tree::{GameTree, Move, MoveList, Node};
use crate::targets::refuting_target;
use crate::transposition_table::TranspositionTable;

const NODES_BETWEEN_CHECKS: u64 = 256;
/// From this many moves on, ABDADA's claims save more than they cost.
const MOVES_OF_A_LARGE_NODE: usize = 3;
/// Added to the rank of a move that another thread is busy with.
const DEFERRED: i16 = 8192;

/// One test, on one thread.
pub struct NullWindowSearch<'a, T: GameTree> {
    pub tree: &'a T,
    pub table: &'a TranspositionTable,
    pub stop: &'a dyn ShouldStop,
    /// It stops after this many nodes. With none, it only asks the table.
    pub node_budget: u64,
    pub nodes_searched: u64,
    /// Whether other threads search the same tree.
    pub is_parallel: bool,
    /// A stack with the untried moves of every node on the current path.
    moves: Vec<Move<T::Shape>>,
}

impl<'a, T: GameTree> NullWindowSearch<'a, T> {
    pub fn new(
        tree: &'a T,
        table: &'a TranspositionTable,
        node_budget: u64,
        stop: &'a dyn ShouldStop,
    ) -> Self {
        NullWindowSearch {
            tree,
            table,
            stop,
            node_budget,
            nodes_searched: 0,
            is_parallel: false,
            moves: Vec::new(),
        }
    }

    /// Tests the margin of whoever is handed a node's sacrifice, and then has its shape before them.
    pub fn test(&mut self, node: &Node<T::Shape>, target: Margin) -> Result<Margin, Stopped> {
        let rest = self.table.probe(node.key, node.boxes);
        node.sacrifice.test(rest, target, |rest, rest_target| self.search(node, rest, rest_target))
    }

    /// Narrows what is `known` of a shape's margin until it lies on one side of `target`.
    pub fn search(
        &mut self,
        node: &Node<T::Shape>,
        known: Bounds,
        target: Margin,
    ) -> Result<Bounds, Stopped> {
        let nodes_before = self.nodes_searched;
        self.count_node()?;

        let first_move = self.moves.len();
        let mut list = MoveList { target, best: -node.boxes, moves: &mut self.moves };
        self.tree.generate_moves(node, &mut list);

        let mut found = list.best;
        if found < target {
            found = self.look_up_children(first_move, target, found);
        }
        if found < target {
            found = self.try_moves(first_move, target, found)?;
        }
        self.moves.truncate(first_move);

        let bounds =
            if found >= target { Bounds { low: found, ..known } } else { Bounds { high: found, ..known } };
        self.table.store(node.key, bounds, self.nodes_searched - nodes_before);
        Ok(bounds)
    }

    /// Fails when the budget is spent, or the search is told to stop.
    fn count_node(&mut self) -> Result<(), Stopped> {
        if self.nodes_searched >= self.node_budget {
            return Err(Stopped);
        }
        self.nodes_searched += 1;

        if self.nodes_searched.is_multiple_of(NODES_BETWEEN_CHECKS) {
            self.table.count_searched(NODES_BETWEEN_CHECKS);
            self.stop.check()?;
        } else if self.nodes_searched < NODES_BETWEEN_CHECKS {
            // In a new table, each probe may wait a millisecond or more for its page.
            self.stop.check()?;
        }
        Ok(())
    }

    /// Enhanced transposition cutoffs: looks up every child before any is searched, in case the table already proves
    /// that one reaches the target. Those that it refutes are dropped.
    ///
    /// See Plaat, Schaeffer, Pijls and de Bruin, "Exploiting Graph Properties of Game Trees", 1996.
    fn look_up_children(&mut self, first_move: usize, target: Margin, mut best: Margin) -> Margin {
        for Move { child, .. } in &self.moves[first_move..] {
            self.table.prefetch(child.key);
        }

        for index in (first_move..self.moves.len()).rev() {
            let child = &self.moves[index].child;
            let margin = -child.sacrifice.receivers_margin(self.table.probe(child.key, child.boxes));

            if margin.low >= target {
                return margin.low;
            }
            if margin.high < target {
                best = best.max(margin.high);
                self.moves.swap_remove(index);
            }
        }
        best
    }

    /// Tries the moves from `first_move` on until one reaches the target.
    fn try_moves(&mut self, first_move: usize, target: Margin, mut best: Margin) -> Result<Margin, Stopped> {
        let uses_abdada = self.is_parallel && self.moves.len() - first_move >= MOVES_OF_A_LARGE_NODE;
        let mut is_first = true;

        while best < target
            && let Some(index) = (first_move..self.moves.len()).min_by_key(|&index| self.moves[index].rank)
        {
            // ABDADA never defers the first move, nor any move twice.
            let Move { child, rank } = &mut self.moves[index];
            if uses_abdada && !is_first && *rank < DEFERRED / 2 && self.table.claims.is_claimed(child.key) {
                *rank += DEFERRED;
                continue;
            }
            is_first = false;

            let child = self.moves.swap_remove(index).child;
            let _claim = if uses_abdada { Some(self.table.claims.claim(child.key)) } else { None };
            best = best.max(-self.test(&child, refuting_target(target))?);
        }
        Ok(best)
    }
}
