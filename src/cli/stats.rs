use std::path::PathBuf;

use anyhow::{Result, bail};
use dotzero_core::words::{counted, joined, percent, printable, quoted, unknown};
use serde_json::json;

use super::output::{put, remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use crate::base::progress::Progress;
use crate::dataset::{FileStatistics, JsonRows};
use crate::stats::Column;

/// With more columns than this, histograms are shown only for those that say what a dataset holds.
const FEW_COLUMNS: usize = 2;

/// Summarises any JSON Lines file, column by column
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero stats runs/long/datasets/000020-000.jsonl.zst
  dotzero stats games.jsonl --column first_lead --gnuplot | scripts/plot-sample leads.svg")]
pub struct Args {
    /// A dataset, games or metrics, or - for standard input
    file: PathBuf,
    /// Only this column, with its histogram. May be given several times
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    #[command(flatten)]
    format: Format,
}

/// How to print columns.
#[derive(clap::Args)]
pub struct Format {
    /// Prints histograms as columns for gnuplot, a data block each
    #[arg(long, global = true)]
    gnuplot: bool,
    /// Prints JSON Lines
    #[arg(long, global = true, conflicts_with = "gnuplot")]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let progress = ProgressDisplay::new("reading", 0, "rows");
        let survey = FileStatistics::of(JsonRows::open(&self.file)?, || progress.advance(1))?;
        progress.finish();
        if survey.columns.is_full() {
            remark(format!("Only the first {} columns are counted.", survey.columns.all().len()));
        }
        let mut columns: Vec<&Column> =
            self.column.iter().map(|name| find(&survey, name)).collect::<Result<_>>()?;
        if self.column.is_empty() {
            columns.extend(survey.columns.all());
            if self.format.is_text() { say(overview(&survey))? } else { remark(overview(&survey)) }
        }
        let is_few = columns.len() <= FEW_COLUMNS || !self.column.is_empty();
        let has_bars = |column: &Column| is_few || ["lines_left", "margin"].contains(&column.name.as_str());
        self.format.print(&columns, has_bars, None)
    }
}

fn find<'a>(survey: &'a FileStatistics, name: &str) -> Result<&'a Column> {
    let names: Vec<&str> = survey.columns.all().iter().map(|column| column.name.as_str()).collect();
    match survey.columns.get(name) {
        Some(column) => Ok(column),
        None if names.is_empty() => bail!("there is no column {}: the file holds no numbers", quoted(name)),
        None => Err(unknown("column of numbers", name, &names)),
    }
}

fn overview(survey: &FileStatistics) -> String {
    let rows = counted(survey.rows, "row");
    let Some(repeated) = survey.columns.get("repeated").filter(|_| !survey.boards.is_empty()) else {
        return rows + ".";
    };
    let boards = joined(survey.boards.iter().map(|(board, count)| format!("{board} ({count})")), ", ");
    format!(
        "{rows}. Boards: {boards}. Repeated positions: {}.",
        percent(repeated.summary.mean().unwrap_or(0.0))
    )
}

impl Format {
    fn is_text(&self) -> bool {
        !self.json && !self.gnuplot
    }

    /// `expected` is theory's count between two values, for the first column.
    pub fn print(
        &self,
        columns: &[&Column],
        has_bars: impl Fn(&Column) -> bool,
        mut expected: Option<&dyn Fn(f64, f64) -> f64>,
    ) -> Result<()> {
        if self.gnuplot {
            let blocks = columns
                .iter()
                .map(|column| column.histogram.bins().gnuplot(&printable(&column.name), expected.take()));
            return put(joined(blocks, "\n\n"));
        } else if self.json {
            return columns.iter().try_for_each(|Column { name, summary, histogram }| {
                say_json(&json!({
                    "name": name, "count": summary.count(), "min": summary.min(), "max": summary.max(),
                    "range": summary.range(), "mean": summary.mean(), "variance": summary.variance(),
                    "histogram": histogram.bins().counts, "not_finite": summary.not_finite(),
                }))
            });
        } else if columns.is_empty() {
            return Ok(());
        }
        let row = |Column { name, summary, .. }: &&Column| {
            let figures = [summary.min(), summary.max(), summary.range(), summary.mean(), summary.variance()];
            [name.clone(), summary.count().to_string()].into_iter().chain(figures.map(figure)).collect()
        };
        say_table(
            &["column", ">count", ">min", ">max", ">range", ">mean", ">variance"],
            columns.iter().map(row),
        )?;
        for Column { name, summary, .. } in columns.iter().filter(|column| column.summary.not_finite() > 0) {
            say(printable(&format!(
                "{name}: left out {} that were not finite.",
                counted(summary.not_finite(), "value")
            )))?;
        }
        for column in columns.iter().filter(|column| has_bars(column) && column.summary.count() > 0) {
            say("")?;
            say_table(
                &[&printable(&format!(">{} from", column.name)), ">count", ""],
                column.histogram.bins().bars().into_iter().map(Vec::from),
            )?;
        }
        Ok(())
    }
}

fn figure(value: Option<f64>) -> String {
    match value {
        None => "-".into(),
        Some(value) if value != 0.0 && !(1e-3..1e15).contains(&value.abs()) => format!("{value:.4e}"),
        Some(value) => format!("{value:.6}").trim_end_matches('0').trim_end_matches('.').into(),
    }
}
