//! `dotzero solve`: exact values, on a picture of the board or as position rows.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Line, Position};
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::notation::picture::Picture;
use dotzero_core::words::{counted, duration, joined, memory, number, printable};
use dotzero_engine::analysis::solve::{Solution, SolveJob, SolveRequest, Workers};
use dotzero_engine::host::Host;
use dotzero_engine::rows::InputRow;

use super::on_interrupt;
use super::options::{Threads, typed_duration, typed_memory};
use super::output::{as_flag, colour, put, remark, say, say_json, signed};
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::base::system::new_stop;
use crate::dataset::open_positions;
use crate::host::this_machine;

/// Finds exact values
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero solve berlekamp-13
  dotzero solve 4x4 --value-only
  dotzero solve 4x5 --estimate
  dotzero solve positions.jsonl --time 10s --json > solved.jsonl

After a kill, the same command carries on.")]
pub struct Args {
    #[arg(value_name = "POSITION|FILE", help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// For each position
    #[arg(long, value_name = "T", default_value = typed_duration(SolveRequest::default().time), value_parser = duration)]
    time: Duration,
    /// The most for the solver's tables, such as 500MB or 4GB
    #[arg(long, value_name = "SIZE", default_value = typed_memory(SolveRequest::default().memory), value_parser = memory)]
    memory: ByteSize,
    /// The most for tables that are worked out on disk
    #[arg(long, value_name = "SIZE", default_value = typed_memory(SolveRequest::default().disk), value_parser = memory)]
    disk: ByteSize,
    /// The folder for those, and for the tables that are kept. Solves with the same one share the work [default: in the user's cache]
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
    /// Only says what the solve will take
    #[arg(long, conflicts_with_all = ["external", "check"])]
    estimate: bool,
    /// Only checks the position's kept table, at so many random places
    #[arg(long, value_name = "N", conflicts_with = "external", value_parser = |typed: &str| number("it", typed, 1..=1_000_000usize))]
    check: Option<usize>,
    /// Only the position's margin and a best line
    #[arg(long)]
    value_only: bool,
    /// Only win, draw or loss, and a line that gets it
    #[arg(long)]
    outcome_only: bool,
    /// Other hashes and another order of moves, to check a proof with
    #[arg(long, value_name = "N", default_value_t = SolveRequest::default().seed, value_parser = |typed: &str| number("it", typed, 0..=u64::MAX))]
    seed: u64,
    /// Prints jobs for other machines, and reads their answers from standard input
    #[arg(long)]
    external: bool,
    /// Prints position rows
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        ensure!(
            !self.external || self.position != "-",
            BadRequest("with --external, standard input is for the answers; name a file".into())
        );
        let request = SolveRequest {
            time: self.time,
            memory: self.memory,
            disk: self.disk,
            tables: self.tables.clone(),
            value_only: self.value_only,
            outcome_only: self.outcome_only,
            seed: self.seed,
            source: self.position.clone(),
        };
        let inputs = self.choice.read_all(std::slice::from_ref(&self.position))?;

        // Answers from elsewhere are saved as they come, so a signal may just end the process.
        let stop = if self.external { new_stop() } else { on_interrupt() };
        let progress = ProgressDisplay::idle();
        let host = this_machine(self.threads.count(), &progress, &stop);

        if self.estimate || self.check.is_some() {
            let mut rows = 0;
            for input in inputs {
                self.look_at(input?.row.position(), &request, &progress, host)?;
                rows += 1;
            }
            ensure!(rows > 0, "{} holds no position", self.position);
            return Ok(());
        }

        let mut number = self.choice.row.unwrap_or(1);
        let print = |solution: Solution| {
            progress.aside(|| self.print(number, &solution))?;
            number += 1;
            Ok(())
        };

        let mut pipes = self.external.then(Pipes::open);
        let workers = pipes.as_mut().map(|pipes| pipes as &mut dyn Workers);
        let solved = request.run(inputs, workers, print, host)?;

        ensure!(solved > 0, "{} holds no position", self.position);
        Ok(())
    }

    /// Estimates or checks, in place of solving.
    fn look_at(
        &self,
        position: &Position,
        request: &SolveRequest,
        progress: &ProgressDisplay,
        host: Host,
    ) -> Result<()> {
        let Some(count) = self.check else {
            let estimate = request.estimate(position, host)?;
            return if self.json { say_json(&estimate) } else { say(estimate.in_words.spelled(as_flag)) };
        };

        let found = request.check(position, count, host)?;
        progress.finish();
        if self.json {
            say_json(&found)?;
        } else {
            say(format!(
                "{} checked, {} wrong, and {} not in the table.",
                counted(found.checked, "position"),
                found.wrong.len(),
                found.skipped
            ))?;
        }
        ensure!(found.wrong.is_empty(), "the table is wrong; --json shows where");
        Ok(())
    }

    fn print(&self, number: usize, solution: &Solution) -> Result<()> {
        if let Some(message) = solution.remark.clone() {
            remark(Message::from(format!("Row {number}: ")).then(message));
        }

        if self.json { say_json(solution) } else { print_board(solution) }
    }
}

/// Jobs go to standard output, and answers come from standard input.
struct Pipes {
    answers: Receiver<Result<InputRow>>,
}

impl Pipes {
    /// Answers are read as they come, or else a worker might wait to write one while a job waits to be written.
    fn open() -> Pipes {
        let (sender, answers) = channel();

        thread::spawn(move || {
            let read_all = || {
                let mut source = open_positions("-", Default::default())?;
                while let Some(answer) = source.next_row()? {
                    _ = sender.send(Ok(answer));
                }
                bail!("the answers ended before the jobs did; the same command carries on")
            };
            _ = sender.send(read_all());
        });
        Pipes { answers }
    }
}

impl Workers for Pipes {
    fn send(&mut self, job: &SolveJob) -> Result<()> {
        say_json(job)
    }

    fn receive(&mut self) -> Result<InputRow> {
        self.answers.recv()?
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

    let best: Vec<Line> =
        position.free_lines().filter(|&line| answer.is_best(line)).chain(answer.best_line).collect();
    if !best.is_empty() {
        say(format!("Best: {}", joined(best.iter().map(|&line| row.game.names().describe(line)), ", ")))?;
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
