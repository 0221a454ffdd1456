//! `dotzero show`: a position as a picture, or in another format.

use anyhow::{Context, Result};
use dotzero_core::game::{Line, Position};
use dotzero_core::notation::dbl::{self, Dialect};
use dotzero_core::notation::moves::parse_lines;
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::svg::Svg;

use super::options::{POSITION, PositionOptions};
use super::output::{colour, put, remark, say_json};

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
        self.remark_on_unused_options(format);

        let mut row = self.choice.read(&self.position)?;
        let answers = self.parse_answers(row.position()).context("--answers")?;
        if self.name.is_some() {
            row.name = self.name;
        }
        if !answers.is_empty() {
            row.answers = Some(answers.clone());
        }

        let numbers = |line: Line| line.to_string();
        let labels: Option<&dyn Fn(Line) -> String> = if self.numbers { Some(&numbers) } else { None };

        match format {
            Format::Text => {
                let picture = Picture { labels, coordinates: self.numbers, marked: &[], paint: Some(colour) };
                put(picture.draw(&row.game))
            }
            Format::Svg => {
                let title = row.name.as_deref().unwrap_or("Dots and Boxes");
                put(Svg { title, labels, marked: &answers, shaded: None }.draw(&row.game))
            }
            Format::Dbl => put(dbl::write(&row.game, Dialect::KSquares)?),
            Format::Row => say_json(&row),
        }
    }

    fn remark_on_unused_options(&self, format: Format) {
        if self.numbers && matches!(format, Format::Dbl | Format::Row) {
            remark("--numbers has no effect with the formats dbl and row.");
        }
        if (self.name.is_some() || self.answers.is_some()) && matches!(format, Format::Text | Format::Dbl) {
            remark("--name and --answers have no effect with the formats text and dbl.");
        }
    }

    fn parse_answers(&self, position: &Position) -> Result<Vec<Line>> {
        let lines = parse_lines(position.board(), self.answers.as_deref().unwrap_or_default())?;

        // Playing a line on a copy checks that it is free.
        for &line in &lines {
            let mut copy = *position;
            copy.play(line)?;
        }
        Ok(lines)
    }
}
