//! `dotzero report`: an HTML page about runs.

use std::path::PathBuf;

use anyhow::Result;

use super::output::say;
use super::progress::ProgressDisplay;
use super::table::{TableCell, TableFormat};
use crate::base::system::new_stop;
use crate::host::out_file::{self, FileKind};
use crate::network::needs_libtorch;
use crate::report::{self, Against, Curves, Quantity, ReportOptions, RunSummary};
use crate::training::RunFolder;

/// Writes one HTML page about one run or several
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero report runs/long
  dotzero report runs/narrow runs/wide --out widths.html
  dotzero report runs/fpu-* --plot accuracy --against games --out fpu.svg")]
pub struct Args {
    /// Run folders. Several share the plots
    #[arg(value_name = "RUN", required = true)]
    runs: Vec<PathBuf>,
    /// The file to write [default: report.html, in the run's folder if there is just one]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// What the curves are plotted against
    #[arg(long, value_name = "X", default_value = "time", ignore_case = true)]
    against: Against,
    /// Saves just this plot to --out, as SVG, or its numbers if that ends in .csv. Without --out, it prints the numbers
    #[arg(long, value_name = "WHAT", ignore_case = true)]
    plot: Option<Quantity>,
    /// Prints the runs' table, in place of the page, for a spreadsheet, a forum or a paper
    #[arg(long, value_name = "FORMAT", ignore_case = true, conflicts_with_all = ["out"])]
    table: Option<TableFormat>,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.table.is_none() && self.plot.is_none() && self.runs.iter().any(|run| needs_libtorch(run))
    }

    pub fn run(self) -> Result<()> {
        let inputs: Vec<PathBuf> = self.runs.iter().flat_map(|run| RunFolder::reported_files(run)).collect();
        if let Some(quantity) = self.plot {
            return self.export_plot(&report::curves(&self.runs, quantity, self.against)?, &inputs);
        }
        if let Some(format) = self.table {
            return export_runs(&self.runs, format);
        }

        let out = self.out.unwrap_or_else(|| report::default_path(&self.runs));
        out_file::prepare(&out, &inputs, FileKind("HTML", &["htm", "html"]), &ProgressDisplay::idle())?;
        let options =
            ReportOptions { runs: self.runs, out, against: self.against, architectures: Default::default() };

        let progress = ProgressDisplay::idle();
        report::report(&options, &progress, &new_stop())?;
        progress.finish();

        say(format!("Wrote {}.", options.out.display()))
    }

    fn export_plot(&self, plot: &Curves, inputs: &[PathBuf]) -> Result<()> {
        let mut rows = Vec::new();
        for curve in &plot.curves {
            for point in &curve.points {
                let numbers = [point.x, point.y.value, point.y.low, point.y.high]
                    .map(|number| TableCell::Number(Some(number), 4));
                rows.push([TableCell::text(&curve.label)].into_iter().chain(numbers).collect());
            }
        }

        let headings = ["group", plot.x_name, plot.title, "low", "high"];
        let Some(out) = &self.out else {
            return self.table.unwrap_or(TableFormat::Csv).print(&headings, &rows);
        };
        let content = if out_file::extension(out) == "csv" {
            TableFormat::Csv.write(&headings, &rows)?
        } else {
            plot.to_svg()?
        };

        out_file::write(out, inputs, FileKind("SVG", &["svg", "csv"]), &content, &ProgressDisplay::idle())?;
        say(format!("Wrote {}.", out.display()))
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

    let mut summaries = report::summaries(runs)?;
    summaries.sort_by(RunSummary::rank);
    format.print(&headings, &Vec::from_iter(summaries.into_iter().map(cells)))
}
