//! A function for each command. Its keywords are the command's flags, and its result is the command's JSON.

#![expect(clippy::too_many_arguments, reason = "they are Python's keywords")]

pub mod analyse;
pub mod arena;
pub mod command_line;
pub mod puzzles;
pub mod review;
pub mod selfplay;
pub mod solve;
