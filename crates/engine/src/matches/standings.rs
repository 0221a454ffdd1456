//! The results of a round robin: a row for each match, and a rating for each player.

use dotzero_core::game::{Outcome, Side, StartingBoard};
use serde::Serialize;

use super::bradley_terry::{self, Tally};
use super::round_robin::{Pairing, RoundRobin};
use crate::matches::Sprt;

pub struct Standings {
    /// The matches of which at least one game was played.
    pub matches: Vec<MatchRow>,
    /// Best first. Empty unless there are more than two players, and all of them have met.
    pub ratings: Vec<RatedPlayer>,
    /// Whether every game was played.
    pub is_complete: bool,
}

/// A match between the players `a` and `b`, from `a`'s view.
#[derive(Serialize)]
pub struct MatchRow {
    pub a: String,
    pub b: String,
    pub games: usize,
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
    pub share: f64,
    /// The share's 95 % interval.
    pub interval: [f64; 2],
    pub elo: Option<f64>,
    pub as_first: WinsDrawsLosses,
    pub as_second: WinsDrawsLosses,
    pub mean_margin: Option<f64>,
    pub seconds_a_move: [f64; 2],
    pub repeats: u32,
    pub forfeits: [u32; 2],
    pub board: StartingBoard,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<Sprt>,
}

#[derive(Serialize)]
pub struct WinsDrawsLosses {
    pub wins: u32,
    pub draws: u32,
    pub losses: u32,
}

#[derive(Serialize)]
pub struct RatedPlayer {
    pub player: String,
    /// The first player has 0.
    pub elo: f64,
}

impl Standings {
    pub(super) fn new(round_robin: &RoundRobin, pairings: Vec<Pairing>, is_complete: bool) -> Standings {
        let has_met = |pairing: &Pairing| pairing.result.score.games() > 0;
        let played = pairings.iter().filter(|pairing| has_met(pairing));
        let can_be_rated = round_robin.players.len() > 2 && pairings.iter().all(has_met);

        Standings {
            matches: played.map(|pairing| match_row(round_robin, pairing)).collect(),
            ratings: if can_be_rated { rate_players(round_robin, &pairings) } else { Vec::new() },
            is_complete,
        }
    }
}

fn match_row(round_robin: &RoundRobin, Pairing { players, result, sprt }: &Pairing) -> MatchRow {
    let [a, b] = round_robin.labels(*players);
    let as_side = |side: Side| {
        let [losses, draws, wins] = result.by_side[side as usize];
        WinsDrawsLosses { wins, draws, losses }
    };

    MatchRow {
        a: a.into(),
        b: b.into(),
        games: result.score.games(),
        wins: result.count(Outcome::Win),
        draws: result.count(Outcome::Draw),
        losses: result.count(Outcome::Loss),
        share: result.score.share(),
        interval: result.score.interval(),
        elo: result.score.elo(),
        as_first: as_side(Side::A),
        as_second: as_side(Side::B),
        mean_margin: result.margins.mean(),
        seconds_a_move: result.seconds_a_move(),
        repeats: result.repeats,
        forfeits: result.forfeits,
        board: round_robin.request.board,
        sprt: sprt.clone(),
    }
}

fn rate_players(RoundRobin { players, .. }: &RoundRobin, pairings: &[Pairing]) -> Vec<RatedPlayer> {
    let tally = |Pairing { players: [player, opponent], result, .. }: &Pairing| {
        let score = &result.score;
        Tally { player: *player, opponent: *opponent, games: score.games() as f64, points: score.points() }
            .with_draw(1.0)
    };
    let tallies: Vec<Tally> = pairings.iter().map(tally).collect();

    let mut rated = Vec::new();
    for (player, rating) in players.iter().zip(bradley_terry::fit(players.len(), &[0], &tallies)) {
        rated.push(RatedPlayer { player: player.spec.label.clone(), elo: rating.elo });
    }

    rated.sort_by(|first, second| second.elo.total_cmp(&first.elo));
    rated
}
