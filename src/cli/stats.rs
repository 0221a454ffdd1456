//! `dotzero stats`: the columns of a JSON Lines file.

mod column_format;

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::words::{counted, joined, percent};

pub use self::column_format::ColumnFormat;
use super::output::{remark, say};
use super::progress::ProgressDisplay;
use crate::base::system::new_stop;
use crate::dataset::{FileStatistics, LINES_LEFT, StatisticsOptions, statistics};

/// With more columns than this, histograms are shown only for the main ones.
const FEW_COLUMNS: usize = 2;
/// These say what a dataset holds.
const MAIN_COLUMNS: [&str; 2] = [LINES_LEFT, "margin"];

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
    format: ColumnFormat,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let options = StatisticsOptions { file: self.file, columns: self.column };
        let has_named_columns = !options.columns.is_empty();

        // Ctrl-C is left to end the process, which may be waiting for standard input.
        let progress = ProgressDisplay::idle();
        let found = statistics(&options, &progress, &new_stop())?;
        progress.finish();

        if !has_named_columns {
            if self.format.is_text() {
                say(overview(&found))?;
            } else {
                remark(overview(&found));
            }
        }

        let all_have_bars = has_named_columns || found.columns.len() <= FEW_COLUMNS;
        self.format.print(&found.columns, |name| all_have_bars || MAIN_COLUMNS.contains(&name), None)
    }
}

fn overview(found: &FileStatistics) -> String {
    let rows = counted(found.rows, "row");
    let Some(repeated) = found.repeated else { return format!("{rows}.") };

    let boards = joined(found.boards.iter().map(|(board, count)| format!("{board} ({count})")), ", ");
    format!("{rows}. Boards: {boards}. Repeated positions: {}.", percent(repeated))
}
