//! The learning curves: what the metrics say, as plots.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use clap::ValueEnum;
use dotzero_engine::matches::bradley_terry::Rating;
use dotzero_engine::matches::wilson;
use serde::Serialize;
use ts_rs::TS;

use super::Run;
use super::groups::{Group, groups, merged};
use super::plot::{self, Curve, Estimate, Point};
use crate::training::{Metrics, rows_fitted};

const NOTE: &str = r#"<p class="note">Scores are those of the network alone, with no search or solver. Accuracy is how often its
first choice keeps the best outcome. Ratings are in Elo above <i>hard</i>, from all the games of all these runs, and
can be compared between runs on the same boards. The band of one run is its 95 % interval. Runs that differ only in their seed are
one curve, their mean, in a band from the lowest to the highest.</p>"#;

/// What a plot shows.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Quantity {
    Rating,
    Accuracy,
    AccuracyByLines,
    Hard,
    PolicyLoss,
    MarginLoss,
    ValueLoss,
    RowRate,
    SimRate,
}

/// What it is plotted against.
#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Against {
    /// Processor time
    #[default]
    Time,
    Games,
    /// Rows fitted, counting repeats
    Rows,
}

/// One plot's numbers, with a curve for each group of runs.
pub struct Curves {
    pub title: &'static str,
    pub x_name: &'static str,
    pub curves: Vec<Curve>,
}

/// One plot, drawn.
#[derive(Serialize, TS)]
pub struct Plot {
    title: &'static str,
    /// `None` while there is nothing to show.
    svg: Option<String>,
}

/// The plots of the runs on the same boards. Those on other boards cannot be compared with them.
#[derive(Serialize, TS)]
pub struct Comparison {
    boards: String,
    plots: Vec<Plot>,
}

pub fn section(runs: &[Run], against: Against) -> Result<String> {
    let comparisons = comparisons(runs, against)?;
    let mut section = String::from(NOTE);

    for Comparison { boards, plots } in &comparisons {
        if comparisons.len() > 1 {
            section += &format!("<h3>On {boards}</h3>");
        }
        section +=
            &format!(r#"<div class="plots">{}</div>"#, String::from_iter(plots.iter().map(Plot::html)));
    }
    Ok(section)
}

pub fn comparisons(runs: &[Run], against: Against) -> Result<Vec<Comparison>> {
    let mut by_boards: BTreeMap<String, Vec<Run>> = BTreeMap::new();
    for run in runs {
        by_boards.entry(run.settings.boards_rated_on()).or_default().push(run.clone());
    }
    by_boards
        .into_iter()
        .map(|(boards, runs)| Ok(Comparison { boards, plots: plots(&runs, against)? }))
        .collect()
}

fn plots(runs: &[Run], against: Against) -> Result<Vec<Plot>> {
    let has_network = |is_graph| runs.iter().any(|run| run.settings.network.is_graph() == is_graph);
    let applies = |quantity: &&Quantity| match quantity {
        Quantity::MarginLoss => has_network(true),
        Quantity::ValueLoss => has_network(false),
        _ => true,
    };

    let plot = |quantity: &Quantity| {
        let curves = quantity.curves(runs, against);
        Ok(Plot { title: curves.title, svg: plot::draw(&curves.curves, curves.x_name, None)? })
    };
    Quantity::value_variants().iter().filter(applies).map(plot).collect()
}

impl Plot {
    fn html(&self) -> String {
        let content = self.svg.as_deref().unwrap_or(r#"<p class="note">Nothing to show yet.</p>"#);
        format!("<figure class=\"plot\"><figcaption>{}</figcaption>{content}</figure>\n", self.title)
    }
}

impl Curves {
    /// As a figure that stands alone, with its title and a legend.
    pub fn to_svg(&self) -> Result<String> {
        plot::draw(&self.curves, self.x_name, Some(self.title))?.context(super::NOT_MEASURED)
    }
}

impl Quantity {
    fn title(self) -> &'static str {
        match self {
            Quantity::Rating => "Rating",
            Quantity::Accuracy => "Accuracy on solved positions, %",
            Quantity::AccuracyByLines => "Latest accuracy by lines left, %",
            Quantity::Hard => "Score against hard, %",
            Quantity::PolicyLoss => "Policy loss",
            Quantity::MarginLoss => "Margin loss",
            Quantity::ValueLoss => "Value loss",
            Quantity::RowRate => "Rows a second of self-play",
            Quantity::SimRate => "Simulations a second of self-play",
        }
    }

    pub(super) fn curves(self, runs: &[Run], against: Against) -> Curves {
        let (x_name, unit) = against.unit(runs);
        let curve_of = |run: &&Run| match self {
            Quantity::AccuracyByLines => accuracy_by_lines_left(run),
            _ => {
                let point = |(index, x): (usize, f64)| Some(Point { x: x / unit, y: self.at(run, index)? });
                against.places(run).into_iter().enumerate().filter_map(point).collect()
            }
        };

        let of_group = |group: Group| Curve {
            points: merged(group.runs.iter().map(curve_of).collect()),
            colour: group.runs[0].colour,
            label: group.label,
        };
        let x_name = if self == Quantity::AccuracyByLines { "lines left" } else { x_name };
        Curves { title: self.title(), x_name, curves: groups(runs).into_iter().map(of_group).collect() }
    }

    /// In that row of the run's history. `None` if it was not measured.
    fn at(self, run: &Run, index: usize) -> Option<Estimate> {
        let row = &run.history[index];
        let before = |total: fn(&Metrics) -> u64| run.history[..index].last().map_or(0, total);

        match self {
            Quantity::Rating => run.ratings[index].map(|Rating { elo, interval: [low, high] }| Estimate {
                value: elo,
                low,
                high,
            }),
            Quantity::Accuracy | Quantity::AccuracyByLines => accuracy(row),
            Quantity::Hard => Some(in_percent(row.share_against_hard?, row.interval_against_hard?)),
            Quantity::PolicyLoss => row.policy_loss.map(Estimate::exact),
            Quantity::MarginLoss => row.margin_loss.map(Estimate::exact),
            Quantity::ValueLoss => row.value_loss.map(Estimate::exact),
            Quantity::RowRate => selfplay_rate(row, row.rows, before(|row| row.rows)),
            Quantity::SimRate => selfplay_rate(row, row.sims, before(|row| row.sims)),
        }
    }
}

impl Against {
    /// Its name, and how many of [`Against::places`] it is.
    fn unit(self, runs: &[Run]) -> (&'static str, f64) {
        match self {
            Against::Time if runs.iter().any(|run| run.processor_seconds() > 3.0 * 3600.0) => {
                ("processor hours", 3600.0)
            }
            Against::Time => ("processor minutes", 60.0),
            Against::Games => ("games", 1.0),
            Against::Rows => ("rows fitted", 1.0),
        }
    }

    /// For each row of the run's history.
    fn places(self, run: &Run) -> Vec<f64> {
        match self {
            Against::Time => run.history.iter().map(Metrics::processor_time).collect(),
            Against::Games => run.history.iter().map(|row| row.games as f64).collect(),
            Against::Rows => rows_fitted(&run.history, &run.settings).map(|rows| rows as f64).collect(),
        }
    }
}

fn accuracy(row: &Metrics) -> Option<Estimate> {
    let share = row.accuracy?;
    let positions: usize = row.accuracy_by_lines.iter().map(|[.., positions]| positions).sum();
    Some(in_percent(share, wilson(share, positions as f64)))
}

/// How fast a running total grew during the self-play of `row`.
fn selfplay_rate(row: &Metrics, total: u64, total_before: u64) -> Option<Estimate> {
    let has_played = total > total_before && row.selfplay_seconds > 0.0;
    has_played.then(|| Estimate::exact((total - total_before) as f64 / row.selfplay_seconds))
}

/// In pairs of lines left, since single ones have few positions.
fn accuracy_by_lines_left(run: &Run) -> Vec<Point> {
    #[derive(Default)]
    struct Counts {
        solved: f64,
        positions: f64,
    }
    let Some(latest) = run.history.last() else { return Vec::new() };

    let mut by_pair = BTreeMap::<usize, Counts>::new();
    for &[lines, solved, positions] in &latest.accuracy_by_lines {
        let counts = by_pair.entry(lines / 2).or_default();
        counts.solved += solved as f64;
        counts.positions += positions as f64;
    }

    let mut points = Vec::new();
    for (pair, counts) in by_pair {
        let share = counts.solved / counts.positions;
        let middle_of_pair = 2.0 * pair as f64 + 0.5;
        points.push(Point { x: middle_of_pair, y: in_percent(share, wilson(share, counts.positions)) });
    }
    points
}

fn in_percent(share: f64, [low, high]: [f64; 2]) -> Estimate {
    Estimate { value: 100.0 * share, low: 100.0 * low, high: 100.0 * high }
}
