//! Remembers evaluations, since many orders of moves lead to the same position.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::evaluation::ask;
use super::{Evaluation, Evaluator};
use crate::game::Position;

/// About how much memory each half may take.
const HALF_BYTES: usize = 12 << 20;

type Half = FxHashMap<Position, u32>;

/// An evaluator with a memory of bounded size. When the newer half is full, the older one is forgotten.
pub struct EvaluationCache {
    evaluator: Box<dyn Evaluator + Send>,
    /// Newer first. The maps stay small, and so in the processor's cache, by holding only indices.
    halves: [(Half, Vec<Evaluation>); 2],
    bytes: usize,
    remembers: bool,
}

impl EvaluationCache {
    /// Without `remembers`, every position is evaluated afresh, as random evaluators need.
    pub fn new(evaluator: Box<dyn Evaluator + Send>, remembers: bool) -> EvaluationCache {
        EvaluationCache { evaluator, halves: Default::default(), bytes: 0, remembers }
    }

    pub fn get(&self, position: &Position) -> Option<&Evaluation> {
        self.halves
            .iter()
            .find_map(|(indices, evaluations)| Some(&evaluations[*indices.get(position)? as usize]))
    }

    /// Evaluates a batch, and gives `each` the index and evaluation of every position.
    pub fn evaluate(
        &mut self,
        positions: &[Position],
        mut each: impl FnMut(usize, &Evaluation),
    ) -> Result<()> {
        for (at, evaluation) in ask(self.evaluator.as_mut(), positions)?.into_iter().enumerate() {
            each(at, &evaluation);
            if self.remembers {
                self.remember(&positions[at], evaluation);
            }
        }
        Ok(())
    }

    fn remember(&mut self, position: &Position, evaluation: Evaluation) {
        self.bytes += size_of::<(Position, Evaluation)>() + size_of::<f32>() * position.board().line_count();
        if self.bytes > HALF_BYTES {
            self.halves.swap(0, 1);
            self.halves[0].0.clear();
            self.halves[0].1.clear();
            self.bytes = 0;
        }
        let (indices, evaluations) = &mut self.halves[0];
        indices.insert(*position, evaluations.len() as u32);
        evaluations.push(evaluation);
    }
}
