//! Tree reuse: what one move's search found is kept for the next.

use super::tree::{Node, NodeId, ROOT, Tree, span};
use crate::game::Position;

impl Tree {
    /// The tree for a later position of the same game, with all that this one knows about it.
    pub fn advance_to(&self, position: Position) -> Tree {
        // The old root may carry noise, and nobody will answer the leaves that are still out. Sequential halving
        // needs a root with no visits.
        let is_reusable =
            |id| id != ROOT && self.waiting() == 0 && self.gumbel.is_none() && self.node(id).is_expanded();

        match self.find(&position) {
            Some(id) if is_reusable(id) => self.copy_subtree(id, position),
            _ => Tree::new(position, self.options),
        }
    }

    /// A tree whose root is the node `id`, which stands for `position`.
    fn copy_subtree(&self, id: NodeId, position: Position) -> Tree {
        let mut tree = Tree::new(position, self.options);

        // A proof from outside does not name the line that carries it, and a root must know that line.
        let ending = self.ending_by_children(id);
        *tree.node_mut(ROOT) = Node { parent: ROOT, forced: 0..0, ending, ..self.node(id).clone() };

        // Breadth first. A node that is not reached yet still points into the old tree's edges.
        let mut parent = ROOT;
        while let Some(node) = tree.nodes.get_mut(parent as usize) {
            let start = tree.edges.len();
            let tried = usize::from(node.tried);
            tree.edges.extend_from_slice(&self.edges[span(&node.edges)]);
            node.edges = start as u32..tree.edges.len() as u32;

            for edge in &mut tree.edges[start..start + tried] {
                let first_forced = tree.forced.len() as u32;
                tree.forced.extend_from_slice(self.forced_before(edge.child));
                let forced = first_forced..tree.forced.len() as u32;

                tree.nodes.push(Node { parent, forced, ..self.node(edge.child).clone() });
                edge.child = tree.nodes.len() as NodeId - 1;
            }
            parent += 1;
        }
        tree
    }

    /// The most visited node that stands for `wanted`, by whatever order of lines.
    pub(super) fn find(&self, wanted: &Position) -> Option<NodeId> {
        if wanted.board() != self.position.board() {
            return None;
        }
        self.find_below(ROOT, self.position, wanted)
    }

    fn find_below(&self, id: NodeId, position: Position, wanted: &Position) -> Option<NodeId> {
        if position == *wanted {
            return Some(id);
        }

        let on_the_way = self.tried_edges(id).iter().filter(|edge| !wanted.is_free(edge.line));
        let found = on_the_way.filter_map(|edge| {
            let mut after = position;
            self.play_edge(edge, &mut after);
            self.find_below(edge.child, after, wanted)
        });
        found.max_by_key(|&id| self.node(id).visits)
    }
}
