//! The opponents that a person can choose from.

use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct Level {
    name: &'static str,
    about: &'static str,
    pub spec: &'static str,
    /// In Elo above the first, on 5x5. docs/results.md says how it was measured.
    rating: u32,
}

pub const LEVELS: [Level; 8] = [
    Level {
        name: "Beginner",
        about: "Takes every box, and has never heard of double-dealing.",
        spec: "medium",
        rating: 0,
    },
    Level {
        name: "Novice",
        about: "Double-deals, but thinks only once no line is safe.",
        spec: "mcts:sims=30,foresight=0,lapses=0.07",
        rating: 360,
    },
    Level {
        name: "Casual",
        about: "Counts the last few safe lines.",
        spec: "mcts:sims=30,foresight=0.16,lapses=0.04",
        rating: 740,
    },
    Level {
        name: "Club player",
        about: "Fights for control in the middle game.",
        spec: "mcts:sims=30,foresight=0.31,lapses=0.02",
        rating: 1170,
    },
    Level {
        name: "Strong",
        about: "Builds chains, and sacrifices for control.",
        spec: "mcts:sims=30,foresight=0.5",
        rating: 1710,
    },
    Level {
        name: "Expert",
        about: "Thinks from the first few lines on.",
        spec: "mcts:sims=30,foresight=0.76",
        rating: 2160,
    },
    Level { name: "Master", about: "Thinks about every line.", spec: "mcts:sims=100", rating: 2620 },
    Level {
        name: "Full strength",
        about: "Searches deeply, and solves the game early.",
        spec: "mcts:sims=5000",
        rating: 2780,
    },
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_the_measurement_of_each_level() {
        let manual = include_str!("../../../../docs/results.md");
        for Level { name, spec, rating, .. } in LEVELS {
            assert!(manual.contains(&format!("| {name} | `{spec}` | {rating} |")), "{name}");
        }
    }
}
