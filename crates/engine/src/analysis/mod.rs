//! Studying a position or a game.

pub mod analyse;
pub mod book;
pub mod explain;
pub mod live;
pub mod nimstring;
pub mod review;
pub mod snapshot;
pub mod solve;
pub mod verdict;
