//! Holds the built-in model to its scores.

use crate::sandbox::Sandbox;

#[test]
fn the_built_in_model_solves_berlekamps_problems() {
    Sandbox::new().ok("puzzles --player net --player mcts:solve=0 --player mcts --require 13");
}

/// Each floor is a little below its figure in docs/results.md, since the last bits differ between processors.
mod slow_strength {
    use serde_json::Value;

    use crate::sandbox::{Sandbox, number};

    /// For `net`, `mcts:solve=0` and `mcts`, in percent.
    const SUITES: [(&str, [f64; 3]); 7] = [
        ("3x3", [99.0, 99.5, 100.0]),
        ("sizes", [97.5, 99.5, 100.0]),
        ("5x5-late", [97.8, 99.8, 100.0]),
        ("5x5-middle", [92.0, 99.0, 99.5]),
        ("5x5-early", [89.0, 95.0, 99.5]),
        ("5x5-decisive", [82.5, 94.5, 99.5]),
        ("5x5-opening", [83.5, 94.5, 95.0]),
    ];
    const MATCHES: [(&str, f64); 5] = [
        ("net hard --games 400", 95.0),
        ("mcts:sims=50,solve=0 hard --games 400", 99.0),
        ("mcts:sims=50 hard --games 400", 99.0),
        ("mcts:sims=50 hard --games 200 --board 4x4", 95.0),
        ("mcts:sims=50 hard --games 200 --board 7x7", 95.0),
    ];

    /// Runs every command before it fails, and prints what each found.
    fn hold(floors: impl Iterator<Item = (String, f64)>, share: fn(&Value) -> f64) {
        let falls_short = |(command, floor): &(String, f64)| {
            let found = Sandbox::new().json(&format!("{command} --seed 1")).pop().unwrap();
            println!("{command}: {found}");
            100.0 * share(&found) < *floor
        };
        assert_eq!(floors.filter(falls_short).collect::<Vec<_>>(), []);
    }

    #[test]
    #[ignore = "slow"]
    fn on_the_solved_sets() {
        let of_suite = |(suite, floors): (&'static str, [f64; 3])| {
            let command = move |player| format!("puzzles {suite} --player {player}");
            ["net", "mcts:solve=0", "mcts"].map(command).into_iter().zip(floors)
        };
        hold(SUITES.into_iter().flat_map(of_suite), |row| number(&row["solved"]) / number(&row["total"]));
    }

    #[test]
    #[ignore = "slow"]
    fn in_matches() {
        let floors = MATCHES.into_iter().map(|(players, floor)| (format!("arena {players}"), floor));
        hold(floors, |row| number(&row["share"]));
    }
}
