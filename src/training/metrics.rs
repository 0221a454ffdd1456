//! A row of `metrics.jsonl`, and what the rows say about a run.

use dotzero_core::words::{joined, percent};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ladder::RatedMatch;
use super::shard_file::Shard;

/// The generations that must all fail to beat an earlier one before a run is said to have stalled.
const PATIENCE: usize = 6;
/// A rise in accuracy that is not likely to be chance.
const CLEAR_RISE: f64 = 0.02;

/// docs/formats.md says what each field means.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Metrics {
    pub generation: u32,
    pub seconds: f64,
    pub games: u64,
    pub rows: u64,
    pub sims: u64,
    pub evaluations: u64,
    pub policy_loss: Option<f64>,
    pub margin_loss: Option<f64>,
    pub accuracy: Option<f64>,
    /// `[lines left, solved, positions]`.
    pub accuracy_by_lines: Vec<[usize; 3]>,
    pub share_against_hard: Option<f64>,
    pub interval_against_hard: Option<[f64; 2]>,
    pub earlier_generation: u32,
    pub share_against_earlier: Option<f64>,
    pub interval_against_earlier: Option<[f64; 2]>,
    pub shards: usize,
    pub new_rows: usize,
    pub window_rows: usize,
    pub selfplay_seconds: f64,
    pub fit_seconds: f64,
    pub evaluate_seconds: f64,
    // The first release has none of these, and its rows are written back as they were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_loss: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows_fitted: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processor_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card_busy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cores_busy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating_interval: Option<[f64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rated_on: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<RatedMatch>,
    /// What another release wrote. It is written back as it was.
    #[serde(flatten)]
    pub other_fields: Map<String, Value>,
}

impl Metrics {
    /// The row of the generation after `previous`, with only the run's totals so far.
    pub(super) fn following(previous: Option<&Metrics>) -> Metrics {
        let Metrics { generation, seconds, games, rows, sims, evaluations, .. } =
            previous.cloned().unwrap_or_default();
        Metrics { generation: generation + 1, seconds, games, rows, sims, evaluations, ..Metrics::default() }
    }

    /// The first release did not record it, so there the clock's time stands in.
    pub fn processor_time(&self) -> f64 {
        self.processor_seconds.unwrap_or(self.seconds)
    }

    /// For a progress bar.
    pub fn in_short(&self) -> String {
        let accuracy = self.accuracy.map(|share| format!("accuracy {}", percent(share)));
        let rating = self.rating.map(|elo| format!("rating {elo:.0}"));
        joined(accuracy.into_iter().chain(rating), ", ")
    }

    pub(super) fn count_shard(&mut self, shard: &Shard) {
        self.shards += 1;
        self.rows += shard.rows;
        self.new_rows += shard.packed.len();
        self.sims += shard.cost.sims;
        self.evaluations += shard.cost.evaluations;
    }
}

/// The generation that `generation` is compared with: the largest power of two up to half of it. Each
/// rating then rests on a few matches, where a chain through every generation would drift.
pub fn earlier_generation(generation: u32) -> u32 {
    (generation / 2).checked_ilog2().map_or(0, |power| 1 << power)
}

#[derive(Clone, Copy, PartialEq, Debug)]
enum Trend {
    Fine,
    Stalled,
    Worse,
}

fn trend(rows: &[Metrics]) -> Trend {
    // One match in forty looks worse by chance, so it takes two.
    if last_matches_all(rows, 2, |[_, high]| high < 0.5) {
        return Trend::Worse;
    }

    let has_no_clear_win = last_matches_all(rows, PATIENCE, |[low, _]| low <= 0.5);
    let has_no_clear_rise = accuracy_gain(rows).is_none_or(|gain| gain < CLEAR_RISE);
    if has_no_clear_win && has_no_clear_rise { Trend::Stalled } else { Trend::Fine }
}

/// Whether each of the last `count` generations met an earlier one, with an interval for which `holds`.
fn last_matches_all(rows: &[Metrics], count: usize, holds: fn([f64; 2]) -> bool) -> bool {
    let Some(first) = rows.len().checked_sub(count) else { return false };
    rows[first..].iter().all(|row| row.interval_against_earlier.is_some_and(holds))
}

/// Over the earlier generation. While a run learns only endgames, its matches cannot show how it improves.
fn accuracy_gain(rows: &[Metrics]) -> Option<f64> {
    let last = rows.last()?;
    let earlier = rows.iter().find(|row| row.generation == last.earlier_generation)?;
    Some(last.accuracy? - earlier.accuracy?)
}

/// What to tell the user when the last row turns the run for the worse.
pub fn warning(rows: &[Metrics]) -> Option<String> {
    let (last, before) = rows.split_last()?;
    if trend(rows) == trend(before) {
        return None;
    }

    let earlier = last.earlier_generation;
    let share = 100.0 * last.share_against_earlier?;
    match trend(rows) {
        Trend::Fine => None,
        Trend::Worse => Some(format!(
            "The model has become worse: it scored {share:.0} % against generation {earlier}. Try a lower fit.rate."
        )),
        Trend::Stalled => Some(format!(
            "The model has stopped improving, as far as its matches show: {PATIENCE} generations in a row have not \
             clearly beaten an earlier one (now {share:.0} % against generation {earlier})."
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each warning of a run with these shares against earlier generations, and the generation that gets it.
    fn warnings(shares: &[f64]) -> Vec<(usize, String)> {
        let mut rows = Vec::new();
        let mut warnings = Vec::new();

        for &share in shares {
            rows.push(Metrics {
                share_against_earlier: Some(share),
                interval_against_earlier: Some([share - 0.1, share + 0.1]),
                ..Metrics::default()
            });
            if let Some(text) = warning(&rows) {
                warnings.push((rows.len(), text));
            }
        }
        warnings
    }

    #[test]
    fn a_run_that_stalls_or_gets_worse_is_told_so_once() {
        assert_eq!(warnings(&[0.7, 0.55, 0.3, 0.8, 0.5, 0.7, 0.7]), []);

        let stalled = warnings(&[0.8, 0.5, 0.5, 0.55, 0.5, 0.45, 0.5, 0.5]);
        assert!(matches!(&stalled[..], [(7, text)] if text.contains("stopped improving")), "{stalled:?}");

        let worse = warnings(&[0.8, 0.3, 0.2, 0.2]);
        assert!(matches!(&worse[..], [(3, text)] if text.contains("become worse")), "{worse:?}");
    }

    #[test]
    fn a_run_whose_accuracy_rises_has_not_stalled() {
        let trend_with_rise = |rise: f64| {
            let row = |generation| Metrics {
                generation,
                earlier_generation: earlier_generation(generation),
                accuracy: Some(0.5 + rise * f64::from(generation)),
                interval_against_earlier: Some([0.4, 0.6]),
                ..Metrics::default()
            };
            let rows: Vec<Metrics> = (1..=10).map(row).collect();
            trend(&rows)
        };

        assert_eq!(trend_with_rise(0.0), Trend::Stalled);
        assert_eq!(trend_with_rise(0.01), Trend::Fine);
    }

    #[test]
    fn generations_meet_a_power_of_two() {
        assert_eq!([1, 2, 3, 4, 7, 8, 100].map(earlier_generation), [0, 1, 1, 2, 2, 4, 32]);
    }
}
