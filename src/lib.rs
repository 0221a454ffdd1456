//! An AlphaZero trainer, exact solver and player for Dots and Boxes.
//!
//! Most of dotzero is used through its command line. This library offers the game, and the search for an
//! [`Evaluator`] of your own:
//!
//! ```
//! use dotzero::{Evaluation, Evaluator, Position};
//!
//! struct KnowsNothing;
//!
//! impl Evaluator for KnowsNothing {
//!     fn evaluate(&mut self, positions: &[Position]) -> anyhow::Result<Vec<Evaluation>> {
//!         Ok(positions.iter().map(|position| Evaluation::new(position, |_| 0.0, [])).collect())
//!     }
//! }
//!
//! // Berlekamp's third problem. The answer is a sacrifice.
//! let position: Position = "3x3:0,1,2,4,6,10,11,12,13,18,19".parse()?;
//! assert_eq!(dotzero::best_line(&position, &mut KnowsNothing, 1500)?.index(), 7);
//! # anyhow::Ok(())
//! ```

// The layers. Each uses only those above it, and the engine. The hidden ones are public for the Python module alone.
mod base;

mod stats;

#[doc(hidden)]
pub mod dataset;

mod network;

#[doc(hidden)]
pub mod host;

mod puzzle;
mod training;
mod ugi;

mod report;

#[doc(hidden)]
pub mod requests;

mod bench;

mod server;

#[doc(hidden)]
pub mod cli;

#[cfg(any(test, fuzzing))]
pub mod fuzz;
#[cfg(test)]
mod random_tests;

pub use dotzero_core::game::{Board, Line, Position};
pub use dotzero_core::search::{Evaluation, Evaluator, best_line};

pub use self::puzzle::Puzzle;
