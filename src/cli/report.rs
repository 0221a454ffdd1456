//! `dotzero report`: an HTML page about runs.

use std::path::PathBuf;

use anyhow::Result;

use super::output::say;
use super::progress::ProgressDisplay;
use super::table::{TableCell, TableFormat};
use crate::base::system::new_stop;
use crate::host::out_file::{self, FileKind};
use crate::report::{self, ReportOptions, RunSummary};
use crate::training::RunFolder;

/// Writes one HTML page about one run or several
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero report runs/long
  dotzero report runs/narrow runs/wide --out widths.html")]
pub struct Args {
    /// Run folders. Several share the plots
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The file to write [default: report.html, in the run's folder if there is just one]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Prints the runs' table, in place of the page, for a spreadsheet, a forum or a paper
    #[arg(long, value_name = "FORMAT", ignore_case = true, conflicts_with_all = ["out"])]
    table: Option<TableFormat>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if let Some(format) = self.table {
            return export_runs(&self.runs, format);
        }

        let out = self.out.unwrap_or_else(|| report::default_path(&self.runs));
        let inputs: Vec<PathBuf> = self.runs.iter().flat_map(|run| RunFolder::reported_files(run)).collect();
        out_file::prepare(&out, &inputs, FileKind("HTML", &["htm", "html"]), &ProgressDisplay::idle())?;
        let options = ReportOptions { runs: self.runs, out };

        let progress = ProgressDisplay::idle();
        report::report(&options, &progress, &new_stop())?;
        progress.finish();

        say(format!("Wrote {}.", options.out.display()))
    }
}

fn export_runs(runs: &[PathBuf], format: TableFormat) -> Result<()> {
    let cells = |run: RunSummary| {
        let [low, high] = [0, 1].map(|end| run.rating_interval.map(|interval| interval[end]));
        let mut cells = vec![
            TableCell::text(run.name),
            TableCell::text(run.rated_on),
            TableCell::count(run.generation as usize),
        ];

        cells.extend([
            TableCell::Number(Some(run.processor_seconds / 60.0), 1),
            TableCell::count(run.rows as usize),
        ]);
        cells.extend([run.accuracy, run.share_against_hard].map(TableCell::percent));
        cells.extend([run.rating, low, high].map(|elo| TableCell::Number(elo, 0)));
        cells
    };

    let headings = [
        "run",
        "boards",
        "generations",
        "processor minutes",
        "rows",
        "accuracy %",
        "against hard %",
        "rating",
        "low",
        "high",
    ];

    let mut summaries = report::overview(runs, &new_stop())?.runs;
    summaries.sort_by(RunSummary::rank);
    format.print(&headings, &Vec::from_iter(summaries.into_iter().map(cells)))
}
