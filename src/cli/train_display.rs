//! What `train` shows while it works.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use dotzero_core::words::percent;
use dotzero_engine::host::{Event, Progress};

use super::output::{remark, say_json};
use super::progress::ProgressDisplay;
use crate::training::Metrics;

const HEADINGS: &str = "generation   time      rows  sims/s  policy  margin  accuracy  vs hard       rating";
const HEADINGS_WITH_A_CARD: &str = "   card  cores  waited";
/// What is busy for this share of the time has not waited.
const FULLY_BUSY: f64 = 0.9;
const GENERATIONS_BETWEEN_HEADINGS: u32 = 40;

/// A bar for the phase under way, and a line for each generation.
pub struct TrainDisplay {
    pub progress: ProgressDisplay,
    json: bool,
    deadline: OnceLock<Instant>,
    /// The run's simulations up to the last generation that was shown.
    sims_shown: Mutex<Option<u64>>,
}

impl TrainDisplay {
    pub fn new(json: bool) -> TrainDisplay {
        TrainDisplay {
            progress: ProgressDisplay::idle(),
            json,
            deadline: OnceLock::new(),
            sims_shown: Mutex::default(),
        }
    }

    /// Only the first call counts.
    pub fn set_time_left(&self, time: Option<Duration>) {
        if let Some(deadline) = time.and_then(|time| Instant::now().checked_add(time)) {
            _ = self.deadline.set(deadline);
        }
    }

    pub fn show_generation(&self, metrics: &Metrics) {
        if self.json {
            // The row is in the run's folder too, so the run goes on if nobody reads this.
            _ = say_json(metrics);
            return;
        }

        let sims_shown = self.sims_shown.lock().unwrap_or_else(PoisonError::into_inner).replace(metrics.sims);
        if sims_shown.is_none() || metrics.generation.is_multiple_of(GENERATIONS_BETWEEN_HEADINGS) {
            let loss = if metrics.value_loss.is_some() { " value" } else { "margin" };
            let of_card = if metrics.card_busy.is_some() { HEADINGS_WITH_A_CARD } else { "" };
            remark(HEADINGS.replace("margin", loss) + of_card);
        }

        let sims_before = if metrics.generation == 1 { Some(0) } else { sims_shown };
        remark(table_row(metrics, sims_before) + &usage(metrics).unwrap_or_default());
    }
}

impl Progress for TrainDisplay {
    fn show(&self, event: Event) {
        self.progress.show(event);

        if let Some(deadline) = self.deadline.get() {
            let left = Duration::from_secs(deadline.saturating_duration_since(Instant::now()).as_secs());
            self.progress.show(Event::Note(&format!("(run: {} left)", humantime::format_duration(left))));
        }
    }
}

/// `sims_before` is not known for the first generation after a run is resumed.
fn table_row(metrics: &Metrics, sims_before: Option<u64>) -> String {
    let or_dash = |figure: Option<String>| figure.unwrap_or("-".into());
    let rate = sims_before.map(|before| (metrics.sims - before) as f64 / metrics.selfplay_seconds);

    let rate = or_dash(rate.map(|rate| format!("{rate:.0}")));
    let policy = or_dash(metrics.policy_loss.map(|loss| format!("{loss:.3}")));
    let margin = or_dash(metrics.margin_loss.or(metrics.value_loss).map(|loss| format!("{loss:.3}")));
    let accuracy = or_dash(metrics.accuracy.map(percent));
    let hard = or_dash(metrics.share_against_hard.map(percent));
    let rating = metrics.rating.zip(metrics.rating_interval);
    let rating = or_dash(rating.map(|(rating, [_, high])| format!("{rating:.0} ± {:.0}", high - rating)));

    let Metrics { generation, seconds, rows, .. } = metrics;
    format!(
        "{generation:>10} {seconds:>5.0}s {rows:>9} {rate:>7} {policy:>7} {margin:>7} {accuracy:>9} {hard:>8} {rating:>12}"
    )
}

/// How busy the card and the cores were. The less busy one waited for the other.
fn usage(metrics: &Metrics) -> Option<String> {
    let (card, cores) = metrics.card_busy.zip(metrics.cores_busy)?;
    let waited = if card.min(cores) >= FULLY_BUSY {
        "-"
    } else if card < cores {
        "card"
    } else {
        "cores"
    };
    Some(format!(" {:>4.0} % {:>4.0} % {waited:>7}", 100.0 * card, 100.0 * cores))
}
