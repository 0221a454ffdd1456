//! Reads the position sets that are built in.

use anyhow::{Result, bail};
use dotzero_core::notation;
use dotzero_datasets::{SUITES, Suite};

use super::{JsonRows, text};
use crate::rows::Row;

static BERLEKAMP: &Suite = &SUITES[0];

impl JsonRows {
    pub fn of_suite(suite: &Suite) -> Result<JsonRows> {
        Ok(JsonRows::new(text::unpack(suite.content)?, suite.name.into()))
    }
}

/// The built-in problem that a name such as `Berlekamp-003` stands for. `None` if it is no such name.
pub fn berlekamp_problem(name: &str) -> Result<Option<Row>> {
    let name = notation::plain(name).trim().to_lowercase();
    let Some(rest) = name.strip_prefix(BERLEKAMP.name) else { return Ok(None) };
    let Ok(number) = rest.trim_start_matches(['-', '_', ' ']).parse::<usize>() else { return Ok(None) };

    let mut problems = JsonRows::of_suite(BERLEKAMP)?.rows();
    match number.checked_sub(1).and_then(|index| problems.nth(index)) {
        Some(row) => Ok(Some(row?)),
        None => bail!("there is no {name}; the problems are berlekamp-1 to berlekamp-13"),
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
        let own_labels = ["4x4", "5x5-early", "5x5-decisive", "5x5-opening", "7x7"];
        for suite in SUITES.iter().filter(|suite| !own_labels.contains(&suite.name)) {
            for row in JsonRows::of_suite(suite).unwrap().rows().step_by(step).map(Result::unwrap) {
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
