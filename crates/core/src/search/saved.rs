//! The top of a tree in a form that can be stored, and from which a later search goes on.
//!
//! A node whose lines were left out keeps its visits and its value, and is evaluated again when the search comes by.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::tree::{NodeId, ROOT, Tree};
use super::{Evaluation, Forecast, SearchOptions};
use crate::game::{Bounds, Candidates, Line, Position, Symmetry, Value};

#[derive(Clone, Deserialize, Serialize)]
pub struct SavedTree {
    root: SavedNode,
    /// Each of the root's candidates, tried or not.
    priors: Vec<(usize, f32)>,
}

/// Its value and ending are its mover's.
#[derive(Clone, Deserialize, Serialize)]
struct SavedNode {
    visits: u32,
    value: f32,
    ending: Bounds,
    /// Below the root: the chance and the final lead, which not every network knows.
    forecast: Option<(f32, Option<f32>)>,
    /// The captures that lead to it.
    forced: Vec<usize>,
    /// By line.
    below: Vec<(usize, SavedNode)>,
}

impl SavedTree {
    pub fn sims(&self) -> u32 {
        self.root.visits.saturating_sub(1)
    }

    pub fn is_proven(&self) -> bool {
        self.root.ending.outcome().is_some()
    }

    /// The root and its lines, for `position`, which `image` makes of the one that was saved.
    pub fn root(&self, position: Position, image: Symmetry, options: SearchOptions) -> Result<Tree> {
        let mut tree = Tree::new(position, options);
        let prior = |&(line, prior): &(usize, f32)| Ok((image.line(position.board().line(line)?), prior));
        tree.expand(ROOT, self.priors.iter().map(prior).collect::<Result<Vec<_>>>()?.into_iter());

        tree.restore_node(ROOT, &self.root);
        for (line, saved) in &self.root.below {
            let line = image.line(position.board().line(*line)?);
            tree.restore_child(ROOT, line, saved, position);
        }
        Ok(tree)
    }

    /// The same with all that was saved. Only the root's priors were, so `evaluate` gives the others.
    pub fn tree(
        &self,
        position: Position,
        image: Symmetry,
        options: SearchOptions,
        evaluate: &mut dyn FnMut(&Position) -> Result<Evaluation>,
    ) -> Result<Tree> {
        let mut tree = self.root(position, image, options)?;
        let mut waiting = Vec::new();

        for (edge, (_, saved)) in tree.tried_edges(ROOT).iter().zip(&self.root.below) {
            let mut after = position;
            tree.play_edge(edge, &mut after);
            waiting.push((edge.child, saved, after));
        }

        while let Some((id, saved, position)) = waiting.pop() {
            // In a mirror, a loop may be taken from its other end. What follows is then no mirror of what was saved.
            let is_taken = |&line: &usize| {
                position
                    .board()
                    .line(line)
                    .is_ok_and(|line| tree.forced_before(id).contains(&image.line(line)))
            };
            if saved.below.is_empty()
                || saved.forced.len() != tree.forced_before(id).len()
                || !saved.forced.iter().all(is_taken)
            {
                continue;
            }

            let lines = saved.below.iter().map(|&(line, _)| Ok(image.line(position.board().line(line)?)));
            let lines: Vec<Line> = lines.collect::<Result<_>>()?;

            // In a mirror, another of several equal lines may stand for them all.
            let candidates = Candidates::of(&position, options.reduce);
            let chosen =
                |group: &[Line]| *group.iter().find(|line| lines.contains(line)).unwrap_or(&group[0]);
            tree.expand(id, candidates.groups().map(chosen).zip(evaluate(&position)?.priors(&candidates)));

            for (&line, (_, saved)) in lines.iter().zip(&saved.below) {
                waiting.extend(
                    tree.restore_child(id, line, saved, position).map(|(id, after)| (id, saved, after)),
                );
            }
        }
        Ok(tree)
    }
}

impl Tree {
    /// All the root's lines, and about so many of the most visited nodes, as they are in the mirror `image`.
    pub fn saved(&self, nodes: usize, image: Symmetry) -> SavedTree {
        SavedTree {
            root: self.saved_node(ROOT, self.min_visits_for(nodes), image),
            priors: self
                .edges_of(ROOT)
                .iter()
                .map(|edge| (image.line(edge.line).index(), edge.prior))
                .collect(),
        }
    }

    fn saved_node(&self, id: NodeId, min_visits: u32, image: Symmetry) -> SavedNode {
        let node = self.node(id);
        let edges = self.tried_edges(id).iter();

        SavedNode {
            visits: node.visits,
            value: node.value.seen_by(node.mover),
            ending: node.ending.seen_by(node.mover),
            forecast: self.forecasts.get(&id).map(|(_, mean)| (mean.chance, Some(mean.final_lead))),
            forced: self.forced_before(id).iter().map(|&line| image.line(line).index()).collect(),
            below: edges
                .filter(|edge| id == ROOT || self.node(edge.child).visits >= min_visits)
                .map(|edge| (image.line(edge.line).index(), self.saved_node(edge.child, min_visits, image)))
                .collect(),
        }
    }

    /// The new node, and its position. `None` if the line is no candidate.
    fn restore_child(
        &mut self,
        parent: NodeId,
        line: Line,
        saved: &SavedNode,
        mut position: Position,
    ) -> Option<(NodeId, Position)> {
        let index = self.edges_of(parent).iter().position(|edge| edge.line == line)?;
        let index = self.make_next_to_try(parent, index);

        let child = self.descend(parent, index, &mut position);
        self.restore_node(child, saved);
        Some((child, position))
    }

    fn restore_node(&mut self, id: NodeId, saved: &SavedNode) {
        let node = self.node_mut(id);
        node.visits = saved.visits;
        node.value = Value::new(node.mover, saved.value);
        node.ending = Value::new(node.mover, saved.ending);

        if let Some((chance, final_lead)) = saved.forecast {
            let mean = Forecast { chance, final_lead: final_lead.unwrap_or(f32::NAN) };
            self.forecasts.insert(id, (saved.visits, mean));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;
    use crate::search::{EvaluatorFactory, RolloutFactory, grow};
    use crate::testing::{BruteForce, board, random_position};

    #[test]
    fn a_loop_that_a_mirror_takes_from_its_other_end_gets_no_wrong_proof() {
        let mut evaluator = RolloutFactory.new_evaluator(&mut Rng::seeded(1)).unwrap();
        let options = SearchOptions { prove: true, for_analysis: true, ..SearchOptions::default() };
        let truth = BruteForce::new(board("3x3"));
        let unchanged = board("3x3").symmetries().next().unwrap();

        // A loop of six, above three boxes with all their sides free.
        for opening in ["", ",4", ",5", ",7", ",9", ",11", ",12"] {
            let position: Position = format!("3x3:0,1,2,3,6,8,10,13,14,15,16{opening}").parse().unwrap();
            let mut tree = Tree::new(position, options);
            grow(&mut tree, evaluator.as_mut(), 2000).unwrap();

            for image in board("3x3").symmetries() {
                let mirror = Position::unscored(position.board(), image.free_lines(&position));
                let mirror = mirror.with_score(position.score(), position.mover()).unwrap();
                let evaluate = &mut |position: &Position| Ok(Evaluation::new(position, |_| 0.0, []));
                let resumed = tree.saved(2000, unchanged).tree(mirror, image, options, evaluate).unwrap();

                let mut waiting = vec![(ROOT, mirror)];
                while let Some((id, position)) = waiting.pop() {
                    let Bounds { low, high } = resumed.node(id).ending.seen_by(position.mover());
                    assert!((low..=high).contains(&(position.lead() + truth.margin(&position))));

                    for edge in resumed.tried_edges(id) {
                        let mut after = position;
                        resumed.play_edge(edge, &mut after);
                        waiting.push((edge.child, after));
                    }
                }
            }
        }
    }

    #[test]
    fn a_search_that_goes_on_in_a_mirror_has_the_same_visits_and_proves_the_truth() {
        let mut rng = Rng::seeded(1);
        let truth = BruteForce::new(board("3x3"));
        let mut evaluator = RolloutFactory.new_evaluator(&mut rng).unwrap();
        let options = SearchOptions { prove: true, for_analysis: true, ..SearchOptions::default() };

        for image in (0..8).flat_map(|_| board("3x3").symmetries()) {
            let position = random_position(board("3x3"), 13, &mut rng);
            let mut tree = Tree::new(position, options);
            grow(&mut tree, evaluator.as_mut(), 150).unwrap();

            let mirror = Position::unscored(position.board(), image.free_lines(&position));
            let mirror = mirror.with_score(position.score(), position.mover()).unwrap();
            let evaluate = &mut |position: &Position| Ok(Evaluation::new(position, |_| 0.0, []));

            // Saved in a third orientation, as the kept analysis does.
            let saved = tree.saved(60, image.inverse());
            let back = saved.root(position, image, options).unwrap();
            assert_eq!(back.branches()[0].visits, tree.branches()[0].visits);
            assert!(back.branches().iter().all(|branch| position.is_free(branch.line)));

            let unchanged = position.board().symmetries().next().unwrap();
            let mut resumed = tree.saved(60, unchanged).tree(mirror, image, options, evaluate).unwrap();
            assert_eq!((resumed.sims(), resumed.value()), (tree.sims(), tree.value()));
            assert!(tree.is_finished() || resumed.nodes.len() > 1 + resumed.branches().len());

            grow(&mut resumed, evaluator.as_mut(), u32::MAX).unwrap();
            for branch in resumed.branches() {
                let lead = mirror.lead() + truth.line_margin(&mirror, branch.line);
                assert!((branch.ending.low..=branch.ending.high).contains(&lead));
            }
        }
    }
}
