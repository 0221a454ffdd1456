//! The ratings of all models of some runs, on one scale, from all their games at once.

use std::collections::BTreeMap;

use dotzero_engine::matches::bradley_terry;
use dotzero_engine::matches::bradley_terry::{Rating, Tally};

use super::ladder::{Anchor, Contestant, RatedMatch};
use super::{Metrics, Settings, migrations};

/// Of a game, for each match. A whole one would add up, over a run's many clean sweeps.
const ADDED_DRAW: f64 = 0.2;

#[derive(Clone, Copy)]
pub struct RunHistory<'a> {
    pub settings: &'a Settings,
    pub rows: &'a [Metrics],
}

/// Runs share the anchors, if they play on the same boards.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PlayerKey<'a> {
    boards: &'a str,
    contestant: Contestant,
    run: Option<usize>,
}

impl<'a> PlayerKey<'a> {
    fn new(boards: &'a str, contestant: Contestant, run: usize) -> PlayerKey<'a> {
        PlayerKey { boards, contestant, run: matches!(contestant, Contestant::Generation(_)).then_some(run) }
    }
}

/// For each row of each run, unless it played no games. `hard` has 0.
pub fn rate(runs: &[RunHistory]) -> Vec<Vec<Option<Rating>>> {
    let newest_boards: Vec<String> = runs.iter().map(|run| run.settings.boards_rated_on()).collect();
    let mut numbers = BTreeMap::new();
    let mut tallies = Vec::new();
    let mut players_by_run = Vec::new();

    for (index, run) in runs.iter().enumerate() {
        let mut players = Vec::new();

        for row in run.rows {
            let boards = row.rated_on.as_deref().unwrap_or(&newest_boards[index]);
            let mut number_of = |contestant| {
                let next = numbers.len();
                *numbers.entry(PlayerKey::new(boards, contestant, index)).or_insert(next)
            };

            let matches = migrations::rated_matches(row, run.settings);
            for &RatedMatch { player, opponent, games, points } in &matches {
                let tally = Tally {
                    player: number_of(player),
                    opponent: number_of(opponent),
                    games: games as f64,
                    points,
                };
                tallies.push(tally.with_draw(ADDED_DRAW));
            }
            players.push((!matches.is_empty()).then(|| number_of(Contestant::Generation(row.generation))));
        }
        players_by_run.push(players);
    }

    let zeros = numbers.iter().filter(|(key, _)| key.contestant == Contestant::Anchor(Anchor::Hard));
    let zeros: Vec<usize> = zeros.map(|(_, &number)| number).collect();
    let ratings = bradley_terry::fit(numbers.len(), &zeros, &tallies);

    let of_run =
        |players: Vec<Option<usize>>| players.into_iter().map(|player| Some(ratings[player?])).collect();
    players_by_run.into_iter().map(of_run).collect()
}

#[cfg(test)]
mod tests {
    use dotzero_engine::matches::elo;

    use super::*;

    /// One generation, which played the anchor `Solver(8)`, and had that play `hard`.
    fn run(boards: &str, points: f64, anchors_points: f64) -> [Metrics; 1] {
        let anchor = Contestant::Anchor(Anchor::Solver(8));
        let matches = vec![
            RatedMatch { player: Contestant::Generation(1), opponent: anchor, games: 1000, points },
            RatedMatch {
                player: anchor,
                opponent: Contestant::Anchor(Anchor::Hard),
                games: 1000,
                points: anchors_points,
            },
        ];
        [Metrics { generation: 1, rated_on: Some(boards.into()), matches, ..Metrics::default() }]
    }

    fn elos(runs: &[[Metrics; 1]]) -> Vec<f64> {
        let settings = &Settings::default();
        let runs: Vec<_> = runs.iter().map(|rows| RunHistory { settings, rows }).collect();
        rate(&runs).iter().map(|ratings| ratings[0].unwrap().elo.round()).collect()
    }

    #[test]
    fn runs_on_the_same_boards_pool_their_anchors_games() {
        let runs = [run("5x5", 500.0, 700.0), run("5x5", 750.0, 800.0), run("4x4", 500.0, 600.0)];
        assert_eq!(elos(&runs), [elo(0.75), 2.0 * elo(0.75), elo(0.6)].map(f64::round));
    }

    #[test]
    fn a_run_of_the_first_release_is_rated_by_its_shares() {
        let released = Metrics { generation: 1, share_against_hard: Some(0.25), ..Metrics::default() };
        assert_eq!(elos(&[[released]]), [-190.0]);
    }
}
