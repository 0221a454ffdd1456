use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Line, Position};
use dotzero_core::notation::moves::describe;
use dotzero_core::notation::picture::Picture;
use dotzero_core::solver::{Goal, MAX_FREE, Solver, TranspositionTable};
use dotzero_core::words::{counted, duration, joined, printable};
use serde_json::Value;

use super::on_interrupt;
use super::options::{POSITION, PositionOptions, Threads, memory};
use super::output::{put, remark, say, say_json};
use super::progress::ProgressDisplay;
use crate::base::progress::Progress;
use crate::base::stop::Stop;
use crate::dataset::{InputRow, PositionSource, Row};

/// The fields that solving replaces. All others are passed on.
const ANSWER_FIELDS: [&str; 5] = ["score", "margin", "exact", "bounds", "margins"];
/// Clearing a large table takes longer than an easy position. This size does up to a difficulty of `EASY`,
/// and each further step gets twice as much.
const FIRST_TABLE: ByteSize = ByteSize::mib(64);
const EASY: usize = 26;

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

/// What was proven about a position.
struct Answer {
    margin: Bounds,
    /// Empty unless they were asked for and within reach.
    lines: Vec<(Line, Bounds)>,
    is_complete: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut source = self.choice.open(&self.position)?;
        if self.choice.row.is_some() {
            source = PositionSource::One(Some(Box::new(source.pick(self.choice.row)?)));
        }
        let (stop, mut size, mut solved) = (on_interrupt(), self.memory.min(FIRST_TABLE), 0);
        let mut table = TranspositionTable::new(size)?;
        let progress = ProgressDisplay::new("solving", 0, "positions searched");
        while let Some(found) = source.next()? {
            let found = self.choice.rewind(found)?;
            let position = *found.row.position();
            let steps = Solver::difficulty(&position).unwrap_or(0).saturating_sub(EASY);
            let wanted = ByteSize(FIRST_TABLE.as_u64().saturating_mul(1 << steps)).min(self.memory);
            if size < wanted {
                (size, table) = (wanted, TranspositionTable::new(wanted)?);
            }
            let began = Instant::now();
            let mut solver = Solver::new(table.clone(), self.threads.count());
            let answer = watched(&table, &progress, &position, || {
                self.solve(&mut solver, &position, &stop.within(self.time))
            });
            solved += 1;
            progress.note(&format!("({} done)", counted(solved, "row")));
            progress.aside(|| {
                if !answer.is_complete {
                    remark(format!(
                        "Row {}: {}",
                        self.choice.row.unwrap_or(solved),
                        self.why_incomplete(&position, &stop)
                    ));
                }
                if self.json {
                    print_row(found, &answer)
                } else {
                    print_board(&found.row, &answer, began.elapsed())
                }
            })?;
            stop.check()?;
        }
        ensure!(solved > 0, "{} holds no position", self.position);
        Ok(())
    }

    fn solve(&self, solver: &mut Solver, position: &Position, stop: &Stop) -> Answer {
        if self.outcome_only {
            let margin = solver.bounds(position, Goal::Outcome, stop);
            return Answer {
                margin,
                lines: Vec::new(),
                is_complete: (margin + position.lead()).outcome().is_some(),
            };
        }
        let margin = solver.bounds(position, Goal::Margin, stop);
        let lines = if self.value_only || margin.exact().is_none() {
            Vec::new()
        } else {
            solver.lines(position, stop)
        };
        let is_complete =
            margin.exact().is_some() && lines.iter().all(|(_, bounds)| bounds.exact().is_some());
        Answer { margin, lines, is_complete }
    }

    fn why_incomplete(&self, position: &Position, stop: &Stop) -> String {
        let why = match position.free_count() {
            free if free > MAX_FREE => {
                format!("{free} lines are free, and the solver takes at most {MAX_FREE}")
            }
            _ if stop.is_due() => "interrupted".into(),
            _ => format!(
                "out of time after {}; raise --time or --memory",
                humantime::format_duration(self.time)
            ),
        };
        format!("{why}. Only what is proven is shown.")
    }
}

/// Runs `work`, and for a hard position shows how the table's count of positions grows meanwhile.
fn watched<T>(
    table: &TranspositionTable,
    progress: &ProgressDisplay,
    position: &Position,
    work: impl FnOnce() -> T,
) -> T {
    let mut shown = table.searched();
    let mut update = move || {
        progress.advance((table.searched() - std::mem::replace(&mut shown, table.searched())) as usize)
    };
    if Solver::difficulty(position) < Some(EASY) {
        let result = work();
        update();
        return result;
    }
    thread::scope(|scope| {
        let (_working, done) = channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                update();
            }
        });
        work()
    })
}

fn print_row(InputRow { mut row, mut fields, .. }: InputRow, answer: &Answer) -> Result<()> {
    // What the row already knew exactly is kept, where this solve did not get as far.
    if let Some(margin) = answer.margin.exact() {
        row.margins = row.margins.filter(|_| row.margin == Some(margin));
        (row.margin, row.exact, row.bounds) = (Some(margin), true, None);
    } else if !row.exact {
        (row.margin, row.bounds) = (None, Some(answer.margin));
    }
    if answer.is_complete && !answer.lines.is_empty() {
        row.set_margins(answer.lines.iter().map(|&(line, bounds)| (line, bounds.low)).collect());
    }
    let Value::Object(ours) = serde_json::to_value(&row)? else { return Ok(()) };
    fields.retain(|key, _| !ANSWER_FIELDS.contains(&key.as_str()));
    // A policy is passed on as it was written, since f32 would change its digits.
    fields.extend(ours.into_iter().filter(|(key, _)| key != "policy"));
    say_json(&fields)
}

fn print_board(row: &Row, answer: &Answer, time: Duration) -> Result<()> {
    let (position, mover) = (row.position(), row.position().mover());
    let signed = |margin| if margin == 0 { "0".into() } else { format!("{margin:+}") };
    let margin_of =
        |line| answer.lines.iter().find(|known| known.0 == line).and_then(|known| known.1.exact());
    let label = |line| margin_of(line).map_or("?".into(), signed);
    let labels = (!answer.lines.is_empty()).then_some(&label as &dyn Fn(Line) -> String);
    row.name.iter().try_for_each(|name| say(printable(name)))?;
    put(Picture { labels, coordinates: true, paint: Some(super::output::colour), ..Picture::default() }
        .draw(&row.game))?;
    let margin = match answer.margin.exact() {
        Some(margin) => format!("is {}", signed(margin)),
        None => format!(
            "is not known exactly: its bounds are {} and {}",
            signed(answer.margin.low),
            signed(answer.margin.high)
        ),
    };
    let outcome = (answer.margin + position.lead()).outcome();
    let outcome = outcome.map_or(String::new(), |outcome| {
        format!(" With the score, that is a {} for {mover}.", outcome.name())
    });
    say(format!("{mover}'s margin over the open boxes {margin}.{outcome} ({:.2} s)", time.as_secs_f64()))?;
    let best = position
        .free_lines()
        .filter(|&line| margin_of(line).is_some_and(|m| Some(m) == answer.margin.exact()));
    let best = joined(best.map(|line| describe(position.board(), line)), ", ");
    say(if best.is_empty() { best } else { format!("Best: {best}\n") })
}
