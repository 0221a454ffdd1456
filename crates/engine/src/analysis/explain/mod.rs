//! Says why, in the game's own terms: chains and loops, the long chain rule, control, sacrifices and double-dealing.
//!
//! `facts` works out what can be known of a position, and `position` puts that into words. `mistake` compares two lines.

mod chains;
pub(super) mod control;
mod facts;
pub(super) mod line_kind;
mod perfect_play;
mod position;

#[cfg(test)]
mod tests;

use anyhow::Result;
use dotzero_core::game::{Game, Margin, Side};
use dotzero_solver::Solver;
use serde::Serialize;
use ts_rs::TS;

pub use self::chains::{Chain, chains};
use self::facts::Facts;
pub use self::line_kind::oddness;
pub(super) use self::perfect_play::perfect_play;
use super::nimstring::NimstringAnalysis;
use crate::host::Stop;

/// What the solver may take for an explanation, in evaluations: some tenths of a second.
const QUICK_REACH: f64 = 3e3;
/// The same where a person has asked about this very position: some seconds.
pub const PATIENT_REACH: f64 = 1e5;

#[derive(Serialize, TS)]
pub struct Explanation {
    pub statements: Vec<Statement>,
    pub chains: Vec<Chain>,
    pub long_chains: usize,
    /// Whom the long chain rule favours, with the chains so far.
    pub rule_favours: Option<Side>,
    /// Who wins the fight for control, if Nimstring settles that.
    pub control: Option<Side>,
    pub nimstring: Option<NimstringAnalysis>,
    /// The mover's, if the solver reaches it.
    pub margin: Option<Margin>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct Statement {
    pub topic: Topic,
    pub basis: Basis,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Result,
    Chains,
    LongChainRule,
    Control,
    Nimstring,
    Sacrifice,
    DoubleDealing,
    Line,
}

/// How far a statement can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    /// It can be read off the board.
    Counted,
    Proven,
    RuleOfThumb,
    Estimate,
}

impl Statement {
    pub(super) fn new(topic: Topic, basis: Basis, text: impl Into<String>) -> Statement {
        Statement { topic, basis, text: text.into() }
    }
}

/// Explains the game's last position. Its limits go by the position and not by the clock, so it always says the same.
pub fn explain(game: &Game, solver: &mut Solver, stop: &Stop) -> Result<Explanation> {
    let facts = Facts::of(game, solver, stop)?;

    Ok(Explanation {
        statements: position::statements(&facts),
        long_chains: facts.long_chains(),
        rule_favours: facts.rule_favours(),
        control: facts.control(),
        margin: facts.solved.map(|solved| solved.margin),
        chains: facts.chains,
        nimstring: facts.nimstring,
    })
}

/// How a game ends, where `side` has this final lead.
pub(super) fn ending(side: Side, lead: Margin) -> String {
    match lead {
        0 => "it is a draw".into(),
        1.. => format!("{side} wins by {lead}"),
        _ => format!("{} wins by {}", side.other(), -lead),
    }
}
