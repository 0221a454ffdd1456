//! What a file of rows holds, found in one pass and bounded memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use dotzero_core::game::Board;
use serde_json::{Map, Value};

use super::JsonRows;
use crate::stats::Columns;

/// Up to this many distinct positions, which take 96 MB, repeats are counted exactly.
const MOST_HASHES: usize = 12_000_000;

#[derive(Default)]
pub struct FileStatistics {
    pub rows: u64,
    pub columns: Columns,
    /// The position rows on each board.
    pub boards: Vec<(Board, u64)>,
}

impl FileStatistics {
    /// `tick` is called for each row.
    pub fn of(mut rows: JsonRows, tick: impl Fn()) -> Result<FileStatistics> {
        let (mut survey, mut distinct) = (FileStatistics::default(), Distinct::new(MOST_HASHES));
        while rows.advance()? {
            tick();
            let fields: Map<String, Value> = rows.get()?;
            survey.rows += 1;
            survey.columns.add_row(&fields);
            let is_list = |name| fields.get(name).is_some_and(Value::is_array);
            if fields.contains_key("width") && (is_list("moves") || is_list("drawn")) {
                let row = rows.row()?;
                let (position, board) = (row.position(), row.game.board());
                survey.columns.add("lines_left", position.free_count() as f64);
                row.policy.iter().for_each(|policy| {
                    survey.columns.add("policy_entropy", entropy(policy.iter().map(|p| p.1.into())))
                });
                match survey.boards.iter_mut().find(|(known, _)| *known == board) {
                    Some((_, count)) => *count += 1,
                    None => survey.boards.push((board, 1)),
                }
                // The future depends on the free lines alone, so the score does not make a position new.
                distinct
                    .add(BuildHasherDefault::<DefaultHasher>::default().hash_one((board, position.free())));
            }
        }
        let (positions, distinct) = (survey.boards.iter().map(|(_, count)| count).sum(), distinct.count());
        (0..positions).for_each(|at| survey.columns.add("repeated", f64::from(at >= distinct)));
        Ok(survey)
    }
}

/// In nats.
fn entropy(weights: impl Iterator<Item = f64> + Clone) -> f64 {
    let sum: f64 = weights.clone().sum();
    weights.filter(|&weight| weight > 0.0).map(|weight| weight / sum * (sum / weight).ln()).sum()
}

/// Counts distinct hashes. When there are too many to keep, it keeps a known share of them and estimates.
struct Distinct {
    hashes: Vec<u64>,
    most: usize,
    /// Only hashes that begin with this many zero bits are kept.
    zeros: u32,
}

impl Distinct {
    fn new(most: usize) -> Distinct {
        Distinct { hashes: Vec::new(), most, zeros: 0 }
    }

    fn add(&mut self, hash: u64) {
        self.hashes.extend((hash.leading_zeros() >= self.zeros).then_some(hash));
        if self.hashes.len() > self.most / 4 * 5 && self.tidy() > self.most {
            self.zeros += 1;
            self.hashes.retain(|hash| hash.leading_zeros() >= self.zeros);
        }
    }

    fn tidy(&mut self) -> usize {
        self.hashes.sort_unstable();
        self.hashes.dedup();
        self.hashes.len()
    }

    fn count(mut self) -> u64 {
        (self.tidy() as u64) << self.zeros
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use dotzero_core::rng::Rng;

    #[test]
    fn distinct_values_are_counted_exactly_and_then_closely() {
        for (values, tolerance) in [(3000, 0), (100_000, 6000)] {
            let mut distinct = Distinct::new(4000);
            (0..3 * values).for_each(|at| distinct.add(Rng::seeded(at % values).seed()));
            assert!(distinct.hashes.len() <= 5000);
            assert!(distinct.count().abs_diff(values) <= tolerance);
        }
    }
}
