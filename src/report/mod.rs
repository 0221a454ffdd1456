//! One HTML page about runs. It needs no network and no script.

mod curves;
mod plot;
mod problems;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use dotzero_core::notation::svg::escape;
use dotzero_core::words::{counted, percent};
use dotzero_network::Model;

use crate::base::files;
use crate::network::load_model;
use crate::training::{Metrics, RunFolder, Settings};

pub const FILE: &str = "report.html";
const STYLE: &str = include_str!("style.css");

struct Run {
    /// Safe to put in the page.
    name: String,
    settings: Settings,
    history: Vec<Metrics>,
    model: Model,
}

impl Run {
    fn read(path: &Path) -> Result<Run> {
        let no_run = || format!("{} is not a run; name a folder that `dotzero train` made", path.display());
        Ok(Run {
            settings: RunFolder::stored_settings(path)?.with_context(no_run)?,
            name: escape(&path.to_string_lossy()),
            history: RunFolder::stored_metrics(path)?,
            model: load_model(path)?,
        })
    }
}

pub fn write(runs: &[PathBuf], out: &Path) -> Result<()> {
    let runs: Vec<Run> = runs.iter().map(|path| Run::read(path)).collect::<Result<_>>()?;
    let title = if let [run] = &runs[..] { run.name.clone() } else { counted(runs.len(), "run") };
    let (overview, curves, settings) = (overview(&runs), curves::all(&runs)?, settings(&runs));
    let (time, problems) = (curves::time_spent(&runs), problems::all(&runs)?);
    let page = format!(
        r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,"><title>dotzero: {title}</title><style>{STYLE}</style></head>
<body><h1>dotzero: {title}</h1>{overview}
<h2>Learning</h2>{curves}
<h2>Where the time went</h2>{time}
<h2>Berlekamp's problems</h2>{problems}
<h2>Settings</h2>{settings}
</body></html>
"#
    );
    files::write(out, page)
}

/// A run's name after a dot in its colour.
fn legend(at: usize, run: &Run) -> String {
    format!(r#"<span class="dot" style="background:{}"></span>{}"#, plot::css_colour(at), run.name)
}

/// The cells must be safe already.
fn table(headings: impl IntoIterator<Item = String>, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings: String = headings.into_iter().map(|heading| format!("<th>{heading}</th>")).collect();
    let rows: String =
        rows.into_iter().map(|row| format!("<tr><td>{}</td></tr>\n", row.join("</td><td>"))).collect();
    format!(r#"<div class="scroll"><table><tr>{headings}</tr>{rows}</table></div>"#)
}

fn overview(runs: &[Run]) -> String {
    let row = |(at, run): (usize, &Run)| {
        let last = run.history.last().cloned().unwrap_or_default();
        vec![
            legend(at, run),
            last.generation.to_string(),
            format!("{:.1}", last.seconds / 60.0),
            last.rows.to_string(),
            last.accuracy.map_or("-".into(), percent),
            last.share_against_hard.map_or("-".into(), percent),
            last.elo.map_or("-".into(), |elo| format!("{elo:.0}")),
        ]
    };
    let headings = ["run", "generations", "minutes", "rows", "accuracy", "against hard", "Elo"];
    table(headings.map(String::from), runs.iter().enumerate().map(row))
}

/// Settings in which the runs differ are bold.
fn settings(runs: &[Run]) -> String {
    let all: Vec<_> = runs.iter().map(|run| run.settings.flat()).collect();
    let row = |key: &String| {
        let values = all.iter().map(|settings| escape(&settings[key].to_string()));
        let is_shared = all.iter().all(|settings| settings[key] == all[0][key]);
        [if is_shared { key.clone() } else { format!("<b>{key}</b>") }].into_iter().chain(values).collect()
    };
    let names = runs.iter().enumerate().map(|(at, run)| legend(at, run));
    table(["setting".into()].into_iter().chain(names), all[0].keys().map(row))
}
