//! What `train` shows while it works.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use dotzero_core::words::percent;

use super::output::{remark, say_json};
use super::progress::ProgressDisplay;
use crate::base::progress::Progress;
use crate::training::{Event, Metrics};

/// A bar for the phase under way, and a line for each generation.
pub struct Display {
    pub progress: ProgressDisplay,
    json: bool,
    deadline: Mutex<Option<Instant>>,
    previous: Mutex<Option<Metrics>>,
}

impl Display {
    pub fn new(json: bool) -> Display {
        Display {
            progress: ProgressDisplay::new("starting", 0, ""),
            json,
            deadline: Mutex::default(),
            previous: Mutex::default(),
        }
    }

    pub fn set_time_left(&self, seconds: Option<f64>) {
        let left = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.deadline
            .lock()
            .into_iter()
            .for_each(|mut deadline| *deadline = left.and_then(|t| Instant::now().checked_add(t)));
    }

    /// Fails only if a job cannot be printed, since the trainer would wait for it in vain.
    pub fn show(&self, event: &Event) -> Result<()> {
        match *event {
            Event::Phase { generation: 0, name, steps, unit } => self.progress.begin(name, steps, unit),
            Event::Phase { generation, name, steps, unit } => {
                self.progress.begin(&format!("{generation}: {name}"), steps, unit)
            }
            Event::Steps(steps) => self.progress.advance(steps),
            Event::Pending(job) => self.progress.aside(|| say_json(job))?,
            Event::Remark(ref text) => self.progress.aside(|| remark(text)),
            Event::Generation(metrics) if self.json => _ = self.progress.aside(|| say_json(metrics)),
            Event::Generation(metrics) => self.progress.aside(|| self.show_generation(metrics)),
        }
        if let Ok(Some(deadline)) = self.deadline.lock().as_deref() {
            let left = deadline.saturating_duration_since(Instant::now()).as_secs();
            self.progress
                .note(&format!("(run: {} left)", humantime::format_duration(Duration::from_secs(left))));
        }
        Ok(())
    }

    fn show_generation(&self, now: &Metrics) {
        let before = self.previous.lock().ok().and_then(|mut previous| previous.replace(now.clone()));
        if before.is_none() || now.generation.is_multiple_of(40) {
            remark("generation   time      rows  sims/s  policy  margin  accuracy  vs hard    elo");
        }
        let before = before.or((now.generation == 1).then(Metrics::default));
        let rate =
            before.map(|before| format!("{:.0}", (now.sims - before.sims) as f64 / now.selfplay_seconds));
        let [rate, policy_loss, margin_loss, accuracy, hard, elo] = [
            rate,
            now.policy_loss.map(|loss| format!("{loss:.3}")),
            now.margin_loss.map(|loss| format!("{loss:.3}")),
            now.accuracy.map(percent),
            now.share_against_hard.map(percent),
            now.elo.map(|elo| format!("{elo:.0}")),
        ]
        .map(|figure| figure.unwrap_or("-".into()));
        let Metrics { generation, seconds, rows, .. } = now;
        remark(format!(
            "{generation:>10} {seconds:>5.0}s {rows:>9} {rate:>7} {policy_loss:>7} {margin_loss:>7} {accuracy:>9} {hard:>8} {elo:>6}"
        ));
    }
}
