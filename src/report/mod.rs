//! The use case `report`: one HTML page about runs. It needs no network and no script.

mod curves;
mod groups;
mod overview;
mod plot;
mod problems;
mod tables;
mod time_spent;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use dotzero_core::notation::svg::escape;
use dotzero_core::words::counted;
use dotzero_engine::host::{Progress, Silent, Stop};
use dotzero_engine::matches::bradley_terry::Rating;
use dotzero_network::Architectures;

pub use self::curves::{Against, Curves, Quantity};
pub use self::overview::{Overview, RunSummary, overview};
use crate::base::files;
use crate::base::system::new_stop;
use crate::training::{Metrics, RunFolder, RunHistory, Settings, rate};

pub const FILE: &str = "report.html";
const NOT_MEASURED: &str = "these runs have not measured that";
const STYLE: &str = include_str!("style.css");

pub struct ReportOptions {
    /// Run folders, at least one. Several share the plots.
    pub runs: Vec<PathBuf>,
    pub out: PathBuf,
    pub against: Against,
    pub architectures: Architectures,
}

/// In the run's folder if there is just one, and otherwise in the current folder.
pub fn default_path(runs: &[PathBuf]) -> PathBuf {
    match runs {
        [run] => run.join(FILE),
        _ => FILE.into(),
    }
}

pub fn report(options: &ReportOptions, progress: &dyn Progress, stop: &Stop) -> Result<()> {
    let mut runs = read_runs(&options.runs, progress, stop)?;
    groups::colour_alike(&mut runs);
    progress.begin("writing", 0, "");
    files::write(&options.out, page(&runs, options)?)
}

/// The rows of the page's table of runs.
pub fn summaries(paths: &[PathBuf]) -> Result<Vec<RunSummary>> {
    Ok(read_runs(paths, &Silent, &new_stop())?.iter().map(RunSummary::of).collect())
}

/// The numbers of one of the page's plots.
pub fn curves(paths: &[PathBuf], quantity: Quantity, against: Against) -> Result<Curves> {
    let mut runs = read_runs(paths, &Silent, &new_stop())?;
    groups::colour_alike(&mut runs);

    let curves = quantity.curves(&runs, against);
    ensure!(curves.curves.iter().any(|curve| !curve.points.is_empty()), NOT_MEASURED);
    Ok(curves)
}

fn read_runs(paths: &[PathBuf], progress: &dyn Progress, stop: &Stop) -> Result<Vec<Run>> {
    progress.begin("reading", paths.len(), "runs");
    let mut runs = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        stop.check()?;
        runs.push(Run::read(path, index)?);
        progress.advance(1);
    }
    rate_together(&mut runs);
    Ok(runs)
}

fn rate_together(runs: &mut [Run]) {
    let histories: Vec<_> =
        runs.iter().map(|run| RunHistory { settings: &run.settings, rows: &run.history }).collect();
    for (ratings, run) in rate(&histories).into_iter().zip(runs) {
        run.ratings = ratings;
    }
}

/// A run's own page, while it trains. Nobody watches, and it must be written even after a stop.
pub fn write(run: &Path, architectures: Architectures) -> Result<()> {
    let options =
        ReportOptions { runs: vec![run.into()], out: run.join(FILE), against: Against::Time, architectures };
    report(&options, &Silent, &new_stop())
}

/// What the page needs of a run folder.
#[derive(Clone)]
struct Run {
    path: PathBuf,
    /// Safe to put in the page.
    name: String,
    /// By number. Runs of one colour are one curve.
    colour: usize,
    settings: Settings,
    /// What else sets it apart from other runs.
    beginning: String,
    history: Vec<Metrics>,
    /// For each row of the history, from the games of all runs on the page.
    ratings: Vec<Option<Rating>>,
}

impl Run {
    fn read(path: &Path, index: usize) -> Result<Run> {
        let no_run = || format!("{} is not a run; name a folder that `dotzero train` made", path.display());
        Ok(Run {
            path: path.into(),
            name: escape(&path.to_string_lossy()),
            colour: index,
            settings: RunFolder::stored_settings(path)?.with_context(no_run)?,
            beginning: String::new(),
            history: RunFolder::stored_metrics(path)?,
            ratings: Vec::new(),
        })
    }

    /// Its name after a dot in its colour.
    fn legend(&self) -> String {
        let colour = plot::css_colour(self.colour);
        format!(r#"<span class="dot" style="background:{colour}"></span>{}"#, self.name)
    }

    /// How long it has trained.
    fn seconds(&self) -> f64 {
        self.history.last().map_or(0.0, |row| row.seconds)
    }

    fn processor_seconds(&self) -> f64 {
        self.history.last().map_or(0.0, Metrics::processor_time)
    }

    fn newest_rating(&self) -> Option<Rating> {
        *self.ratings.last()?
    }
}

fn page(runs: &[Run], options: &ReportOptions) -> Result<String> {
    let title = match runs {
        [run] => run.name.clone(),
        _ => counted(runs.len(), "run"),
    };
    let overview = tables::groups(runs) + &tables::overview(runs);
    let curves = curves::section(runs, options.against)?;
    let time_spent = time_spent::section(runs);
    let problems = problems::section(runs, &options.architectures)?;
    let settings = tables::settings(runs);

    Ok(format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>dotzero: {title}</title><style>{STYLE}</style></head>
<body><h1>dotzero: {title}</h1>{overview}
<h2>Learning</h2>{curves}
<h2>Where the time went</h2>{time_spent}
<h2>Berlekamp's problems</h2>{problems}
<h2>Settings</h2>{settings}
</body></html>
"#
    ))
}
