//! A row: a position with what is known about it. It is one format for puzzles, solved positions, games and training data.

mod fields;
mod input;
mod read;
mod write;

use dotzero_core::game::{Bounds, Game, Line, Margin, Position};
use dotzero_core::search::SearchCost;
use serde::{Deserialize, Serialize};

pub use self::input::InputRow;

/// Which job made a shard, and how many rows it gave.
#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
pub struct ShardOrigin {
    pub generation: u32,
    pub shard: usize,
    /// Of the seed and the settings of self-play.
    pub settings_checksum: u32,
    pub model_checksum: u32,
    pub model_stage: u32,
    pub rows: u64,
}

/// The fields are those of docs/formats.md, checked against each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub game: Game,
    pub name: Option<String>,
    pub game_number: Option<i64>,
    /// The mover's, over the boxes that are still open.
    pub margin: Option<Margin>,
    /// Whether `margin` is proven, and not just what a game reached.
    pub exact: bool,
    /// In place of `margin`, where a solve did not finish.
    pub bounds: Option<Bounds>,
    /// The exact margin of every free line, lowest line first.
    pub margins: Option<Vec<(Line, Margin)>>,
    /// The policy target.
    pub policy: Option<Vec<(Line, f32)>>,
    /// The mover's, from -1 to 1, with the score counted in.
    pub search_value: Option<f32>,
    /// The lines that solve a puzzle.
    pub answers: Option<Vec<Line>>,
    /// On a shard's first row: what the shard cost.
    pub shard_work: Option<SearchCost>,
    /// On a shard's first row.
    pub shard_job: Option<ShardOrigin>,
}

impl Row {
    pub fn new(game: Game) -> Row {
        Row {
            game,
            name: None,
            game_number: None,
            margin: None,
            exact: false,
            bounds: None,
            margins: None,
            policy: None,
            search_value: None,
            answers: None,
            shard_work: None,
            shard_job: None,
        }
    }

    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// Records the exact margin of every free line, and with it the position's.
    pub fn set_margins(&mut self, margins: Vec<(Line, Margin)>) {
        let best = margins.iter().map(|&(_, margin)| margin).max();

        self.margin = Some(best.unwrap_or(0));
        self.exact = true;
        self.bounds = None;
        self.margins = Some(margins);
    }

    /// The lines with the best exact margin. Empty if that is not known.
    pub fn best_lines(&self) -> Vec<Line> {
        let margins = self.margins.as_deref().unwrap_or_default();
        margins.iter().filter(|&&(_, margin)| Some(margin) == self.margin).map(|&(line, _)| line).collect()
    }
}
