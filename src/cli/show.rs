use anyhow::{Context, Result};
use dotzero_core::game::Line;
use dotzero_core::notation::dbl::{self, Dialect};
use dotzero_core::notation::moves::parse_lines;
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::svg::Svg;

use super::options::{POSITION, PositionOptions};
use super::output::{put, remark, say_json};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Svg,
    Dbl,
    Row,
}

/// Draws or converts a position
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero show berlekamp-3 --numbers
  dotzero show game.dbl --move 20 --format row --name club-1 --answers c2-d2 >> puzzles.jsonl")]
pub struct Args {
    #[arg(help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// Writes each free line's number on it, and names the dots
    #[arg(long)]
    numbers: bool,
    /// What to write
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format row
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// A name for the row or the picture
    #[arg(long)]
    name: Option<String>,
    /// The lines that solve it, for a row; an SVG marks them
    #[arg(long, value_name = "LINES")]
    answers: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let format = if self.json { Format::Row } else { self.format };
        if self.numbers && matches!(format, Format::Dbl | Format::Row) {
            remark("--numbers has no effect with the formats dbl and row.");
        }
        if (self.name.is_some() || self.answers.is_some()) && matches!(format, Format::Text | Format::Dbl) {
            remark("--name and --answers have no effect with the formats text and dbl.");
        }
        let mut row = self.choice.read(&self.position)?;
        let marked = parse_lines(row.game.board(), self.answers.as_deref().unwrap_or_default())
            .context("--answers")?;
        marked
            .iter()
            .try_for_each(|&line| row.position().clone().play(line).map(drop))
            .context("--answers")?;
        row.name = self.name.or(row.name);
        row.answers = Some(marked.clone()).filter(|lines| !lines.is_empty()).or(row.answers);
        let numbers = |line: Line| line.to_string();
        let labels = self.numbers.then_some(&numbers as &dyn Fn(Line) -> String);
        match format {
            Format::Text => put(Picture {
                labels,
                coordinates: self.numbers,
                marked: &[],
                paint: Some(super::output::colour),
            }
            .draw(&row.game)),
            Format::Svg => {
                let title = row.name.as_deref().unwrap_or("Dots and Boxes");
                put(Svg { title, labels, marked: &marked, shaded: None }.draw(&row.game))
            }
            Format::Dbl => put(dbl::write(&row.game, Dialect::KSquares)?),
            Format::Row => say_json(&row),
        }
    }
}
