//! `dotzero solve`: exact values, on a picture of the board or as position rows.

use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Line, Margin, Position};
use dotzero_core::notation::moves::describe;
use dotzero_core::notation::picture::Picture;
use dotzero_core::solver::MAX_FREE;
use dotzero_core::words::{duration, joined, printable};

use super::on_interrupt;
use super::options::{POSITION, PositionOptions, Threads, memory};
use super::output::{colour, put, remark, say, say_json};
use super::progress::ProgressDisplay;
use crate::analysis::solve::{Incomplete, Solution, SolveGoal, SolveOptions, solve};
use crate::dataset::{InputRow, PositionSource};

/// Finds exact values
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero solve berlekamp-13
  dotzero solve 4x4 --value-only
  dotzero solve positions.jsonl --time 10s --json > solved.jsonl")]
pub struct Args {
    #[arg(value_name = "POSITION|FILE", help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// For each position
    #[arg(long, value_name = "T", default_value = "5m", value_parser = duration)]
    time: Duration,
    /// The most for the solver's table, such as 500MB or 4GB
    #[arg(long, value_name = "SIZE", default_value = "2GB", value_parser = memory)]
    memory: ByteSize,
    /// Only the position's margin, and not every line's
    #[arg(long)]
    value_only: bool,
    /// Only win, draw or loss, which is cheaper still
    #[arg(long, conflicts_with = "value_only")]
    outcome_only: bool,
    /// Prints position rows
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let inputs = self.inputs()?;
        let options = SolveOptions {
            goal: self.goal(),
            time: self.time,
            memory: self.memory,
            threads: self.threads.count(),
        };
        let stop = on_interrupt();
        let progress = ProgressDisplay::idle();

        let mut number = self.choice.row.unwrap_or(1);
        let solved = solve(inputs, options, &progress, &stop, |solution| {
            progress.aside(|| self.print(number, &solution))?;
            number += 1;
            Ok(())
        })?;

        ensure!(solved > 0, "{} holds no position", self.position);
        Ok(())
    }

    /// The row that was chosen, or else every row. They are read as they are needed.
    fn inputs(&self) -> Result<impl Iterator<Item = Result<InputRow>>> {
        let mut source = self.choice.open(&self.position)?;
        if self.choice.row.is_some() {
            source = PositionSource::One(Some(Box::new(source.pick(self.choice.row)?)));
        }

        let rows = std::iter::from_fn(move || source.next_row().transpose());
        Ok(rows.map(|input| self.choice.rewind(input?)))
    }

    fn goal(&self) -> SolveGoal {
        if self.outcome_only {
            SolveGoal::Outcome
        } else if self.value_only {
            SolveGoal::Margin
        } else {
            SolveGoal::MarginOfEveryLine
        }
    }

    fn print(&self, number: usize, solution: &Solution) -> Result<()> {
        if let Some(incomplete) = solution.answer.incomplete {
            let reason = self.explain(incomplete, solution.row.position());
            remark(format!("Row {number}: {reason}. Only what is proven is shown."));
        }

        if self.json { say_json(solution) } else { print_board(solution) }
    }

    fn explain(&self, incomplete: Incomplete, position: &Position) -> String {
        match incomplete {
            Incomplete::TooManyFreeLines => {
                format!("{} lines are free, and the solver takes at most {MAX_FREE}", position.free_count())
            }
            Incomplete::Interrupted => "interrupted".into(),
            Incomplete::OutOfTime => {
                format!(
                    "out of time after {}; raise --time or --memory",
                    humantime::format_duration(self.time)
                )
            }
        }
    }
}

fn print_board(Solution { row, answer, time, .. }: &Solution) -> Result<()> {
    let position = row.position();
    if let Some(name) = &row.name {
        say(printable(name))?;
    }

    let margins = |line| answer.margin_of(line).map_or("?".into(), signed);
    let mut picture = Picture { coordinates: true, paint: Some(colour), ..Picture::default() };
    if !answer.lines.is_empty() {
        picture.labels = Some(&margins);
    }
    put(picture.draw(&row.game))?;
    say(format!("{} ({:.2} s)", describe_margin(position, answer.margin), time.as_secs_f64()))?;

    let best: Vec<Line> = position.free_lines().filter(|&line| answer.is_best(line)).collect();
    if !best.is_empty() {
        say(format!("Best: {}", joined(best.iter().map(|&line| describe(position.board(), line)), ", ")))?;
    }
    say("")
}

fn describe_margin(position: &Position, margin: Bounds) -> String {
    let mover = position.mover();
    let value = match margin.exact() {
        Some(margin) => signed(margin),
        None => {
            format!("not known exactly: its bounds are {} and {}", signed(margin.low), signed(margin.high))
        }
    };

    let mut text = format!("{mover}'s margin over the open boxes is {value}.");
    if let Some(outcome) = (margin + position.lead()).outcome() {
        text += &format!(" With the score, that is a {} for {mover}.", outcome.name());
    }
    text
}

fn signed(margin: Margin) -> String {
    if margin == 0 { "0".into() } else { format!("{margin:+}") }
}
