//! Holds the built-in model to its scores.

use crate::sandbox::Sandbox;

#[test]
fn the_built_in_model_solves_berlekamps_problems() {
    Sandbox::new().ok("puzzles --player net --player mcts:solve=0 --player mcts --require 13");
}

/// Each floor is a little below the figure in docs/results.md, since the last bits differ between processors.
mod slow_strength {
    use crate::sandbox::{Sandbox, number};

    #[test]
    #[ignore = "slow"]
    fn on_the_solved_sets() {
        for (suite, floors) in [
            ("3x3", [97.0, 99.5, 100.0]),
            ("sizes", [97.0, 99.5, 100.0]),
            ("5x5-late", [97.0, 99.5, 100.0]),
            ("5x5-middle", [83.0, 97.0, 99.0]),
            ("5x5-early", [60.0, 85.0, 85.0]),
        ] {
            for (player, floor) in ["net", "mcts:solve=0", "mcts"].into_iter().zip(floors) {
                let rows = Sandbox::new().json(&format!("puzzles {suite} --player {player} --seed 1"));
                let summary = rows.last().unwrap();
                assert!(
                    100.0 * number(&summary["solved"]) >= floor * number(&summary["total"]),
                    "{suite}: {summary}"
                );
            }
        }
    }

    #[test]
    #[ignore = "slow"]
    fn in_matches() {
        for (arguments, floor) in [
            ("net hard --games 400", 0.95),
            ("mcts:sims=100,solve=0 hard --games 400", 0.99),
            ("mcts:sims=100 hard --games 400", 0.99),
            ("mcts:sims=100 hard --games 200 --board 4x4", 0.95),
            ("mcts:sims=100 hard --games 200 --board 7x7", 0.95),
            ("net solver:solve=36 --games 200", 0.7),
            ("mcts:sims=400 solver:solve=36 --games 200", 0.9),
        ] {
            let found = Sandbox::new().json(&format!("arena {arguments} --seed 1")).remove(0);
            assert!(number(&found["share"]) >= floor, "{arguments}: {found}");
        }
    }
}
