//! The rules of Dots and Boxes, its notations, an exact solver and a PUCT search.
//!
//! This crate needs no libtorch, opens no file and writes to no terminal. Nor does it read a clock: long work is
//! given a [`stop::ShouldStop`].
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

pub mod game;
pub mod notation;
pub mod search;
pub mod solver;

pub mod rng;
pub mod stop;
pub mod testing;
pub mod version;
pub mod words;
