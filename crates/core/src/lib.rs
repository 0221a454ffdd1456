//! The rules of Dots and Boxes, its notations, and a PUCT search.
//!
//! ```
//! use dotzero_core::game::Position;
//! use dotzero_core::rng::Rng;
//! use dotzero_core::search::{Rollouts, best_line};
//!
//! // Three sides of the left box are drawn.
//! let mut position: Position = "2x1:0,2,5".parse()?;
//!
//! let line = best_line(&position, &mut Rollouts(Rng::seeded(1)), 100)?;
//! let boxes_closed = position.play(line)?;
//! assert_eq!(boxes_closed, 1);
//! # anyhow::Ok(())
//! ```
//!
//! This crate needs no libtorch, opens no file and writes to no terminal. Nor does it read a clock: long work is
//! given a [`stop::ShouldStop`].
//!
//! It is a part of `dotzero`, and promises nothing from one release to the next.

pub mod game;
pub mod notation;
pub mod search;

pub mod message;
pub mod rng;
pub mod stop;
// Not behind a feature, with which the tests would build every crate a second time.
#[doc(hidden)]
pub mod testing;
pub mod version;
pub mod words;
