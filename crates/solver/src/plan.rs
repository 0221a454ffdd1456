//! Which method solves a position. That is decided here, by pure functions.

use std::fmt;
use std::time::Duration;

use bytesize::ByteSize;
use dotzero_core::game::Position;
use serde::Serialize;

use crate::answer::Goal;

/// Below this difficulty, a search of whole graphs finds most of what it needs in the transposition table.
const LEAST_TO_SPLIT: usize = 14;
/// The same where every line's margin is wanted.
const LEAST_TO_SPLIT_FOR_EVERY_LINE: usize = 6;
/// A split whose table lacks a position still serves for it, if it has at most so many lines fewer than the root.
const LINES_BELOW_THE_ROOT: usize = 6;
/// Below this difficulty, solving a position is quicker than reading its margin from a disk.
pub(crate) const LEAST_TO_LOOK_UP: usize = 24;
/// A smaller table is worked out again about as soon as it is read.
pub(crate) const LEAST_BYTES_TO_KEEP: usize = 300_000_000;

// On one core with AVX2, in nanoseconds. A table's include the system's time for fresh pages.
const TIME_FOR_A_STATE: f64 = 1000.0;
const TIME_FOR_A_PLACE_OF_A_TABLE: f64 = 1.6;
const TIME_FOR_A_PLACE_OF_A_SWEEP: f64 = 4.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Alpha-beta search alone: for the smallest positions, and for those whose halves are too large to list.
    #[default]
    WholeGraphs,
    /// A table that was kept has the answer.
    KeptTable,
    /// The product table fits into the memory.
    ProductTable,
    /// It does not, or it is to be kept, so a sweep goes through it layer by layer.
    Sweep,
    /// It is too large even for that. A search ends in the parts of it that fit.
    SearchIntoTable,
}

/// How a position is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub method: Method,
    /// The size of the whole product table.
    pub table: ByteSize,
    /// For all of that. If it does not fit, this is the least that a sweep would need.
    pub needs: Needs,
    /// What a sweep takes beyond its needs, because it is there. It then reads less.
    pub spare_memory: ByteSize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// On one core.
    pub time: Duration,
    pub memory: ByteSize,
    pub disk: ByteSize,
}

impl Needs {
    fn new(nanoseconds: f64, bytes: usize, disk: ByteSize) -> Needs {
        Needs { time: Duration::from_secs_f64(nanoseconds / 1e9), memory: ByteSize(bytes as u64), disk }
    }

    pub(crate) fn of_table(bytes: usize) -> Needs {
        Needs::new(bytes as f64 * TIME_FOR_A_PLACE_OF_A_TABLE, bytes, ByteSize(0))
    }

    pub(crate) fn of_sweep(margins: usize, bytes: usize, disk: ByteSize) -> Needs {
        Needs::new(margins as f64 * TIME_FOR_A_PLACE_OF_A_SWEEP, bytes, disk)
    }

    pub(crate) fn with_halves(self, states: usize, bytes: usize) -> Needs {
        let listing = Needs::new(states as f64 * TIME_FOR_A_STATE, bytes, ByteSize(0));
        Needs { time: self.time + listing.time, memory: self.memory + listing.memory, ..self }
    }
}

impl Plan {
    pub(crate) fn without_table(method: Method) -> Plan {
        Plan { method, ..Plan::default() }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table = self.table.display().si();
        match self.method {
            Method::WholeGraphs => write!(f, "a search"),
            Method::KeptTable => write!(f, "a table that was kept"),
            Method::ProductTable => write!(f, "a table of {table}"),
            Method::Sweep => write!(f, "a sweep through a table of {table}"),
            Method::SearchIntoTable => write!(f, "a search that ends in part of a table of {table}"),
        }
    }
}

pub(crate) fn is_worth_a_split(difficulty: usize, goal: Goal) -> bool {
    difficulty >= if goal == Goal::EveryLine { LEAST_TO_SPLIT_FOR_EVERY_LINE } else { LEAST_TO_SPLIT }
}

/// Whether what holds for a split of `root` is likely to hold for `position`.
pub(crate) fn is_near(root: &Position, position: &Position) -> bool {
    root.board() == position.board()
        && root.free_count().abs_diff(position.free_count()) <= LINES_BELOW_THE_ROOT
}

#[cfg(test)]
mod tests {
    use dotzero_core::stop::NEVER;
    use dotzero_core::testing::position;

    use super::*;
    use crate::{Solver, TranspositionTable};

    fn solver(memory: ByteSize) -> Solver {
        Solver::with_memory(TranspositionTable::new(ByteSize::mib(8)).unwrap(), memory, 1)
    }

    #[test]
    fn the_method_goes_by_the_position_the_goal_and_the_memory() {
        for (typed, goal, memory, method) in [
            ("2x2", Goal::Margin, ByteSize::gb(1), Some(Method::WholeGraphs)),
            ("2x2", Goal::EveryLine, ByteSize::gb(1), Some(Method::ProductTable)),
            ("4x4", Goal::Margin, ByteSize::gb(100), Some(Method::ProductTable)),
            ("3x4", Goal::Margin, ByteSize::mb(15), Some(Method::Sweep)),
            ("3x4", Goal::Margin, ByteSize::mb(4), Some(Method::SearchIntoTable)),
            ("4x4", Goal::Margin, ByteSize::kb(1), Some(Method::WholeGraphs)),
            ("6x6", Goal::Margin, ByteSize::gb(1), None),
        ] {
            let plan = solver(memory).plan(&position(typed), goal, NEVER);
            assert_eq!(plan.map(|plan| plan.method), method, "{typed} {goal:?} {memory}: {plan:?}");
        }
    }
}
