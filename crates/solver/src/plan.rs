//! Which method solves a position. That is decided here, by pure functions.

use std::fmt;

use bytesize::ByteSize;
use dotzero_core::game::Position;

use crate::answer::Goal;

/// Below this difficulty, a search of whole graphs finds most of what it needs in the transposition table.
const LEAST_TO_SPLIT: usize = 14;
/// The same where every line's margin is wanted.
const LEAST_TO_SPLIT_FOR_EVERY_LINE: usize = 6;
/// A split whose table lacks a position still serves for it, if it has at most so many lines fewer than the root.
const LINES_BELOW_THE_ROOT: usize = 6;
/// No sweep has room for the layers of a table that is so many times the memory.
const MOST_OVERSIZE_FOR_A_SWEEP: usize = 512;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Alpha-beta search alone: for the smallest positions, and for those whose halves are too large to list.
    #[default]
    WholeGraphs,
    /// The product table fits into the memory.
    ProductTable,
    /// It does not, so a sweep goes through it layer by layer, or through as much of it as the memory allows.
    Sweep,
    /// It is too large even for that. A search ends in the blocks of it that fit.
    SearchIntoTable,
}

/// How a position is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub method: Method,
    /// The size of the whole product table.
    pub table: ByteSize,
}

impl Plan {
    pub const WHOLE_GRAPHS: Plan = Plan { method: Method::WholeGraphs, table: ByteSize(0) };

    /// For a product table of so many bytes.
    pub(crate) fn for_table(bytes: usize, memory: usize) -> Plan {
        let method = if bytes <= memory {
            Method::ProductTable
        } else if bytes / MOST_OVERSIZE_FOR_A_SWEEP <= memory {
            Method::Sweep
        } else {
            Method::SearchIntoTable
        };
        Plan { method, table: ByteSize(bytes as u64) }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let table = self.table.display().si();
        match self.method {
            Method::WholeGraphs => write!(f, "a search"),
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
    use std::io::Read;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use dotzero_core::stop::NEVER;
    use dotzero_core::testing::position;

    use super::*;
    use crate::{Checkpoints, Solver, SweepCheckpoint, TranspositionTable};

    #[derive(Default)]
    struct SweepSpy(AtomicBool);

    impl Checkpoints for SweepSpy {
        fn load(&self, _: u64) -> Option<Box<dyn Read>> {
            self.0.store(true, Ordering::Relaxed);
            None
        }

        fn offer(&self, _: SweepCheckpoint) {}
    }

    fn solver(memory: ByteSize) -> Solver {
        Solver::with_memory(TranspositionTable::new(ByteSize::mib(8)).unwrap(), memory, 1)
    }

    #[test]
    fn the_method_goes_by_the_position_the_goal_and_the_memory() {
        for (typed, goal, memory, method) in [
            ("2x2", Goal::Margin, ByteSize::gb(1), Some(Method::WholeGraphs)),
            ("2x2", Goal::EveryLine, ByteSize::gb(1), Some(Method::ProductTable)),
            ("4x4", Goal::Margin, ByteSize::gb(100), Some(Method::ProductTable)),
            ("4x4", Goal::Margin, ByteSize::mb(100), Some(Method::Sweep)),
            ("4x4", Goal::Margin, ByteSize::kb(1), Some(Method::WholeGraphs)),
            ("6x6", Goal::Margin, ByteSize::gb(1), None),
        ] {
            let plan = solver(memory).plan(&position(typed), goal, NEVER);
            assert_eq!(plan.map(|plan| plan.method), method, "{typed} {goal:?} {memory}: {plan:?}");
        }

        let printed =
            [1000, 10, 1].map(|megabytes| Plan::for_table(900_000_000, megabytes * 1_000_000).to_string());
        let expected = ["a table", "a sweep through a table", "a search that ends in part of a table"];
        assert_eq!(printed, expected.map(|method| format!("{method} of 900.0 MB")));
    }

    #[test]
    fn a_solve_sweeps_just_where_its_plan_says_so() {
        let position = position("4x4:0,1,2,3,4");
        let table = solver(ByteSize::gb(1)).plan(&position, Goal::EveryLine, NEVER).unwrap().table;

        for (memory, method) in [(2 * table.0, Method::ProductTable), (table.0 / 2, Method::Sweep)] {
            let spy = Arc::new(SweepSpy::default());
            let mut solver = solver(ByteSize(memory));
            solver.save_to(spy.clone());

            assert_eq!(solver.plan(&position, Goal::EveryLine, NEVER), Some(Plan { method, table }));
            assert!(solver.solve(&position, Goal::EveryLine, NEVER).meets(Goal::EveryLine, &position));
            assert_eq!(spy.0.load(Ordering::Relaxed), method == Method::Sweep);
        }
    }
}
