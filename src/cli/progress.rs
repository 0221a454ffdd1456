//! Shows progress: a bar on a terminal, and otherwise a plain line now and then.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use dotzero_core::words::counted;
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

use super::output::remark;
use crate::base::progress::Progress;

const BEFORE_FIRST_PLAIN_LINE: Duration = Duration::from_secs(5);
const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(20);
const TICK: Duration = Duration::from_millis(200);

pub struct ProgressDisplay {
    bar: ProgressBar,
    state: Arc<SharedState>,
}

/// What the display shares with the thread that draws the bar or prints the plain lines.
struct SharedState {
    next_plain_line: Mutex<Instant>,
    lines_drawn: AtomicU64,
}

impl SharedState {
    fn next_plain_line(&self) -> MutexGuard<'_, Instant> {
        self.next_plain_line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn describe_lines_drawn(&self) -> String {
        match self.lines_drawn.load(Ordering::Relaxed) {
            0 => String::new(),
            lines => format!(", {} drawn", counted(lines, "line")),
        }
    }
}

impl ProgressDisplay {
    /// For work that will say itself when a phase begins.
    pub fn idle() -> ProgressDisplay {
        ProgressDisplay::new("starting", 0, "")
    }

    /// With a first phase, as in [`Progress::begin`].
    pub fn new(phase: &str, steps: usize, unit: &str) -> ProgressDisplay {
        let state = Arc::new(SharedState {
            next_plain_line: Mutex::new(Instant::now() + BEFORE_FIRST_PLAIN_LINE),
            lines_drawn: AtomicU64::new(0),
        });
        let display = ProgressDisplay { bar: ProgressBar::no_length(), state: state.clone() };
        display.begin(phase, steps, unit);

        if display.bar.is_hidden() {
            // On a thread of its own, since one step may take hours.
            let bar = display.bar.clone();
            _ = thread::Builder::new().spawn(move || print_plain_lines(&bar, &state));
        } else {
            display.bar.enable_steady_tick(TICK);
        }
        display
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints without tearing the bar.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        *self.state.next_plain_line() = Instant::now() + BETWEEN_PLAIN_LINES;
        self.bar.suspend(print)
    }
}

impl Progress for ProgressDisplay {
    fn begin(&self, phase: &str, steps: usize, unit: &str) {
        self.bar.set_style(bar_style(steps, unit, self.state.clone()));
        self.bar.set_prefix(phase.to_owned());
        self.bar.set_length(steps as u64);
        self.bar.reset();
    }

    fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
    }

    fn line_drawn(&self) {
        self.state.lines_drawn.fetch_add(1, Ordering::Relaxed);
    }

    fn note(&self, text: &str) {
        self.bar.set_message(text.to_owned());
    }

    fn remark(&self, text: &str) {
        self.aside(|| remark(text));
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        self.finish();
    }
}

fn bar_style(steps: usize, unit: &str, state: Arc<SharedState>) -> ProgressStyle {
    let template = match (steps, unit) {
        (0, "") => "{prefix} {elapsed} {wide_msg}".into(),
        (0, _) => format!("{{prefix}} {{human_pos}} {unit}, {{rate}}/s, {{elapsed}} {{wide_msg}}"),
        _ => format!(
            "{{prefix}} {{bar:16}} {{pos}}/{{len}} {unit}, {{rate}}/s, {{eta}} left{{lines}} {{wide_msg}}"
        ),
    };

    let rate = |bar: &ProgressState, out: &mut dyn Write| {
        _ = write!(out, "{:.0}", bar.per_sec());
    };
    let lines = move |_: &ProgressState, out: &mut dyn Write| {
        _ = out.write_str(&state.describe_lines_drawn());
    };

    let style = ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
    style.with_key("rate", rate).with_key("lines", lines)
}

/// Ends when the bar is finished.
fn print_plain_lines(bar: &ProgressBar, state: &SharedState) {
    while !bar.is_finished() {
        print_plain_line_if_due(bar, state);
        thread::sleep(TICK);
    }
}

fn print_plain_line_if_due(bar: &ProgressBar, state: &SharedState) {
    let mut due = state.next_plain_line();
    if Instant::now() < *due {
        return;
    }
    *due = Instant::now() + BETWEEN_PLAIN_LINES;

    let count = match (bar.position(), bar.length().unwrap_or(0)) {
        (0, 0) => String::new(),
        (done, 0) => format!("{done} after "),
        (done, total) => format!("{done} of {total} after "),
    };
    let elapsed = humantime::format_duration(Duration::from_secs(bar.elapsed().as_secs()));

    let line =
        format!("{}: {count}{elapsed}{} {}", bar.prefix(), state.describe_lines_drawn(), bar.message());
    remark(line.trim_end());
}
