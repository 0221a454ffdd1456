//! What the rows of an older `metrics.jsonl` stand for.

use crate::training::ladder::{Anchor, Contestant, RatedMatch};
use crate::training::{Metrics, Settings};

/// Version 1 recorded only two shares.
pub fn rated_matches(row: &Metrics, settings: &Settings) -> Vec<RatedMatch> {
    if !row.matches.is_empty() {
        return row.matches.clone();
    }

    let games = settings.evaluate.games.max(1);
    let player = Contestant::Generation(row.generation);
    let shares = [
        (Contestant::Anchor(Anchor::Hard), row.share_against_hard),
        (Contestant::Generation(row.earlier_generation), row.share_against_earlier),
    ];

    let played = |(opponent, share): (_, Option<f64>)| {
        Some(RatedMatch { player, opponent, games, points: share? * games as f64 })
    };
    shares.into_iter().filter_map(played).collect()
}

/// The running total after each row. Earlier releases did not record it.
pub fn rows_fitted(rows: &[Metrics], settings: &Settings) -> impl Iterator<Item = u64> {
    rows.iter().scan(0, |total, row| {
        *total = row.rows_fitted.unwrap_or(*total + (row.new_rows as f64 * settings.fit.reuse) as u64);
        Some(*total)
    })
}
