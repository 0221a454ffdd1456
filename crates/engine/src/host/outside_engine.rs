//! Another program as a player. Only the host can run one.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Game, Line, StartingBoard};

use super::Stop;

/// Starts the program with these words, and gets it ready for a board.
pub type StartEngine = fn(&[String], StartingBoard, &Stop) -> Result<Box<dyn OutsideEngine>>;

/// Dropping it ends the program.
pub trait OutsideEngine: Send {
    /// The line that it draws next.
    fn line(&mut self, game: &Game, is_new: bool, time: Option<Duration>, stop: &Stop) -> Result<Line>;
}

/// The error that loses an engine its game, but does not end a match.
#[derive(Debug, thiserror::Error)]
#[error("the engine {0}")]
pub struct Forfeit(pub String);
