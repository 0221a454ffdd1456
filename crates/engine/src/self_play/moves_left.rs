//! How many lines are left when a game of self-play starts.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result, ensure};
use dotzero_core::game::{Board, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::words::{joined, number, within};
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Deserializer};

use crate::typed;

/// A normal distribution, cut to a whole number and drawn again until that lies in `1..bins`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TruncatedNormal {
    pub mean: f64,
    pub deviation: f64,
    pub bins: usize,
}

impl TruncatedNormal {
    pub fn new(mean: f64, deviation: f64, bins: usize) -> Result<TruncatedNormal> {
        within("the number of bins", bins, 2..=1_000_000)?;
        within("the deviation", deviation, 1e-6..=100.0 * (bins - 1) as f64)?;

        // Further out, nearly every draw would have to be repeated.
        let low = 1.0 - 2.0 * deviation;
        let high = bins as f64 + 2.0 * deviation;
        ensure!(
            (low..=high).contains(&mean),
            "the mean must lie within two deviations of bins 1 to {}",
            bins - 1
        );
        Ok(TruncatedNormal { mean, deviation, bins })
    }

    /// The lines left at a start of [`MovesLeft::Normal`]: around the middle of the game.
    pub fn for_board(board: StartingBoard) -> TruncatedNormal {
        TruncatedNormal::for_bins(board.position().free_count().max(4) - 2)
    }

    pub fn for_bins(bins: usize) -> TruncatedNormal {
        TruncatedNormal { mean: bins as f64 / 2.0, deviation: bins as f64 / 8.0, bins }
    }

    pub fn draw(&self, rng: &mut Rng) -> usize {
        loop {
            let number = self.mean + self.deviation * rng.sample::<f64, _>(StandardNormal);
            if (1.0..self.bins as f64).contains(&number) {
                return number as usize;
            }
        }
    }
}

/// How many lines are left when a game of `dotzero selfplay` starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MovesLeft {
    All,
    /// By [`TruncatedNormal::for_board`].
    Normal,
    /// Both ends are included.
    Between(usize, usize),
}

impl MovesLeft {
    pub fn draw(self, board: StartingBoard, rng: &mut Rng) -> usize {
        match self {
            MovesLeft::All => board.position().free_count(),
            MovesLeft::Normal => TruncatedNormal::for_board(board).draw(rng),
            MovesLeft::Between(fewest, most) => rng.random_range(fewest..=most),
        }
    }
}

impl FromStr for MovesLeft {
    type Err = Error;

    fn from_str(typed: &str) -> Result<MovesLeft> {
        match typed.trim().to_lowercase().as_str() {
            "all" => Ok(MovesLeft::All),
            "normal" => Ok(MovesLeft::Normal),
            range => parse_range(range),
        }
    }
}

impl fmt::Display for MovesLeft {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            MovesLeft::All => write!(f, "all"),
            MovesLeft::Normal => write!(f, "normal"),
            MovesLeft::Between(fewest, most) => write!(f, "{fewest}..{most}"),
        }
    }
}

impl<'de> Deserialize<'de> for MovesLeft {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<MovesLeft, D::Error> {
        typed::parse(source, |ends| joined(ends, ".."), str::parse)
    }
}

/// Reads `28..32`, or one number for both ends.
fn parse_range(typed: &str) -> Result<MovesLeft> {
    let parse_end = |end| {
        number("each end", end, 1..=Board::MAX_LINES).context("write all, normal, or a range such as 28..32")
    };
    let (first, last) = typed.split_once("..").unwrap_or((typed, typed));
    let fewest = parse_end(first)?;
    let most = parse_end(last)?;

    ensure!(fewest <= most, "the range is backward; write {most}..{fewest}");
    Ok(MovesLeft::Between(fewest, most))
}
