//! `dotzero show`: a position as a picture, or in another format.

use anyhow::{Context, Result, ensure};
use dotzero_core::game::Line;
use dotzero_core::notation::dbl::{self, Dialect};
use dotzero_core::notation::figure::Figure;
use dotzero_core::notation::moves::parse_lines;
use dotzero_core::notation::picture::Picture;
use dotzero_core::notation::{golem, openspiel, trmph};
use dotzero_engine::puzzles::PuzzleRow;
use dotzero_engine::reading::ContestRecord;
use dotzero_engine::rows::Row;

use super::output::{colour, put, remark, say_json, signed};
use super::position_options::{POSITION, PositionOptions};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Svg,
    Tikz,
    Row,
    /// KSquares'
    Dbl,
    Dabble,
    /// Little Golem's list of turns
    Golem,
    /// A link to trmph's board
    Trmph,
    /// A serialised state
    Openspiel,
    /// A record of the Chinese computer-games contest
    Contest,
}

/// Draws or converts a position
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero show berlekamp-3 --numbers
  dotzero show berlekamp-3 --format tikz --coordinates --last --margins > figure.tex
  dotzero show game.dbl --format trmph
  dotzero show game.dbl --move 20 --format row --name club-1 --answers c2-d2 >> puzzles.jsonl")]
pub struct Args {
    #[arg(help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// Writes each free line's number on it. As text, it also names the dots
    #[arg(long)]
    numbers: bool,
    /// Writes each free line's exact margin on it, from a row that has them, such as `solve --json` prints
    #[arg(long, conflicts_with = "numbers")]
    margins: bool,
    /// Names the dots
    #[arg(long)]
    coordinates: bool,
    /// Makes the last line stand out
    #[arg(long)]
    last: bool,
    /// What to write
    #[arg(long, value_enum, default_value = "text", ignore_case = true)]
    format: Format,
    /// The same as --format row
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// A name for the row or the picture
    #[arg(long)]
    name: Option<String>,
    /// The lines that solve it, for a row; SVG and TikZ mark them. With no LINES, those of its puzzle
    #[arg(long, value_name = "LINES", num_args = 0..=1, default_missing_value = OWN_ANSWERS)]
    answers: Option<String>,
}

const OWN_ANSWERS: &str = "own";

impl Args {
    pub fn run(self) -> Result<()> {
        let format = if self.json { Format::Row } else { self.format };
        self.remark_on_unused_options(format);

        let mut row = self.choice.read(&self.position)?;
        let answers = self.parse_answers(&row).context("--answers")?;
        row.name = self.name.clone().or(row.name);
        if !answers.is_empty() {
            row.answers = Some(answers.clone());
        }

        let game = &row.game;
        match format {
            Format::Text | Format::Svg | Format::Tikz => put(self.draw(&row, &answers, format)?),
            Format::Row => say_json(&row),
            Format::Dbl => put(dbl::write(game, Dialect::KSquares)?),
            Format::Dabble => put(dbl::write(game, Dialect::Dabble)?),
            Format::Golem => put(golem::write(game)?),
            Format::Trmph => put(trmph::write(game)?),
            Format::Openspiel => put(openspiel::write(game)?),
            Format::Contest => say_json(&ContestRecord::of(game)?),
        }
    }

    fn draw(&self, row: &Row, answers: &[Line], format: Format) -> Result<String> {
        let Row { game, name, margins, .. } = row;
        ensure!(
            !self.margins || margins.is_some(),
            "the margins are not known; get them with `dotzero solve POSITION --json | dotzero show - --margins`"
        );
        if self.last && game.moves().is_empty() {
            remark("--last has no effect: it is not known which line came last.");
        }

        let label = |line: Line| match margins
            .iter()
            .flatten()
            .find(|&&(solved, _)| self.margins && solved == line)
        {
            Some(&(_, margin)) => signed(margin),
            None => game.names().short(line),
        };
        let labels = (self.numbers || self.margins).then_some(&label as &dyn Fn(Line) -> String);

        let title = name.as_deref().unwrap_or("Dots and Boxes");
        let figure = Figure {
            title,
            labels,
            marked: answers,
            shaded: None,
            coordinates: self.coordinates,
            last_line: self.last,
        };
        let last = Vec::from_iter(game.moves().last().copied().filter(|_| self.last));

        Ok(match format {
            Format::Svg => figure.to_svg(game),
            Format::Tikz => figure.to_tikz(game),
            _ => Picture {
                labels,
                coordinates: self.numbers || self.coordinates,
                marked: &last,
                paint: Some(colour),
            }
            .draw(game),
        })
    }

    fn remark_on_unused_options(&self, format: Format) {
        let is_figure = matches!(format, Format::Svg | Format::Tikz);

        if (self.numbers || self.margins || self.coordinates || self.last)
            && !is_figure
            && format != Format::Text
        {
            remark(
                "--numbers, --margins, --coordinates and --last have no effect but with the formats text, svg and tikz.",
            );
        }
        if (self.name.is_some() || self.answers.is_some()) && !is_figure && format != Format::Row {
            remark(
                "--name and --answers have no effect with the formats text, dbl and those of other programs.",
            );
        }
    }

    fn parse_answers(&self, row: &Row) -> Result<Vec<Line>> {
        if self.answers.as_deref() == Some(OWN_ANSWERS) {
            return Ok(PuzzleRow::from_row(row.clone())
                .context("this position is no puzzle; name the lines")?
                .answers);
        }

        let position = row.position();
        let lines = parse_lines(position.board(), self.answers.as_deref().unwrap_or_default())?;

        // Playing a line on a copy checks that it is free.
        for &line in &lines {
            let mut copy = *position;
            copy.play(line)?;
        }
        Ok(lines)
    }
}
