//! `dotzero report`: an HTML page about runs.

use std::path::PathBuf;

use anyhow::Result;

use super::out_file::{self, Format};
use super::output::say;
use super::progress::ProgressDisplay;
use crate::base::stop::Stop;
use crate::report::{self, ReportOptions};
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
}

impl Args {
    pub fn run(self) -> Result<()> {
        let out = self.out.unwrap_or_else(|| report::default_path(&self.runs));
        let inputs: Vec<PathBuf> = self.runs.iter().flat_map(|run| RunFolder::reported_files(run)).collect();
        out_file::prepare(&out, &inputs, Format("HTML", &["htm", "html"]))?;
        let options = ReportOptions { runs: self.runs, out };

        let progress = ProgressDisplay::idle();
        report::report(&options, &progress, &Stop::default())?;
        progress.finish();

        say(format!("Wrote {}.", options.out.display()))
    }
}
