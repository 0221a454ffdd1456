//! Prints the columns of `stats` and `sample`: as tables with bars, as JSON, or for gnuplot.

use anyhow::Result;
use dotzero_core::words::{counted, joined, printable};

use crate::cli::output::{put, say, say_json, say_table};
use crate::stats::ColumnStatistics;

/// In characters.
const LONGEST_BAR: f64 = 50.0;

/// The count that theory expects from one value up to another.
type Expected<'a> = &'a dyn Fn(f64, f64) -> f64;

/// How to print columns.
#[derive(clap::Args)]
pub struct ColumnFormat {
    /// Prints histograms as columns for gnuplot, a data block each
    #[arg(long, global = true)]
    gnuplot: bool,
    /// Prints JSON Lines
    #[arg(long, global = true, conflicts_with = "gnuplot")]
    json: bool,
}

impl ColumnFormat {
    pub fn is_text(&self) -> bool {
        !self.json && !self.gnuplot
    }

    /// `has_bars` chooses by name the columns whose histograms are shown as text. `expected` is for the first column.
    pub fn print(
        &self,
        columns: &[ColumnStatistics],
        has_bars: impl Fn(&str) -> bool,
        expected: Option<Expected>,
    ) -> Result<()> {
        if self.gnuplot {
            print_gnuplot(columns, expected)
        } else if self.json {
            print_json(columns)
        } else {
            print_text(columns, has_bars)
        }
    }
}

fn print_json(columns: &[ColumnStatistics]) -> Result<()> {
    for column in columns {
        say_json(column)?;
    }
    Ok(())
}

fn print_gnuplot(columns: &[ColumnStatistics], expected: Option<Expected>) -> Result<()> {
    let mut blocks = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let expected = if index == 0 { expected } else { None };
        blocks.push(gnuplot_block(column, expected));
    }
    put(joined(blocks, "\n\n"))
}

fn gnuplot_block(column: &ColumnStatistics, expected: Option<Expected>) -> String {
    let heading = if expected.is_some() { "from count width expected" } else { "from count width" };
    let mut block = format!("# {}\n# {heading}\n", printable(&column.name));

    let width = column.histogram.width;
    for &(from, count) in &column.histogram.counts {
        block += &format!("{} {count} {}", in_full(from), in_full(width));
        if let Some(expected) = expected {
            block += &format!(" {:.3}", expected(from, from + width));
        }
        block.push('\n');
    }
    block
}

fn print_text(columns: &[ColumnStatistics], has_bars: impl Fn(&str) -> bool) -> Result<()> {
    if columns.is_empty() {
        return Ok(());
    }
    let headings = ["column", ">count", ">min", ">max", ">range", ">mean", ">variance"];
    say_table(&headings, columns.iter().map(summary_row))?;

    for column in columns {
        if column.not_finite > 0 {
            let values = counted(column.not_finite, "value");
            say(printable(&format!("{}: left out {values} that were not finite.", column.name)))?;
        }
    }

    for column in columns {
        if column.count > 0 && has_bars(&column.name) {
            say("")?;
            print_bars(column)?;
        }
    }
    Ok(())
}

fn summary_row(column: &ColumnStatistics) -> Vec<String> {
    let figures = [column.min, column.max, column.range, column.mean, column.variance];

    let mut row = vec![column.name.clone(), column.count.to_string()];
    row.extend(figures.map(rounded));
    row
}

/// A row for each bin: where it begins, its count, and a bar.
fn print_bars(column: &ColumnStatistics) -> Result<()> {
    let counts = &column.histogram.counts;
    let largest = counts.iter().map(|&(_, count)| count).max().unwrap_or(1);

    let mut rows = Vec::new();
    for &(from, count) in counts {
        let length = (LONGEST_BAR * count as f64 / largest as f64).ceil() as usize;
        rows.push(vec![in_full(from), count.to_string(), "#".repeat(length)]);
    }

    let first_heading = printable(&format!(">{} from", column.name));
    say_table(&[&first_heading, ">count", ""], rows)
}

/// With every digit, but with an exponent where there would be a long row of zeros.
fn in_full(number: f64) -> String {
    if number == 0.0 || (1e-6..1e15).contains(&number.abs()) {
        number.to_string()
    } else {
        format!("{number:e}")
    }
}

fn rounded(figure: Option<f64>) -> String {
    let Some(number) = figure else { return "-".into() };

    if number == 0.0 || (1e-3..1e15).contains(&number.abs()) {
        format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').into()
    } else {
        format!("{number:.4e}")
    }
}
