//! Proven results in the tree, and how they pass from a node to its parent.
//!
//! This is MCTS-Solver with bounds on the score. See Cazenave and Saffidine, "Score Bounded Monte-Carlo Tree
//! Search", 2010.

use super::tree::{NodeId, ROOT, Tree, UNPROVEN};
use crate::game::{Bounds, Line, Margin, Outcome, Position, Value};

impl Tree {
    /// What is proven of the mover's lead at the end of the game.
    pub fn ending(&self) -> Bounds {
        self.node(ROOT).ending.seen_by(self.position.mover())
    }

    /// Takes in bounds on the margin of one of the root's candidates, proven elsewhere.
    pub fn prove_line(&mut self, line: Line, margin: Bounds) {
        let Some(index) = self.edges_of(ROOT).iter().position(|edge| edge.line == line) else { return };
        let index = self.make_next_to_try(ROOT, index);

        let mut position = self.position;
        let child = self.descend(ROOT, index, &mut position);
        self.prove(child, Value::new(self.position.mover(), margin + self.position.lead()));
    }

    /// A line that the tree proves to end the game with at least `lead`, in a later position of its game.
    pub fn line_securing(&self, position: &Position, lead: Margin) -> Option<Line> {
        let id = self.find(position)?;
        let least_lead = |child| self.node(child).ending.seen_by(position.mover()).low;

        let edge = self.tried_edges(id).iter().find(|edge| least_lead(edge.child) >= lead)?;
        Some(edge.line)
    }

    /// Records a proof, and passes on what follows for the nodes above.
    pub(super) fn prove(&mut self, mut id: NodeId, mut ending: Value<Bounds>) {
        let worth = self.options.params.worth();

        loop {
            let node = self.node_mut(id);
            let known = node.ending.seen_by(node.mover);
            let bounds = known.and(ending.seen_by(node.mover));
            if bounds == known {
                return;
            }

            node.ending = Value::new(node.mover, bounds);
            if let Some(outcome) = bounds.outcome() {
                let closest_lead = if outcome == Outcome::Loss { bounds.high } else { bounds.low };
                node.value = Value::new(node.mover, worth.of(closest_lead));
            }

            if id == ROOT {
                return;
            }
            id = node.parent;
            ending = self.ending_by_children(id);
        }
    }

    /// What a node's children prove of it.
    pub(super) fn ending_by_children(&self, id: NodeId) -> Value<Bounds> {
        let mover = self.node(id).mover;
        let tried = self.tried_edges(id);
        let has_untried = tried.len() < self.edges_of(id).len();

        let endings = tried.iter().map(|edge| self.node(edge.child).ending.seen_by(mover));
        let best = match endings.reduce(Bounds::or) {
            Some(best) if has_untried => best.or(UNPROVEN),
            Some(best) => best,
            None => UNPROVEN,
        };
        Value::new(mover, best)
    }
}
