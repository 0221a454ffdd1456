//! What a move may cost, and what a player decides.

use std::time::Duration;

use dotzero_core::game::{Line, Margin};
use dotzero_core::search::SearchCost;
use dotzero_solver::cost::evaluations_in;

use super::PlayerSpec;

pub(super) const DEFAULT_SIMS: u32 = 1500;

/// What a move may cost. The first limit that is reached ends the search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    pub sims: Option<u32>,
    pub time: Option<Duration>,
    /// Search even a position with one candidate, and build a tree even where the solver reaches.
    pub analyse: bool,
    /// The move is part of a game against someone else: keep what was proven earlier, and set traps when lost.
    pub has_opponent: bool,
}

impl Budget {
    pub fn of(spec: &PlayerSpec) -> Budget {
        Budget {
            sims: spec.sims.or(spec.time.is_none().then_some(DEFAULT_SIMS)),
            time: spec.time,
            ..Budget::default()
        }
    }

    /// About how many evaluations would take as long as the solver may.
    pub fn evaluations(&self) -> f64 {
        let by_time = self.time.map_or(f64::MAX, |time| evaluations_in(time / 4));
        self.sims.map_or(1e5, f64::from).min(by_time)
    }
}

#[derive(Clone, Debug)]
pub struct Decision {
    pub line: Line,
    /// Candidates with their shares, best first.
    pub policy: Vec<(Line, f32)>,
    /// The position's margin, if the solver chose the line.
    pub solved: Option<Margin>,
    /// The least lead that the line ends the game with, if it is proven to win or to draw.
    pub secures: Option<Margin>,
    pub cost: SearchCost,
    /// The thread's time, with this game's part of each batch.
    pub time: Duration,
}

impl Decision {
    pub(super) fn is_proven_win(&self) -> bool {
        self.secures.is_some_and(|lead| lead > 0)
    }

    pub(super) fn plain(line: Line) -> Decision {
        Decision {
            line,
            policy: vec![(line, 1.0)],
            solved: None,
            secures: None,
            cost: SearchCost::default(),
            time: Duration::ZERO,
        }
    }
}
