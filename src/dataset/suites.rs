//! The position sets that are built in. They are for measuring, never for training.

use anyhow::Result;

use super::JsonRows;
use crate::base::text;

/// A file of `datasets/`, compiled in.
pub struct Suite {
    pub name: &'static str,
    pub about: &'static str,
    content: &'static [u8],
}

macro_rules! suite {
    ($name:literal, $extension:literal, $about:literal) => {
        Suite {
            name: $name,
            about: $about,
            content: include_bytes!(concat!("../../datasets/", $name, $extension)),
        }
    };
}

pub(super) const BERLEKAMP: Suite =
    suite!("berlekamp", ".jsonl", "the problems of Elwyn Berlekamp's \"The Dots and Boxes Game\", chapter 3");

pub const SUITES: [Suite; 10] = [
    BERLEKAMP,
    suite!("3x3", ".jsonl.zst", "3x3 with 8 to 22 free lines"),
    suite!("4x4", ".jsonl.zst", "4x4 with 20 to 32 free lines"),
    suite!("5x5-late", ".jsonl.zst", "5x5 with 28 to 32 free lines"),
    suite!("5x5-middle", ".jsonl.zst", "5x5 with 33 to 37 free lines"),
    suite!("5x5-early", ".jsonl.zst", "5x5 with 38 to 42 free lines"),
    suite!("5x5-opening", ".jsonl.zst", "5x5 with 44 to 48 free lines"),
    suite!("7x7", ".jsonl.zst", "7x7 endgames with 36 to 66 free lines"),
    suite!("sizes", ".jsonl.zst", "13 boards from 1x1 to 6x4, with up to 30 free lines"),
    suite!("large", ".jsonl.zst", "5 boards from 6x6 to 20x20, with 13 free lines"),
];

impl Suite {
    pub fn named(name: &str) -> Option<&'static Suite> {
        SUITES.iter().find(|suite| suite.name.eq_ignore_ascii_case(name))
    }

    pub fn open(&self) -> Result<JsonRows> {
        Ok(JsonRows::new(text::unpack(self.content)?, self.name.into()))
    }
}

#[cfg(test)]
mod tests {
    use bytesize::ByteSize;
    use dotzero_core::stop::NEVER;
    use dotzero_solver::{Solver, TranspositionTable};

    use super::*;

    fn the_solver_agrees_with_every(step: usize) {
        let mut solver = Solver::new(TranspositionTable::new(ByteSize::mib(32)).unwrap(), 1);

        // This solver labelled some sets, so they are no second opinion.
        let own_labels = ["4x4", "5x5-early", "5x5-opening", "7x7"];
        for suite in SUITES.iter().filter(|suite| !own_labels.contains(&suite.name)) {
            for row in suite.open().unwrap().rows().step_by(step).map(Result::unwrap) {
                let margins = solver.margins(row.position(), NEVER).ok();
                assert_eq!(margins, row.margins, "{:?}", row.game.moves());
            }
        }
    }

    #[test]
    fn the_solver_agrees_with_a_sample_of_the_solved_sets() {
        the_solver_agrees_with_every(9);
    }

    mod slow_exhaustive {
        #[test]
        #[ignore = "slow"]
        fn the_solver_agrees_with_every_row_of_the_solved_sets() {
            super::the_solver_agrees_with_every(1);
        }
    }
}
