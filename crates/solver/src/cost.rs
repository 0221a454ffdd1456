//! What a position costs to solve, so that a player can tell what is within its reach.
//!
//! The unit is one evaluation of the network. Costs go by a position's difficulty and never by a clock, so they repeat.

use std::time::Duration;

use bytesize::ByteSize;
use dotzero_core::game::Position;

use crate::Solver;

/// A position of this difficulty takes the solver about as long as one evaluation takes the network.
pub const ONE_EVALUATION: usize = 13;
const EVALUATION_TIME: Duration = Duration::from_micros(100);
/// The most for a player's tables, where memory is not short. All but the hardest positions take a few megabytes.
pub const PLAYERS_MEMORY: ByteSize = ByteSize::mib(512);
/// Beyond this, a position's tables outgrow that, and the cost leaps.
const MOST_DIFFICULTY: usize = 38;
/// Of a table, with each step of difficulty.
const GROWTH: f64 = 1.78;

/// Up to this difficulty a position takes a fraction of a second.
const EASY: usize = 33;
/// Clearing a larger transposition table takes longer than an easy position.
const TABLE_FOR_AN_EASY_POSITION: ByteSize = ByteSize::mib(8);
/// Each further step of difficulty doubles that.
const HARDEST_FOR_A_SMALL_TABLE: i32 = 37;

pub fn evaluations_in(time: Duration) -> f64 {
    time.div_duration_f64(EVALUATION_TIME)
}

/// Whether a position can be solved in the time of this many evaluations, and in this memory.
pub(crate) fn is_affordable(position: &Position, evaluations: f64, memory: ByteSize) -> bool {
    Solver::difficulty(position).is_some_and(|difficulty| difficulty <= affordable(evaluations, memory))
}

/// The time that a position takes to solve, in evaluations: that of listing its halves, and that of their product.
pub fn solving_cost(difficulty: usize) -> f64 {
    let steps = difficulty as i32 - ONE_EVALUATION as i32;
    1.25f64.powi(steps) + GROWTH.powi(steps - 9)
}

/// The highest difficulty that can be solved in the time of this many evaluations, and in this memory.
pub fn affordable(evaluations: f64, memory: ByteSize) -> usize {
    let shortage = PLAYERS_MEMORY.as_u64() as f64 / memory.as_u64() as f64;
    let fits = |difficulty: usize| GROWTH.powi((MOST_DIFFICULTY - difficulty) as i32) >= shortage;

    (ONE_EVALUATION..=MOST_DIFFICULTY)
        .rfind(|&difficulty| solving_cost(difficulty) <= evaluations && fits(difficulty))
        .unwrap_or(ONE_EVALUATION)
}

/// Whether a position takes more than a fraction of a second.
pub fn is_hard(position: &Position) -> bool {
    Solver::difficulty(position) > Some(EASY)
}

/// The memory of a solve whose split takes so much.
pub fn with_transposition_table(position: &Position, for_split: ByteSize) -> ByteSize {
    for_split + transposition_table_size(position, ByteSize(for_split.as_u64() / 15 * 16))
}

/// The transposition table's share of a solve's `memory`. The rest is for a split.
pub fn transposition_table_size(position: &Position, memory: ByteSize) -> ByteSize {
    // Beside a product table that fits, the search is short, and needs about a hundredth of its size.
    let steps = Solver::difficulty(position).unwrap_or(0) as i32 - HARDEST_FOR_A_SMALL_TABLE;
    let enough = TABLE_FOR_AN_EASY_POSITION.as_u64() as f64 * 2f64.powi(steps);
    let share = (memory.as_u64() / 16).min(enough as u64);
    ByteSize(share.max(TABLE_FOR_AN_EASY_POSITION.as_u64()).min(memory.as_u64() / 4 * 3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reach_falls_where_memory_is_short() {
        let reach = |evaluations, mib| affordable(evaluations, ByteSize::mib(mib));
        assert_eq!([4096, 512, 128, 32].map(|mib| reach(1e9, mib)), [38, 38, 35, 33]);
        assert_eq!(reach(100.0, 32), reach(100.0, 512));
    }
}
