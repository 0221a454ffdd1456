//! What a network is fitted to.

use dotzero_core::game::{Margin, Position, Symmetry};
use dotzero_core::search::Worth;

/// What the network is to say about a position.
#[derive(Clone)]
pub struct Example {
    pub position: Position,
    pub margin: Margin,
    /// The value target, for the mover, if there is a better one than the margin gives.
    pub value: Option<f32>,
    pub lines: LineLabels,
    /// How a margin becomes a value.
    pub worth: Worth,
}

impl Example {
    /// The same, mirrored or turned.
    pub fn image(self, symmetry: Symmetry) -> Example {
        let unscored = Position::unscored(self.position.board(), symmetry.free_lines(&self.position));
        let position =
            unscored.with_score(self.position.score(), self.position.mover()).expect("it has as many boxes");

        let mut order = Vec::from_iter(self.position.free_lines().map(|line| symmetry.line(line)).zip(0..));
        order.sort_unstable();
        let lines = match &self.lines {
            LineLabels::Shares(shares) => {
                LineLabels::Shares(order.iter().map(|&(_, old)| shares[old]).collect())
            }
            LineLabels::Margins(margins) => {
                LineLabels::Margins(order.iter().map(|&(_, old)| margins[old]).collect())
            }
        };
        Example { position, lines, ..self }
    }
}

/// A number for each free line, lowest first.
#[derive(Clone, Debug, PartialEq)]
pub enum LineLabels {
    /// A search's policy. They sum to 1.
    Shares(Vec<f32>),
    /// From the solver.
    Margins(Vec<Margin>),
}

/// Where a learner gets its examples from, such as a replay buffer.
pub trait Examples: Sync {
    fn count(&self) -> usize;

    fn example(&self, index: usize) -> Example;

    fn chosen(&self, indices: &[usize]) -> Vec<Example> {
        indices.iter().map(|&index| self.example(index)).collect()
    }
}

impl Examples for Vec<Example> {
    fn count(&self) -> usize {
        self.len()
    }

    fn example(&self, index: usize) -> Example {
        self[index].clone()
    }
}
