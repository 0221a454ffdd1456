//! What the metrics say, as plots.

use std::collections::BTreeMap;

use anyhow::Result;

use super::plot::{self, Point};
use super::{Run, legend};
use crate::evaluate::score::{elo, wilson};
use crate::training::Metrics;

/// A generation's value with its interval, from its row and the one before.
type Figure = fn(&Metrics, &Metrics) -> Option<[f64; 3]>;

const FIGURES: [(&str, Figure); 7] = [
    ("Accuracy on solved positions, %", |row, _| {
        let positions: usize = row.accuracy_by_lines.iter().map(|[.., positions]| positions).sum();
        row.accuracy.map(|share| percent(share, wilson(share, positions as f64)))
    }),
    ("Score against hard, %", |row, _| Some(percent(row.share_against_hard?, row.interval_against_hard?))),
    ("Elo", |row, _| {
        // A clean sweep has no upper limit, so the interval is cut off.
        let rated = |share: f64| elo(share.clamp(0.005, 0.995));
        let (rating, middle, [low, high]) =
            (row.elo?, rated(row.share_against_earlier?), row.interval_against_earlier?);
        Some([rating, rating + rated(low) - middle, rating + rated(high) - middle])
    }),
    ("Policy loss", |row, _| Some([row.policy_loss?; 3])),
    ("Margin loss", |row, _| Some([row.margin_loss?; 3])),
    ("Rows a second of self-play", |row, before| rate(row.rows, before.rows, row)),
    ("Simulations a second of self-play", |row, before| rate(row.sims, before.sims, row)),
];

fn percent(share: f64, [low, high]: [f64; 2]) -> [f64; 3] {
    [share, low, high].map(|share| 100.0 * share)
}

fn rate(total: u64, before: u64, row: &Metrics) -> Option<[f64; 3]> {
    (total > before && row.selfplay_seconds > 0.0)
        .then(|| [(total - before) as f64 / row.selfplay_seconds; 3])
}

fn over_time(run: &Run, figure: Figure, unit: f64) -> Vec<Point> {
    let start = Metrics::default();
    let pairs = run.history.iter().zip([&start].into_iter().chain(&run.history));
    pairs
        .filter_map(|(row, before)| {
            figure(row, before).map(|[y, low, high]| [row.seconds / unit, y, low, high])
        })
        .collect()
}

/// In pairs of lines left, since single ones have few positions.
fn by_lines_left(run: &Run) -> Vec<Point> {
    let mut groups = BTreeMap::<usize, [f64; 2]>::new();
    for &[lines, solved, positions] in run.history.last().into_iter().flat_map(|row| &row.accuracy_by_lines) {
        let group = groups.entry(lines / 2).or_default();
        *group = [group[0] + solved as f64, group[1] + positions as f64];
    }
    let point = |(pair, [solved, positions]): (usize, [f64; 2])| {
        let [y, low, high] = percent(solved / positions, wilson(solved / positions, positions));
        [2.0 * pair as f64 + 0.5, y, low, high]
    };
    groups.into_iter().map(point).collect()
}

pub fn all(runs: &[Run]) -> Result<String> {
    let longest =
        runs.iter().filter_map(|run| run.history.last()).fold(0.0, |most, row| row.seconds.max(most));
    let (unit, x_name) = if longest > 3.0 * 3600.0 { (3600.0, "hours") } else { (60.0, "minutes") };
    let mut plots = Vec::new();
    for (title, figure) in FIGURES {
        plots.push((title, plot::draw(runs.iter().map(|run| over_time(run, figure, unit)), x_name)?));
    }
    plots.insert(
        1,
        ("Latest accuracy by lines left, %", plot::draw(runs.iter().map(by_lines_left), "lines left")?),
    );
    let figure = |(title, svg): (&str, Option<String>)| {
        let svg = svg.unwrap_or(r#"<p class="note">Nothing to show yet.</p>"#.into());
        format!("<figure class=\"plot\"><figcaption>{title}</figcaption>{svg}</figure>\n")
    };
    Ok(format!(
        r#"<p class="note">Scores are those of the network alone, with no search or solver. Accuracy is how often its
first choice keeps the best outcome. Bands are 95 % intervals; Elo's is that of one generation's match.</p><div class="plots">{}</div>"#,
        plots.into_iter().map(figure).collect::<String>()
    ))
}

/// A bar for each run.
pub fn time_spent(runs: &[Run]) -> String {
    let bar = |(at, run): (usize, &Run)| {
        let sum = |seconds: fn(&Metrics) -> f64| run.history.iter().map(seconds).sum::<f64>();
        let phases =
            [sum(|row| row.selfplay_seconds), sum(|row| row.fit_seconds), sum(|row| row.evaluate_seconds)];
        let total = run.history.last().map_or(0.0, |row| row.seconds).max(phases.iter().sum()).max(1e-9);
        let rest = if run.history.is_empty() { 0.0 } else { total - phases.iter().sum::<f64>() };
        let (mut parts, mut words) = (String::new(), String::new());
        for (name, seconds) in
            ["self-play", "fitting", "measuring", "other"].into_iter().zip(phases.into_iter().chain([rest]))
        {
            let percent = 100.0 * seconds / total;
            parts += &format!(r#"<span class="{name}" style="width:{percent:.2}%"></span>"#);
            words += &format!(r#"<span><span class="key {name}"></span>{name} {percent:.0} %</span> "#);
        }
        format!(r#"<p>{}</p><div class="bar">{parts}</div><p class="note keys">{words}</p>"#, legend(at, run))
    };
    runs.iter().enumerate().map(bar).collect()
}
