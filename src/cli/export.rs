//! `dotzero export`: position rows as NumPy arrays.

use std::path::{Path, PathBuf};

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::counted;

use super::on_interrupt;
use super::options::parsed;
use super::output::{say, say_json};
use super::progress::ProgressDisplay;
use crate::dataset::{Export, ExportOptions, export};
use crate::host::out_file::{self, FileKind};

/// Writes position rows as the NumPy arrays drawn, policy, margin, exact and lead
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero export exact.jsonl.zst --out exact.npz
  dotzero export runs/long/datasets/* --board 3x3 --out small.npz")]
pub struct Args {
    /// Position rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
    /// The board whose rows to take [default: 5x5 if any row is on it, or else the commonest]
    #[arg(long, value_parser = parsed::<StartingBoard>)]
    board: Option<StartingBoard>,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        out_file::prepare(
            &self.out,
            &self.files,
            FileKind("NumPy arrays", &["npz"]),
            &ProgressDisplay::idle(),
        )?;
        let options =
            ExportOptions { files: self.files, out: self.out, board: self.board.map(StartingBoard::size) };

        let progress = ProgressDisplay::idle();
        let written = export(&options, &progress, &on_interrupt())?;
        progress.finish();

        if self.json { say_json(&written) } else { say_summary(&written, &options.out) }
    }
}

fn say_summary(written: &Export, out: &Path) -> Result<()> {
    say(format!("Wrote {} on {} to {}.", counted(written.rows, "row"), written.board, out.display()))?;

    if written.skipped > 0 {
        say(format!("Skipped {} on other boards or without a margin.", counted(written.skipped, "row")))?;
    }
    Ok(())
}
