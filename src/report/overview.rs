//! What a report's table and plots show, as data.

use std::cmp::Ordering;
use std::path::PathBuf;

use anyhow::Result;
use dotzero_engine::host::{Silent, Stop};
use serde::Serialize;
use ts_rs::TS;

use super::curves::{Against, Plot, plots};
use super::plot::css_colour;
use super::{Run, read_runs};
use crate::network::models_of_run;

#[derive(Serialize, TS)]
pub struct Overview {
    pub runs: Vec<RunSummary>,
    plots: Vec<Plot>,
}

#[derive(Serialize, TS)]
pub struct RunSummary {
    pub name: String,
    /// Of its curves.
    colour: String,
    /// The first that it trains on.
    board: String,
    pub rated_on: String,
    /// The last that is finished.
    pub generation: u32,
    /// Those whose models are kept.
    generations: Vec<u32>,
    pub processor_seconds: f64,
    pub rows: u64,
    pub accuracy: Option<f64>,
    pub share_against_hard: Option<f64>,
    pub rating: Option<f64>,
    pub rating_interval: Option<[f64; 2]>,
}

pub fn overview(paths: &[PathBuf], stop: &Stop) -> Result<Overview> {
    let runs = read_runs(paths, &Silent, stop)?;
    Ok(Overview { runs: runs.iter().map(RunSummary::of).collect(), plots: plots(&runs, Against::Time)? })
}

impl RunSummary {
    /// The strongest run comes first, among those on the same boards.
    pub fn rank(&self, other: &RunSummary) -> Ordering {
        let rating = |run: &RunSummary| run.rating.unwrap_or(f64::MIN);
        self.rated_on.cmp(&other.rated_on).then(rating(other).total_cmp(&rating(self)))
    }

    pub(super) fn of(run: &Run) -> RunSummary {
        let models = models_of_run(&run.path).unwrap_or_default();
        let latest = run.history.last().cloned().unwrap_or_default();

        RunSummary {
            name: run.path.to_string_lossy().into(),
            colour: css_colour(run.colour),
            board: run.settings.boards[0].to_string(),
            generations: models.into_iter().map(|(generation, _)| generation).collect(),
            processor_seconds: run.processor_seconds(),
            rated_on: run.settings.boards_rated_on(),
            generation: latest.generation,
            rows: latest.rows,
            accuracy: latest.accuracy,
            share_against_hard: latest.share_against_hard,
            rating: run.newest_rating().map(|rating| rating.elo),
            rating_interval: run.newest_rating().map(|rating| rating.interval),
        }
    }
}
