//! Holds the built-in model to its scores.

use crate::sandbox::Sandbox;

#[test]
fn the_built_in_model_solves_berlekamps_problems() {
    Sandbox::new().ok("puzzles --player mcts:solve=0 --player mcts --require 13");
}
