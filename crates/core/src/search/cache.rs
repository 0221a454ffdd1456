//! Remembers evaluations, since many orders of moves lead to the same position.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::evaluation::evaluate_checked;
use super::{Evaluation, Evaluator};
use crate::game::Position;

/// About how much memory each half may take.
const HALF_BYTES: usize = 12 << 20;

/// An evaluator with a memory of bounded size. When the newer half is full, the older one is forgotten.
pub struct EvaluationCache {
    evaluator: Box<dyn Evaluator + Send>,
    newer: Half,
    older: Half,
    newer_bytes: usize,
    remembers: bool,
}

#[derive(Default)]
struct Half {
    /// The map stays small, and so in the processor's cache, by holding only indices.
    indices: FxHashMap<Position, u32>,
    evaluations: Vec<Evaluation>,
}

impl EvaluationCache {
    /// Without `remembers`, every position is evaluated afresh, as random evaluators need.
    pub fn new(evaluator: Box<dyn Evaluator + Send>, remembers: bool) -> EvaluationCache {
        EvaluationCache {
            evaluator,
            newer: Half::default(),
            older: Half::default(),
            newer_bytes: 0,
            remembers,
        }
    }

    /// The evaluation of `position`, if it is remembered.
    pub fn get(&self, position: &Position) -> Option<&Evaluation> {
        self.newer.get(position).or_else(|| self.older.get(position))
    }

    /// Evaluates a batch, and gives `each` the index and evaluation of every position.
    pub fn evaluate(
        &mut self,
        positions: &[Position],
        mut each: impl FnMut(usize, &Evaluation),
    ) -> Result<()> {
        let evaluations = evaluate_checked(self.evaluator.as_mut(), positions)?;

        for (index, evaluation) in evaluations.into_iter().enumerate() {
            each(index, &evaluation);
            if self.remembers {
                self.remember(&positions[index], evaluation);
            }
        }
        Ok(())
    }

    fn remember(&mut self, position: &Position, evaluation: Evaluation) {
        self.newer_bytes +=
            size_of::<(Position, Evaluation)>() + size_of::<f32>() * position.board().line_count();
        if self.newer_bytes > HALF_BYTES {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
            self.newer_bytes = 0;
        }

        self.newer.insert(position, evaluation);
    }
}

impl Half {
    fn get(&self, position: &Position) -> Option<&Evaluation> {
        let &index = self.indices.get(position)?;
        Some(&self.evaluations[index as usize])
    }

    fn insert(&mut self, position: &Position, evaluation: Evaluation) {
        self.indices.insert(*position, self.evaluations.len() as u32);
        self.evaluations.push(evaluation);
    }

    fn clear(&mut self) {
        self.indices.clear();
        self.evaluations.clear();
    }
}
