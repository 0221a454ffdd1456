//! Progress: a bar on a terminal, and otherwise a plain line now and then.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use super::output::remark;

const BETWEEN_PLAIN_LINES: Duration = Duration::from_secs(20);

pub struct Progress {
    bar: ProgressBar,
    last_plain_line: Mutex<Instant>,
}

impl Progress {
    /// `steps` is 0 where it is not known.
    pub fn new(what: &str, steps: usize, unit: &str) -> Progress {
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        let progress = Progress { bar, last_plain_line: Mutex::new(Instant::now()) };
        progress.begin(what, steps, unit);
        progress.bar.enable_steady_tick(Duration::from_millis(200));
        progress
    }

    /// Starts again from zero.
    pub fn begin(&self, what: &str, steps: usize, unit: &str) {
        let template = match (steps, unit) {
            (0, "") => "{prefix} {wide_msg}".into(),
            (0, _) => format!("{{prefix}} {{human_pos}} {unit}, {{rate}}/s, {{elapsed}} {{wide_msg}}"),
            _ => {
                format!("{{prefix}} {{bar:16}} {{pos}}/{{len}} {unit}, {{rate}}/s, {{eta}} left {{wide_msg}}")
            }
        };
        let rate =
            |state: &ProgressState, out: &mut dyn std::fmt::Write| _ = write!(out, "{:.0}", state.per_sec());
        let style = ProgressStyle::with_template(&template).unwrap_or(ProgressStyle::default_bar());
        self.bar.set_style(style.with_key("rate", rate));
        self.bar.set_prefix(what.to_owned());
        self.bar.set_length(steps as u64);
        self.bar.reset();
    }

    /// What stands to the right of the bar.
    pub fn note(&self, note: String) {
        self.bar.set_message(note);
    }

    pub fn advance(&self, steps: usize) {
        self.bar.inc(steps as u64);
        if self.bar.is_hidden()
            && let Ok(mut last) = self.last_plain_line.try_lock()
            && last.elapsed() > BETWEEN_PLAIN_LINES
        {
            *last = Instant::now();
            let total = self
                .bar
                .length()
                .filter(|&total| total > 0)
                .map_or(String::new(), |total| format!(" of {total}"));
            remark(
                format!("{}: {}{total} {}", self.bar.prefix(), self.bar.position(), self.bar.message())
                    .trim_end(),
            );
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints without tearing the bar.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        if let Ok(mut last) = self.last_plain_line.try_lock() {
            *last = Instant::now();
        }
        self.bar.suspend(print)
    }
}
