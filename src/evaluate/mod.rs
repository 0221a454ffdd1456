//! Measuring players: on puzzles, and against each other.

pub mod arena;
pub mod puzzles;
pub mod score;
