//! One move of a game, compared with the best one.

use dotzero_core::game::{Line, Margin, Outcome, Side};
use serde::Serialize;
use ts_rs::TS;

use crate::analysis::explain::Statement;

/// A value further from 0 than this counts as won or lost, where there is no proof.
pub const CLEAR_ADVANTAGE: f32 = 0.3;

/// The same measure after the best line and after the line played, from the mover's view.
#[derive(Clone, Copy)]
pub struct BestAndPlayed<T> {
    pub best: T,
    pub played: T,
}

impl<T> BestAndPlayed<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> BestAndPlayed<U> {
        BestAndPlayed { best: convert(self.best), played: convert(self.played) }
    }
}

/// How the line played compares with the best, by the most exact measure that is known for both.
#[derive(Clone, Copy)]
pub enum Comparison {
    /// The lead at the end of perfect play.
    Leads(BestAndPlayed<Margin>),
    /// Win, draw or loss with perfect play, where the margins are out of reach.
    Outcomes(BestAndPlayed<Outcome>),
    /// The search's value, from -1 to 1.
    Estimates(BestAndPlayed<f32>),
    /// The reviewing player does not search, and only has a line of its own.
    Unknown,
}

#[derive(Clone, Serialize)]
#[serde(into = "MoveRow")]
pub struct ReviewedMove {
    /// From 1.
    pub number: usize,
    pub turn: usize,
    pub mover: Side,
    pub line: Line,
    /// The line played, if that is as good as any.
    pub best: Line,
    pub comparison: Comparison,
    /// Of a mistake.
    pub explanation: Option<MistakeExplanation>,
}

#[derive(Clone, Serialize, TS)]
pub struct MistakeExplanation {
    pub statements: Vec<Statement>,
    /// The lines of both players after the mistake.
    pub refutation: Vec<Line>,
    /// Whether that is perfect play to the end, and not just the search's main line.
    pub refutation_proven: bool,
}

impl ReviewedMove {
    pub fn is_margin_proven(&self) -> bool {
        matches!(self.comparison, Comparison::Leads(_))
    }

    pub fn is_outcome_proven(&self) -> bool {
        self.outcomes().is_some()
    }

    /// If both are proven.
    pub fn outcomes(&self) -> Option<BestAndPlayed<Outcome>> {
        match self.comparison {
            Comparison::Leads(leads) => Some(leads.map(Outcome::of)),
            Comparison::Outcomes(outcomes) => Some(outcomes),
            Comparison::Estimates(_) | Comparison::Unknown => None,
        }
    }

    /// From -1 to 1, whether proven or estimated.
    pub fn values(&self) -> Option<BestAndPlayed<f32>> {
        match self.comparison {
            Comparison::Estimates(values) => Some(values),
            _ => Some(self.outcomes()?.map(|outcome| outcome.sign() as f32)),
        }
    }

    /// Each box changes the lead by two.
    pub fn boxes_lost(&self) -> Option<u32> {
        match self.comparison {
            Comparison::Leads(leads) => Some(leads.best.abs_diff(leads.played) / 2),
            _ => None,
        }
    }

    /// Whether the line is proven to be worse than the best.
    pub fn is_proven_mistake(&self) -> bool {
        self.boxes_lost().is_some_and(|boxes| boxes > 0)
            || self.outcomes().is_some_and(|outcomes| outcomes.played < outcomes.best)
    }

    /// Whether the line loses a game that was not lost before it. A small step across the threshold does not count.
    pub fn is_losing(&self) -> bool {
        self.values().is_some_and(|BestAndPlayed { best, played }| {
            best > -CLEAR_ADVANTAGE && played < -CLEAR_ADVANTAGE && best - played > 2.0 * CLEAR_ADVANTAGE
        })
    }
}

/// A reviewed move as JSON.
#[derive(Serialize, TS)]
pub struct MoveRow {
    #[serde(rename = "move")]
    number: usize,
    turn: usize,
    mover: Side,
    line: Line,
    best: Line,
    value: Option<f64>,
    best_value: Option<f64>,
    boxes_lost: Option<u32>,
    proven: bool,
    losing: bool,
    outcome_proven: bool,
    explanation: Option<MistakeExplanation>,
}

impl From<ReviewedMove> for MoveRow {
    fn from(reviewed: ReviewedMove) -> MoveRow {
        let values = reviewed.values();
        MoveRow {
            number: reviewed.number,
            turn: reviewed.turn,
            mover: reviewed.mover,
            line: reviewed.line,
            best: reviewed.best,
            value: values.map(|values| values.played.into()),
            best_value: values.map(|values| values.best.into()),
            boxes_lost: reviewed.boxes_lost(),
            proven: reviewed.is_margin_proven(),
            losing: reviewed.is_losing(),
            outcome_proven: reviewed.is_outcome_proven(),
            explanation: reviewed.explanation,
        }
    }
}
