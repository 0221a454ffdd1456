//! One simulation: selection by PUCT down to a leaf, expansion of that leaf, and backup of its value.

use super::tree::{Edge, Node, NodeId, ROOT, Tree};
use super::{Evaluation, FirstPlayBase, Forecast, SearchParams};
use crate::game::{Bounds, Candidates, Line, Margin, Position, Side, Value};

/// A position that the search wants evaluated.
pub struct Leaf {
    node: NodeId,
    candidates: Candidates,
    pub position: Position,
}

impl Leaf {
    pub fn is_root(&self) -> bool {
        self.node == ROOT
    }
}

/// Where a simulation has got to.
pub enum Next {
    /// Answer it with [`Tree::apply`] or [`Tree::apply_exact`].
    Leaf(Leaf),
    /// The simulation met a known result, and is complete.
    Known,
    /// It met a leaf that still awaits its evaluation. Answer that first.
    Collision,
}

/// The PUCT formula, `Q + U`. Each simulation follows the line with the highest score.
fn puct_score(value: f32, cpuct: f32, prior: f32, total_visits: u32, visits: u32) -> f32 {
    value + exploration(cpuct, prior, total_visits, visits)
}

/// The exploration term of PUCT: `U = c · P · √ΣN / (1 + N)`, where the sum is over all lines from the same node.
pub(super) fn exploration(cpuct: f32, prior: f32, total_visits: u32, visits: u32) -> f32 {
    cpuct * (total_visits as f32).sqrt() * prior / (1 + visits) as f32
}

/// The value that is assumed for a line from `parent` that was never tried.
pub(super) fn first_play_urgency(parent: &Node, params: &SearchParams) -> f32 {
    let base = match params.fpu_base {
        FirstPlayBase::Parent => parent.value.seen_by(parent.mover),
        FirstPlayBase::Draw => 0.0,
    };
    base - params.fpu as f32
}

// A simulation that waits for its evaluation counts as a loss, which sends the next one elsewhere.
impl Node {
    pub(super) fn visits_with_virtual_loss(&self) -> u32 {
        self.visits + u32::from(self.virtual_loss)
    }

    fn value_with_virtual_loss(&self, side: Side) -> f32 {
        let value = self.value.seen_by(side);
        if self.virtual_loss == 0 {
            return value;
        }

        let total = value * self.visits as f32 - f32::from(self.virtual_loss);
        total / self.visits_with_virtual_loss() as f32
    }
}

impl Tree {
    /// Starts a simulation, and follows it down to a leaf. Until that is answered, its path bears a virtual loss.
    pub fn next_leaf(&mut self) -> Next {
        let mut id = ROOT;
        let mut position = self.position;

        loop {
            self.node_mut(id).virtual_loss += 1;
            let node = self.node(id);

            if node.is_proven() {
                let Node { mover, value, ending, .. } = *node;
                self.backup(id, value);
                self.note_forecast(id, mover, || Forecast::proven(ending.seen_by(mover)));
                return Next::Known;
            }
            if position.is_over() {
                self.backup_exact(id, &position, 0);
                return Next::Known;
            }

            if !node.is_expanded() {
                if node.virtual_loss > 1 {
                    self.revert_virtual_loss(id);
                    return Next::Collision;
                }

                let candidates = Candidates::of(&position, self.options.reduce);
                if candidates.len() > 1 || id == ROOT {
                    return Next::Leaf(Leaf { node: id, candidates, position });
                }
                // With nothing to choose there is nothing to ask.
                self.expand(id, candidates.lines().map(|line| (line, 1.0)));
            }

            let by_gumbel = if id == ROOT { self.select_by_gumbel() } else { None };
            let index = by_gumbel.unwrap_or_else(|| self.select(id));
            id = self.descend(id, index, &mut position);
        }
    }

    /// Answers a leaf with its evaluation: expands it with the priors, and backs up the value.
    pub fn apply(&mut self, leaf: &Leaf, evaluation: &Evaluation) {
        let priors = evaluation.priors(&leaf.candidates);
        self.expand(leaf.node, leaf.candidates.lines().zip(priors));

        let value = evaluation.value_by(self.options.params.worth(), leaf.position.lead());
        self.backup(leaf.node, Value::new(leaf.position.mover(), value));
        self.note_forecast(leaf.node, leaf.position.mover(), || evaluation.forecast(leaf.position.lead()));
    }

    /// Answers a leaf other than the root with its exact margin.
    pub fn apply_exact(&mut self, leaf: &Leaf, margin: Margin) {
        self.backup_exact(leaf.node, &leaf.position, margin);
    }

    /// The index of a node's edge with the highest PUCT score.
    fn select(&self, id: NodeId) -> usize {
        let node = self.node(id);
        let edges = self.edges_of(id);
        let tried = usize::from(node.tried);
        let params = &self.options.params;
        // ΣN over the children: take away the visit that expanded this node, and our own virtual loss.
        let total_visits = node.visits_with_virtual_loss().saturating_sub(2);

        let mut best_index = 0;
        let mut best_score = f32::MIN;

        // Untried lines differ only in their priors, so just the best of them competes.
        if let Some(untried) = edges.get(tried) {
            if id == ROOT && self.options.for_analysis {
                return tried;
            }
            best_index = tried;
            best_score =
                puct_score(first_play_urgency(node, params), params.cpuct, untried.prior, total_visits, 0);
        }

        for (index, edge) in edges[..tried].iter().enumerate() {
            let child = self.node(edge.child);
            let value = child.value_with_virtual_loss(node.mover);
            let score =
                puct_score(value, params.cpuct, edge.prior, total_visits, child.visits_with_virtual_loss());

            if score > best_score && !child.is_proven_loss_for(node.mover) {
                best_index = index;
                best_score = score;
            }
        }
        best_index
    }

    /// Plays a node's edge in `position`, and returns the child that it leads to.
    pub(super) fn descend(&mut self, id: NodeId, index: usize, position: &mut Position) -> NodeId {
        if index >= self.node(id).tried.into() {
            return self.add_child(id, index, position);
        }

        let edge = self.edges_of(id)[index];
        self.play_edge(&edge, position);
        edge.child
    }

    /// Plays an edge for the first time, with the forced captures that follow, and makes its node.
    fn add_child(&mut self, parent: NodeId, index: usize, position: &mut Position) -> NodeId {
        let line = self.edges_of(parent)[index].line;
        let was_safe = position.is_safe(line);
        position.draw(line);

        let first_forced = self.forced.len() as u32;
        if self.options.reduce && !was_safe {
            position.take_forced(|line| self.forced.push(line));
        }

        let child = self.nodes.len() as NodeId;
        self.nodes.push(Node::new(parent, position, first_forced..self.forced.len() as u32));
        self.edges_of_mut(parent)[index].child = child;
        self.node_mut(parent).tried += 1;
        self.put_best_untried_first(parent);
        child
    }

    /// Gives a node its edges.
    pub(super) fn expand(&mut self, id: NodeId, priors: impl Iterator<Item = (Line, f32)>) {
        let start = self.edges.len() as u32;
        self.edges.extend(priors.map(|(line, prior)| Edge { line, prior, child: ROOT }));

        self.node_mut(id).edges = start..self.edges.len() as u32;
        self.put_best_untried_first(id);
    }

    /// Ends a simulation: each node of its path trades the virtual loss for a visit, and takes `value` into its mean.
    fn backup(&mut self, leaf: NodeId, value: Value<f32>) {
        self.update_path(leaf, |node| {
            node.virtual_loss -= 1;
            node.visits += 1;

            if !node.is_proven() {
                let mean = node.value.seen_by(node.mover);
                let step = (value.seen_by(node.mover) - mean) / node.visits as f32;
                node.value = Value::new(node.mover, mean + step);
            }
        });
    }

    /// Ends a simulation at a position whose margin is known.
    fn backup_exact(&mut self, leaf: NodeId, position: &Position, margin: Margin) {
        let final_lead = position.lead() + margin;
        self.backup(leaf, Value::new(position.mover(), self.options.params.worth().of(final_lead)));
        self.note_forecast(leaf, position.mover(), || Forecast::proven(Bounds::exactly(final_lead)));

        if self.options.prove {
            self.prove(leaf, Value::new(position.mover(), Bounds::exactly(final_lead)));
        }
    }

    /// Takes a simulation back.
    fn revert_virtual_loss(&mut self, leaf: NodeId) {
        self.update_path(leaf, |node| node.virtual_loss -= 1);
    }

    /// Updates each node from `id` up to the root.
    fn update_path(&mut self, mut id: NodeId, update: impl Fn(&mut Node)) {
        loop {
            let node = self.node_mut(id);
            update(node);
            if id == ROOT {
                return;
            }
            id = node.parent;
        }
    }
}
