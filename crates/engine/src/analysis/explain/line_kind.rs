//! What a line does, in the game's terms.

use std::fmt;

use dotzero_core::game::{Line, Offer, Position};
use dotzero_core::words::counted;

use super::chains::{ChainKind, chains};
use crate::player::boxes_given;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LineKind {
    Safe,
    Takes,
    /// Takes from the last boxes of a chain or a loop, which could have been declined.
    TakesTheLast,
    DoubleDeals,
    /// Boxes are on offer, and it neither takes one nor double-deals.
    LeavesBoxes,
    /// So many boxes, which cannot be declined.
    Sacrifices(usize),
    HalfHeartedHandout,
    OpensLongChain(usize),
    OpensLoop(usize),
}

impl LineKind {
    pub fn of(position: &Position, line: Line) -> LineKind {
        let takes = position.gain(line) > 0;

        match position.offer() {
            Offer::Choice { .. } if takes => LineKind::TakesTheLast,
            Offer::Choice { decline, .. } if line == decline => LineKind::DoubleDeals,
            _ if takes => LineKind::Takes,
            Offer::Nothing if position.is_safe(line) => LineKind::Safe,
            Offer::Nothing => LineKind::of_opening(position, line),
            _ => LineKind::LeavesBoxes,
        }
    }

    fn of_opening(position: &Position, line: Line) -> LineKind {
        let boxes = boxes_given(position, line);
        let Some(chain) = chains(position).into_iter().find(|chain| chain.lines.contains(&line)) else {
            return LineKind::Sacrifices(boxes);
        };

        match chain.kind {
            ChainKind::Loop => LineKind::OpensLoop(chain.boxes.len()),
            ChainKind::Long => LineKind::OpensLongChain(chain.boxes.len()),
            _ if chain.boxes.len() == 2 && line != chain.lines[1] => LineKind::HalfHeartedHandout,
            _ => LineKind::Sacrifices(boxes),
        }
    }
}

/// As the predicate of a sentence about the line.
impl fmt::Display for LineKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            LineKind::Safe => write!(f, "is safe"),
            LineKind::Takes => write!(f, "takes a box"),
            LineKind::TakesTheLast => write!(f, "takes the last boxes on offer and keeps the move"),
            LineKind::DoubleDeals => write!(f, "double-deals and passes the move"),
            LineKind::LeavesBoxes => write!(f, "leaves boxes lying"),
            LineKind::Sacrifices(2) => write!(f, "gives away 2 boxes that cannot be declined"),
            LineKind::Sacrifices(boxes) => write!(f, "gives away {}", counted(boxes, "box")),
            LineKind::HalfHeartedHandout => {
                write!(f, "opens a chain of two at an end, where it can be declined")
            }
            LineKind::OpensLongChain(boxes) => write!(f, "opens a long chain of {boxes}"),
            LineKind::OpensLoop(boxes) => write!(f, "opens a loop of {boxes}"),
        }
    }
}

/// Of equally good lines, the one with the lowest key is the best to learn from.
pub fn oddness(position: &Position, line: Line) -> impl Ord + use<> {
    let is_half_hearted = LineKind::of(position, line) == LineKind::HalfHeartedHandout;
    (position.gain(line) == 0, is_half_hearted, boxes_given(position, line))
}
