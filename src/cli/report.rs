use std::path::PathBuf;

use anyhow::Result;

use super::out_file::{self, Format};
use super::output::say;
use crate::report;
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
        let out = self.out.unwrap_or_else(|| match &self.runs[..] {
            [run] => run.join(report::FILE),
            _ => report::FILE.into(),
        });
        let inputs: Vec<PathBuf> = self.runs.iter().flat_map(|run| RunFolder::reported_files(run)).collect();
        out_file::prepare(&out, &inputs, Format("HTML", &["htm", "html"]))?;
        report::write(&self.runs, &out)?;
        say(format!("Wrote {}.", out.display()))
    }
}
