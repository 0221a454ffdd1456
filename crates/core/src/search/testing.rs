//! Evaluators that say what a test tells them to.

use anyhow::Result;

use super::{Evaluation, Evaluator, SearchOptions, SearchParams, Tree, grow};
use crate::game::Position;

/// The default options, as a constant.
pub const PLAIN: SearchOptions =
    SearchOptions { params: SearchParams::USUAL, reduce: true, prove: false, for_analysis: false };

/// An evaluator made of a closure.
pub struct Scripted<F>(pub F);

impl<F: FnMut(&Position) -> Evaluation> Evaluator for Scripted<F> {
    fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        Ok(positions.iter().map(&mut self.0).collect())
    }
}

/// Flat priors, and a level margin.
pub fn knows_nothing(position: &Position) -> Evaluation {
    Evaluation::new(position, |_| 0.0, [])
}

/// The tree after `sims` simulations, with `script` as the evaluator.
pub fn searched(
    position: Position,
    options: SearchOptions,
    sims: u32,
    script: impl FnMut(&Position) -> Evaluation,
) -> Tree {
    let mut tree = Tree::new(position, options);
    grow(&mut tree, &mut Scripted(script), sims).unwrap();
    tree
}
