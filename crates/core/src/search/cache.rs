//! Remembers evaluations, since many orders of moves lead to the same position.

use rustc_hash::FxHashMap;

use super::Evaluation;
use crate::game::Position;

/// About how much memory each half may take.
const HALF_BYTES: usize = 12 << 20;

/// A memory of bounded size. When the newer half is full, the older one is forgotten.
#[derive(Default)]
pub struct EvaluationCache {
    newer: Half,
    older: Half,
    newer_bytes: usize,
}

#[derive(Default)]
struct Half {
    /// The map stays small, and so in the processor's cache, by holding only indices.
    indices: FxHashMap<Position, u32>,
    evaluations: Vec<Evaluation>,
}

impl EvaluationCache {
    /// The evaluation of `position`, if it is remembered.
    pub fn get(&self, position: &Position) -> Option<&Evaluation> {
        self.newer.get(position).or_else(|| self.older.get(position))
    }

    pub fn insert(&mut self, position: &Position, evaluation: Evaluation) {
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
