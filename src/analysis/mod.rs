//! Studying a position or a game.

pub mod review;
