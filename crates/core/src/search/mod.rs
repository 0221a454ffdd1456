//! PUCT search with proofs, as in Silver et al., "Mastering the Game of Go without Human Knowledge", 2017.
//!
//! The search never calls a network. [`Tree::next_leaf`] hands out a position, and [`Tree::apply`] later takes
//! the answer, so that a driver can gather the leaves of many trees into one batch for an [`Evaluator`].
//!
//! Begin with [`grow`], which is the whole loop, and go on to `puct`, which is one simulation.

mod cache;
mod cost;
mod dirichlet_noise;
pub mod dot;
mod evaluation;
mod forecast;
mod gumbel;
mod outline;
mod params;
mod policy;
mod proofs;
mod puct;
mod result;
mod reuse;
mod rollout;
mod saved;
mod softmax;
mod tree;

pub mod testing;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, ensure};
pub use cache::EvaluationCache;
pub use cost::SearchCost;
pub use dirichlet_noise::{ALPHAS, default_alpha, dirichlet};
pub use evaluation::{
    BatchSize, Evaluation, Evaluator, EvaluatorFactory, PendingEvaluations, Worth, evaluate_checked,
    one_for_each, worth,
};
pub use forecast::Forecast;
pub use outline::{Folded, Outline, OutlineNode, Pruning};
pub use params::{FirstPlayBase, SearchParams};
pub use policy::choose;
pub use puct::{Leaf, Next};
pub use result::LineStats;
pub use rollout::{RolloutFactory, Rollouts, playout};
pub use saved::SavedTree;
pub use softmax::exponentiate;
pub use tree::{SearchOptions, Tree};

use crate::game::{Line, Position};

/// The line that `sims` simulations of PUCT search with `evaluator` find best. No solver is used.
pub fn best_line(position: &Position, evaluator: &mut dyn Evaluator, sims: u32) -> Result<Line> {
    ensure!(!position.is_over(), "the game is over: every line is drawn");

    let mut tree = Tree::new(*position, SearchOptions::default());
    grow(&mut tree, evaluator, sims)?;
    tree.branches().first().map(|best| best.line).context("there is no line to draw")
}

/// The whole search in its plainest form: one leaf at a time, until the tree holds `sims` simulations.
pub fn grow(tree: &mut Tree, evaluator: &mut dyn Evaluator, sims: u32) -> Result<()> {
    while !tree.is_expanded() || (tree.sims() < sims && !tree.is_finished()) {
        if let Next::Leaf(leaf) = tree.next_leaf() {
            let evaluations = evaluate_checked(evaluator, std::slice::from_ref(&leaf.position))?;
            tree.apply(&leaf, &evaluations[0]);
        }
    }
    Ok(())
}
