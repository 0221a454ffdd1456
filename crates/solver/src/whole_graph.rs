//! The game tree of whole graphs. It needs no preparation, and positions of one shape share their proofs.

use crate::compact_graph::CompactGraph;
use crate::game_tree::{GameTree, MoveList, Node};
use crate::key::Key;
use crate::move_ordering::{rank, worth_opening};
use crate::sacrifice::Sacrifice;

pub struct WholeGraphs {
    pub seed: u64,
}

impl WholeGraphs {
    #[inline]
    pub fn node(&self, sacrifice: Sacrifice, graph: CompactGraph) -> Node<CompactGraph> {
        Node { sacrifice, key: Key::of(&graph, self.seed), boxes: graph.boxes, shape: graph }
    }
}

impl GameTree for WholeGraphs {
    type Shape = CompactGraph;

    fn generate_moves(
        &self,
        Node { shape: graph, .. }: &Node<CompactGraph>,
        moves: &mut MoveList<CompactGraph>,
    ) {
        for index in worth_opening(graph) {
            let link = graph.links()[index];
            if !moves.admits(link.sacrifice()) {
                continue;
            }

            let mut rest = graph.clone();
            rest.open(index);
            moves.push(self.node(link.sacrifice(), rest), rank(graph, link, self.seed));
        }
    }
}
