//! Measuring players: on puzzles, against each other, and in a game that was played.

pub mod arena;
pub mod puzzles;
pub mod review;
pub mod score;
