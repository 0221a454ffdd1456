//! The learning curves: what the metrics say, as plots.

use std::collections::BTreeMap;

use anyhow::Result;
use dotzero_engine::matches::bradley_terry::Rating;
use dotzero_engine::matches::wilson;
use serde::Serialize;
use ts_rs::TS;

use super::Run;
use super::plot::{self, Estimate, Point};
use crate::training::Metrics;

const NOTE: &str = r#"<p class="note">Scores are those of the network alone, with no search or solver. Accuracy is how often its
first choice keeps the best outcome. Ratings are in Elo above <i>hard</i>, from all the games of all these runs, and
can be compared between runs on the same boards. Bands are 95 % intervals.</p>"#;

/// A generation's value, from its row and the one before. `None` if it was not measured.
type Measure = fn(&Metrics, &Metrics) -> Option<Estimate>;

/// One plot, with a curve for each run.
#[derive(Serialize, TS)]
pub struct Plot {
    title: &'static str,
    /// `None` while there is nothing to show.
    svg: Option<String>,
}

pub fn section(runs: &[Run]) -> Result<String> {
    let figures: String = plots(runs)?.iter().map(Plot::html).collect();
    Ok(format!(r#"{NOTE}<div class="plots">{figures}</div>"#))
}

pub fn plots(runs: &[Run]) -> Result<Vec<Plot>> {
    let unit = TimeUnit::for_runs(runs);
    let over_time = |title: &'static str, measure: Measure| {
        let curves = runs.iter().map(|run| curve_over_time(run, measure, &unit));
        Plot::new(title, curves, unit.name)
    };

    let plots = [
        Plot::new("Rating", runs.iter().map(|run| ratings(run, &unit)), unit.name),
        over_time("Accuracy on solved positions, %", |row, _| accuracy(row)),
        Plot::new("Latest accuracy by lines left, %", runs.iter().map(accuracy_by_lines_left), "lines left"),
        over_time("Score against hard, %", |row, _| score_against_hard(row)),
        over_time("Policy loss", |row, _| row.policy_loss.map(Estimate::exact)),
        over_time("Margin loss", |row, _| row.margin_loss.map(Estimate::exact)),
        over_time("Rows a second of self-play", |row, before| selfplay_rate(row, row.rows, before.rows)),
        over_time("Simulations a second of self-play", |row, before| {
            selfplay_rate(row, row.sims, before.sims)
        }),
    ];
    plots.into_iter().collect()
}

impl Plot {
    fn new(title: &'static str, curves: impl Iterator<Item = Vec<Point>>, x_name: &str) -> Result<Plot> {
        Ok(Plot { title, svg: plot::draw(&Vec::from_iter(curves.map(plot::thinned)), x_name)? })
    }

    fn html(&self) -> String {
        let content = self.svg.as_deref().unwrap_or(r#"<p class="note">Nothing to show yet.</p>"#);
        format!("<figure class=\"plot\"><figcaption>{}</figcaption>{content}</figure>\n", self.title)
    }
}

struct TimeUnit {
    name: &'static str,
    seconds: f64,
}

impl TimeUnit {
    const MINUTE: TimeUnit = TimeUnit { name: "processor minutes", seconds: 60.0 };
    const HOUR: TimeUnit = TimeUnit { name: "processor hours", seconds: 3600.0 };

    fn for_runs(runs: &[Run]) -> TimeUnit {
        let is_any_long = runs.iter().any(|run| run.processor_seconds() > 3.0 * TimeUnit::HOUR.seconds);
        if is_any_long { TimeUnit::HOUR } else { TimeUnit::MINUTE }
    }
}

fn curve_over_time(run: &Run, measure: Measure, unit: &TimeUnit) -> Vec<Point> {
    let start = Metrics::default();
    let mut before = &start;

    let mut points = Vec::new();
    for row in &run.history {
        if let Some(y) = measure(row, before) {
            points.push(Point { x: row.processor_time() / unit.seconds, y });
        }
        before = row;
    }
    points
}

fn accuracy(row: &Metrics) -> Option<Estimate> {
    let share = row.accuracy?;
    let positions: usize = row.accuracy_by_lines.iter().map(|[.., positions]| positions).sum();
    Some(in_percent(share, wilson(share, positions as f64)))
}

fn score_against_hard(row: &Metrics) -> Option<Estimate> {
    Some(in_percent(row.share_against_hard?, row.interval_against_hard?))
}

fn ratings(run: &Run, unit: &TimeUnit) -> Vec<Point> {
    let point = |(row, rating): (&Metrics, &Option<Rating>)| {
        let Rating { elo, interval: [low, high] } = (*rating)?;
        Some(Point { x: row.processor_time() / unit.seconds, y: Estimate { value: elo, low, high } })
    };
    run.history.iter().zip(&run.ratings).filter_map(point).collect()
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
