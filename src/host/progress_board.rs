//! How far the work is: a bar on a terminal, and otherwise a plain line now and then.

use std::fmt::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use dotzero_core::words::counted;
use dotzero_engine::host::{Event, Progress};
use indicatif::{ProgressBar, ProgressState, ProgressStyle};

const BEFORE_FIRST_PLAIN_LINE: Duration = Duration::from_secs(5);
const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(20);

/// It keeps count. A front end shows the start and the remarks itself.
pub struct ProgressBoard {
    bar: ProgressBar,
    lines_drawn: Arc<AtomicU64>,
    next_plain_line: Mutex<Instant>,
}

impl ProgressBoard {
    /// If it `may_draw`, and standard error is a terminal, it has a bar there.
    pub fn new(may_draw: bool) -> ProgressBoard {
        let board = ProgressBoard {
            bar: if may_draw { ProgressBar::no_length() } else { ProgressBar::hidden() },
            lines_drawn: Arc::default(),
            next_plain_line: Mutex::new(Instant::now() + BEFORE_FIRST_PLAIN_LINE),
        };
        board.show(Event::Phase { name: "starting", steps: 0, unit: "" });
        board
    }

    /// Call it several times a second. It draws the bar, or else returns a plain line if one is due.
    pub fn tick(&self) -> Option<String> {
        self.bar.tick();

        let mut due = self.next_plain_line();
        if !self.bar.is_hidden() || Instant::now() < *due {
            return None;
        }
        *due = Instant::now() + BETWEEN_PLAIN_LINES;
        Some(self.plain_line())
    }

    pub fn plain_line(&self) -> String {
        let bar = &self.bar;
        let count = match (bar.position(), bar.length().unwrap_or(0)) {
            (0, 0) => String::new(),
            (done, 0) => format!("{done} after "),
            (done, total) => format!("{done} of {total} after "),
        };
        let elapsed = humantime::format_duration(Duration::from_secs(bar.elapsed().as_secs()));

        let line =
            format!("{}: {count}{elapsed}{} {}", bar.prefix(), describe(&self.lines_drawn), bar.message());
        line.trim_end().into()
    }

    /// Of the phase under way, if its length is known.
    pub fn share_done(&self) -> Option<f64> {
        let steps = self.bar.length().filter(|&steps| steps > 0)?;
        Some(self.bar.position().min(steps) as f64 / steps as f64)
    }

    /// Prints without tearing the bar.
    pub fn beside_bar<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    /// The same for a result, which shows that the work goes on as well as a plain line would.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        *self.next_plain_line() = Instant::now() + BETWEEN_PLAIN_LINES;
        self.beside_bar(print)
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    pub fn is_finished(&self) -> bool {
        self.bar.is_finished()
    }

    fn next_plain_line(&self) -> MutexGuard<'_, Instant> {
        self.next_plain_line.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn style(&self, steps: usize, unit: &str) -> ProgressStyle {
        let template = match (steps, unit) {
            (0, "") => "{prefix} {elapsed} {wide_msg}".into(),
            (0, _) => format!("{{prefix}} {{human_pos}} {unit}, {{rate}}/s, {{elapsed}} {{wide_msg}}"),
            _ => format!(
                "{{prefix}} {{bar:16}} {{pos}}/{{len}} {unit}, {{rate}}/s, {{eta}} left{{lines}} {{wide_msg}}"
            ),
        };

        let rate = |bar: &ProgressState, out: &mut dyn Write| _ = write!(out, "{:.0}", bar.per_sec());
        let lines_drawn = self.lines_drawn.clone();
        let lines = move |_: &ProgressState, out: &mut dyn Write| _ = out.write_str(&describe(&lines_drawn));

        let style = ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
        style.with_key("rate", rate).with_key("lines", lines)
    }
}

impl Progress for ProgressBoard {
    fn show(&self, event: Event) {
        match event {
            Event::Phase { name, steps, unit } => {
                if !self.bar.is_hidden() {
                    self.bar.set_style(self.style(steps, unit));
                }
                self.bar.set_prefix(name.to_owned());
                self.bar.set_length(steps as u64);
                self.bar.reset();
            }
            Event::Steps(steps) => self.bar.inc(steps as u64),
            Event::LineDrawn => _ = self.lines_drawn.fetch_add(1, Ordering::Relaxed),
            Event::Note(text) => self.bar.set_message(text.to_owned()),
            Event::Start { .. } | Event::Remark(_) => {}
        }
    }
}

fn describe(lines_drawn: &AtomicU64) -> String {
    match lines_drawn.load(Ordering::Relaxed) {
        0 => String::new(),
        lines => format!(", {} so far", counted(lines, "line")),
    }
}
