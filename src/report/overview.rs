//! What a report's table and plots show, as data.

use std::cmp::Ordering;
use std::path::PathBuf;

use anyhow::Result;
use dotzero_engine::host::Stop;
use serde::Serialize;
use ts_rs::TS;

use super::curves::{Against, Comparison, comparisons};
use super::groups::beginning;
use super::plot::css_colour;
use super::{Run, rate_together};
use crate::network::models_of_run;
use crate::training::{Change, RunFolder, Settings, defaults_for};

#[derive(Serialize, TS)]
pub struct Overview {
    /// In the order given.
    runs: Vec<WatchedRun>,
    comparisons: Vec<Comparison>,
}

#[derive(Serialize, TS)]
#[serde(untagged)]
enum WatchedRun {
    Read {
        summary: Box<RunSummary>,
        /// What sets it apart from a run with no flags.
        notes: Vec<String>,
    },
    Unreadable {
        problem: String,
    },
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
    let mut runs = Vec::new();
    let mut problems = Vec::new();

    for (index, path) in paths.iter().enumerate() {
        stop.check()?;
        match Run::read(path, index) {
            Ok(run) => runs.push(run),
            Err(error) => problems.push((index, WatchedRun::Unreadable { problem: format!("{error:#}") })),
        }
    }
    rate_together(&mut runs);

    let watched = |run| WatchedRun::Read { summary: Box::new(RunSummary::of(run)), notes: notes(run) };
    let mut all = Vec::from_iter(runs.iter().map(watched));
    for (index, problem) in problems {
        all.insert(index, problem);
    }
    Ok(Overview { runs: all, comparisons: comparisons(&runs, Against::Time)? })
}

fn notes(run: &Run) -> Vec<String> {
    let usual = defaults_for(&Settings { boards: run.settings.boards.clone(), ..Settings::default() });
    let chosen = usual.changes_to(&run.settings).into_iter().filter(|change| change.key != "seed");
    let changed =
        |(generation, Change { key, from, to })| format!("{key}: {from} to {to} at generation {generation}");

    let mut notes = Vec::from_iter(beginning(&run.path).filter(|text| !text.is_empty()));
    notes.extend(chosen.map(|Change { key, to, .. }| format!("{key}={to}")));
    notes.extend(RunFolder::stored_changes(&run.path).unwrap_or_default().into_iter().map(changed));
    notes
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
