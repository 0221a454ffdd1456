//! One simulation: down the tree to a leaf, and back up with what was found there.

use super::Evaluation;
use super::evaluation::worth;
use super::tree::{Edge, Node, NodeId, ROOT, Tree, UNPROVEN};
use crate::game::{Bounds, Candidates, Line, Margin, Outcome, Position, Value};

/// How far below its parent's value an untried line starts.
const FIRST_PLAY_PENALTY: f32 = 0.2;

/// A position that the search wants to know about.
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

pub enum Next {
    /// Answer it with [`Tree::apply`] or [`Tree::apply_exact`].
    Leaf(Leaf),
    /// The simulation met a known result, and is complete.
    Known,
    /// It met a leaf that is already out. Answer that first.
    Busy,
}

/// The exploration term of PUCT. `siblings` is the sum of the visits of all lines from the same node.
pub(super) fn exploration(cpuct: f32, prior: f32, siblings: u32, visits: u32) -> f32 {
    cpuct * (siblings as f32).sqrt() * prior / (1 + visits) as f32
}

impl Tree {
    /// Starts a simulation. Until it is answered it counts as a loss, which sends the next one elsewhere.
    pub fn next_leaf(&mut self) -> Next {
        let (mut id, mut position) = (ROOT, self.position);
        loop {
            let node = &mut self.nodes[id as usize];
            node.waiting += 1;
            if node.is_settled() {
                let value = node.value;
                self.back_up(id, Some(value));
                return Next::Known;
            } else if position.is_over() {
                self.settle(id, &position, 0);
                return Next::Known;
            } else if node.edges.is_empty() {
                if node.waiting > 1 {
                    self.back_up(id, None);
                    return Next::Busy;
                }
                let candidates = Candidates::of(&position, self.options.reduce);
                if candidates.len() > 1 || id == ROOT {
                    return Next::Leaf(Leaf { node: id, candidates, position });
                }
                // With nothing to choose there is nothing to ask.
                self.expand(id, candidates.lines().map(|line| (line, 1.0)));
            }
            id = self.enter(id, self.select(id), &mut position);
        }
    }

    /// Answers a leaf with a judgement.
    pub fn apply(&mut self, leaf: &Leaf, evaluation: &Evaluation) {
        let (mover, lead) = (leaf.position.mover(), leaf.position.lead());
        self.expand(leaf.node, leaf.candidates.lines().zip(evaluation.priors(&leaf.candidates)));
        self.back_up(leaf.node, Some(Value::new(mover, evaluation.value(lead))));
    }

    /// Answers a leaf other than the root with its exact margin.
    pub fn apply_exact(&mut self, leaf: &Leaf, margin: Margin) {
        self.settle(leaf.node, &leaf.position, margin);
    }

    /// Takes in bounds on the margin of one of the root's candidates, proven elsewhere.
    pub fn prove_line(&mut self, line: Line, margin: Bounds) {
        let Some(mut index) = self.edges_of(ROOT).iter().position(|edge| edge.line == line) else { return };
        let (first, tried) = (self.node(ROOT).edges.start as usize, self.node(ROOT).tried.into());
        if index > tried {
            self.edges.swap(first + index, first + tried);
            index = tried;
        }
        let (mover, lead) = (self.position.mover(), self.position.lead());
        let child = self.enter(ROOT, index, &mut self.position.clone());
        let known = self.node(child).ending.seen_by(mover);
        self.prove(child, Value::new(mover, known.and(margin + lead)));
    }

    fn expand(&mut self, id: NodeId, priors: impl Iterator<Item = (Line, f32)>) {
        let start = self.edges.len() as u32;
        self.edges.extend(priors.map(|(line, prior)| Edge { line, prior, child: ROOT }));
        self.nodes[id as usize].edges = start..self.edges.len() as u32;
        self.line_up(id);
    }

    /// The index of the candidate with the highest value plus exploration.
    fn select(&self, id: NodeId) -> usize {
        let (node, edges, cpuct) = (self.node(id), self.edges_of(id), self.options.cpuct);
        // Less the node's own evaluation, and the simulation that is choosing.
        let siblings = (node.visits + u32::from(node.waiting)).saturating_sub(2);
        let first_play = node.value.seen_by(node.mover) - FIRST_PLAY_PENALTY;
        let tried = usize::from(node.tried);
        // Untried lines differ only in their priors, so just the best of them competes.
        let mut best = match edges.get(tried) {
            Some(_) if id == ROOT && self.options.try_all => return tried,
            Some(edge) => (first_play + exploration(cpuct, edge.prior, siblings, 0), tried),
            None => (f32::MIN, 0),
        };
        for (index, edge) in edges[..tried].iter().enumerate() {
            let child = self.node(edge.child);
            let visits = child.visits + u32::from(child.waiting);
            let mut value = child.value.seen_by(node.mover);
            if child.waiting > 0 {
                value = (value * child.visits as f32 - f32::from(child.waiting)) / visits as f32;
            }
            let score = value + exploration(cpuct, edge.prior, siblings, visits);
            if score > best.0 && child.ending.seen_by(node.mover).high >= 0 {
                best = (score, index);
            }
        }
        best.1
    }

    /// Plays a node's candidate and returns the node that it leads to, which is made on the first visit.
    fn enter(&mut self, id: NodeId, index: usize, position: &mut Position) -> NodeId {
        let at = self.node(id).edges.start as usize + index;
        let edge = self.edges[at];
        let was_quiet = position.is_safe(edge.line);
        position.draw(edge.line);
        if index < self.node(id).tried.into() {
            self.forced_before(edge.child).iter().for_each(|&line| _ = position.draw(line));
            return edge.child;
        }
        let first_forced = self.forced.len() as u32;
        if self.options.reduce && !was_quiet {
            position.take_forced(|line| self.forced.push(line));
        }
        self.edges[at].child = self.nodes.len() as NodeId;
        self.nodes.push(Node::new(id, position, first_forced..self.forced.len() as u32));
        self.nodes[id as usize].tried += 1;
        self.line_up(id);
        self.edges[at].child
    }

    /// Ends a simulation at a position whose margin is known.
    fn settle(&mut self, id: NodeId, position: &Position, margin: Margin) {
        let (mover, lead) = (position.mover(), position.lead() + margin);
        self.back_up(id, Some(Value::new(mover, worth(lead))));
        if self.options.prove {
            self.prove(id, Value::new(mover, Bounds::exactly(lead)));
        }
    }

    /// Ends a simulation on every node of its path. Without a value it is taken back.
    fn back_up(&mut self, mut id: NodeId, found: Option<Value<f32>>) {
        loop {
            let node = &mut self.nodes[id as usize];
            node.waiting -= 1;
            if let Some(found) = found {
                node.visits += 1;
                if !node.is_settled() {
                    let mean = node.value.seen_by(node.mover);
                    node.value = Value::new(
                        node.mover,
                        mean + (found.seen_by(node.mover) - mean) / node.visits as f32,
                    );
                }
            }
            if id == ROOT {
                return;
            }
            id = node.parent;
        }
    }

    /// Records a proof, and passes on what follows for the nodes above.
    fn prove(&mut self, mut id: NodeId, mut ending: Value<Bounds>) {
        loop {
            let node = &mut self.nodes[id as usize];
            let known = node.ending.seen_by(node.mover);
            let bounds = known.and(ending.seen_by(node.mover));
            if bounds == known {
                return;
            }
            node.ending = Value::new(node.mover, bounds);
            if let Some(outcome) = bounds.outcome() {
                let sure = if outcome == Outcome::Loss { bounds.high } else { bounds.low };
                node.value = Value::new(node.mover, worth(sure));
            }
            if id == ROOT {
                return;
            }
            id = node.parent;
            ending = self.ending_by_lines(id);
        }
    }

    /// What a node's own lines prove of it.
    pub(super) fn ending_by_lines(&self, id: NodeId) -> Value<Bounds> {
        let mover = self.node(id).mover;
        let untried = (self.tried(id).len() < self.edges_of(id).len()).then_some(UNPROVEN);
        let choices = self.tried(id).iter().map(|edge| self.node(edge.child).ending.seen_by(mover));
        Value::new(mover, choices.chain(untried).reduce(Bounds::or).unwrap_or(UNPROVEN))
    }
}
