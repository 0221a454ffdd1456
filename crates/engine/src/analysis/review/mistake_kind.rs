//! The kinds of mistake that a player makes again and again.

use dotzero_core::game::{Line, Position};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::analysis::explain::line_kind::LineKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum MistakeKind {
    WrongSafeLine,
    MissedSacrifice,
    NeedlessSacrifice,
    WrongSacrifice,
    HalfHeartedHandout,
    WrongChain,
    MissedDoubleDeal,
    NeedlessDoubleDeal,
    WrongCapture,
    LeftBoxes,
}

impl MistakeKind {
    pub fn of(position: &Position, played: Line, best: Line) -> MistakeKind {
        match (LineKind::of(position, played), LineKind::of(position, best)) {
            (LineKind::LeavesBoxes, _) => MistakeKind::LeftBoxes,
            (LineKind::DoubleDeals, _) => MistakeKind::NeedlessDoubleDeal,
            (_, LineKind::DoubleDeals) => MistakeKind::MissedDoubleDeal,
            (LineKind::Takes | LineKind::TakesTheLast, _) => MistakeKind::WrongCapture,
            (LineKind::Safe, LineKind::Safe) => MistakeKind::WrongSafeLine,
            (LineKind::Safe, _) => MistakeKind::MissedSacrifice,
            (LineKind::HalfHeartedHandout, _) => MistakeKind::HalfHeartedHandout,
            (_, LineKind::Safe) => MistakeKind::NeedlessSacrifice,
            (LineKind::Sacrifices(_), _) => MistakeKind::WrongSacrifice,
            (LineKind::OpensLongChain(_) | LineKind::OpensLoop(_), _) => MistakeKind::WrongChain,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            MistakeKind::WrongSafeLine => "drew the wrong safe line",
            MistakeKind::MissedSacrifice => "drew a safe line where a sacrifice was better",
            MistakeKind::NeedlessSacrifice => "gave boxes away where a safe line was better",
            MistakeKind::WrongSacrifice => "gave the wrong boxes away",
            MistakeKind::HalfHeartedHandout => "opened a chain of two at an end",
            MistakeKind::WrongChain => "opened the wrong chain or loop",
            MistakeKind::MissedDoubleDeal => "took all where double-dealing was better",
            MistakeKind::NeedlessDoubleDeal => "double-dealt where taking all was better",
            MistakeKind::WrongCapture => "took boxes in the wrong order",
            MistakeKind::LeftBoxes => "left boxes lying",
        }
    }
}
