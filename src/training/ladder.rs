//! The fixed players that models are rated against, and the record of a rated match.

use std::sync::Arc;

use dotzero_engine::player::{Heuristic, Player, PlayerKind, PlayerSpec, SolverReach};
use dotzero_solver::TranspositionTable;
use serde::{Deserialize, Serialize};

use super::Metrics;

/// Weakest first. They are close enough that some match always says something.
const LADDER: [Anchor; 8] = [
    Anchor::Easy,
    Anchor::Medium,
    Anchor::Hard,
    Anchor::Solver(8),
    Anchor::Solver(13),
    Anchor::Solver(18),
    Anchor::Solver(23),
    Anchor::Solver(28),
];

/// With more than this share against an anchor, a run goes on to the next. With as little, it goes back.
const CLEAR_SHARE: f64 = 0.7;
/// How often a run has an anchor play its neighbour.
const MATCHES_A_RUNG: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Anchor {
    Easy,
    Medium,
    /// The 0 of the scale.
    Hard,
    /// As `hard`, and perfect from this difficulty on.
    Solver(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Contestant {
    Anchor(Anchor),
    /// The network alone, of this generation.
    Generation(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct RatedMatch {
    pub player: Contestant,
    pub opponent: Contestant,
    pub games: usize,
    /// The player's.
    pub points: f64,
}

impl Anchor {
    pub fn player(self, table: Arc<TranspositionTable>) -> Player {
        let kind = match self {
            Anchor::Easy => PlayerKind::Heuristic(Heuristic::Easy),
            Anchor::Medium => PlayerKind::Heuristic(Heuristic::Medium),
            Anchor::Hard => PlayerKind::Heuristic(Heuristic::Hard),
            Anchor::Solver(_) => PlayerKind::Solver,
        };
        let mut player = Player::new(PlayerSpec::new(kind), table);

        if let Anchor::Solver(difficulty) = self {
            player.reach = SolverReach {
                always: 0,
                never_above: usize::MAX,
                difficulty: Some(difficulty),
                ..player.reach
            };
        }
        player
    }

    /// The one that the generation after `history` plays, besides `hard`: about as strong as the last model.
    pub fn for_next_generation(history: &[Metrics]) -> Anchor {
        let against_anchor = |played: &RatedMatch| match (played.player, played.opponent) {
            (Contestant::Generation(_), Contestant::Anchor(anchor)) if anchor != Anchor::Hard => {
                Some((anchor, played.points / played.games as f64))
            }
            _ => None,
        };
        let last = history.last().and_then(|row| row.matches.iter().find_map(against_anchor));
        let Some((anchor, share)) = last else { return Anchor::Medium };

        let mut others = LADDER.into_iter().filter(|&other| other != Anchor::Hard);
        if share > CLEAR_SHARE {
            others.find(|&other| other > anchor).unwrap_or(anchor)
        } else if share < 1.0 - CLEAR_SHARE {
            others.rfind(|&other| other < anchor).unwrap_or(anchor)
        } else {
            anchor
        }
    }

    /// Its neighbour on the way to `hard`, unless the two have met often enough on these boards.
    pub fn neighbour_to_meet(self, history: &[Metrics], boards: &str) -> Option<Anchor> {
        let on_boards = history.iter().filter(|row| row.rated_on.as_deref() == Some(boards));
        let met =
            on_boards.flat_map(|row| &row.matches).filter(|played| played.player == Contestant::Anchor(self));
        if met.count() >= MATCHES_A_RUNG {
            return None;
        }

        if self < Anchor::Hard {
            LADDER.into_iter().find(|&other| other > self)
        } else {
            LADDER.into_iter().rfind(|&other| other < self)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_climbs_to_the_anchor_of_its_strength() {
        let next = |anchor, points| {
            let played = RatedMatch {
                player: Contestant::Generation(1),
                opponent: Contestant::Anchor(anchor),
                games: 100,
                points,
            };
            Anchor::for_next_generation(&[Metrics { matches: vec![played], ..Metrics::default() }])
        };

        assert_eq!(next(Anchor::Medium, 80.0), Anchor::Solver(8));
        assert_eq!(next(Anchor::Solver(8), 20.0), Anchor::Medium);
        assert_eq!(next(Anchor::Solver(13), 50.0), Anchor::Solver(13));
        assert_eq!(next(Anchor::Solver(28), 100.0), Anchor::Solver(28));
        assert_eq!(next(Anchor::Easy, 0.0), Anchor::Easy);
    }
}
