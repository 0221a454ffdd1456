//! Studying a position or a game.

pub mod analyse;
pub mod nimstring;
pub mod review;
pub mod solve;
