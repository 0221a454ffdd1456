//! What a position is worth: margins, bounds on them, and values that know whose view they are from.

use std::ops::{Add, Neg};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Position, Side};

/// One player's boxes minus the other's. A position's margin is the mover's, over the boxes still open.
pub type Margin = i32;

/// How a game ends for one player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Loss,
    Draw,
    Win,
}

impl Outcome {
    /// The outcome of a game that ends with this lead.
    pub fn of(lead: Margin) -> Outcome {
        match lead {
            ..0 => Outcome::Loss,
            0 => Outcome::Draw,
            1.. => Outcome::Win,
        }
    }

    /// The least lead that gives this outcome, or for a loss the most.
    pub fn sign(self) -> Margin {
        match self {
            Outcome::Loss => -1,
            Outcome::Draw => 0,
            Outcome::Win => 1,
        }
    }

    /// The word that messages and JSON use.
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Loss => "loss",
            Outcome::Draw => "draw",
            Outcome::Win => "win",
        }
    }
}

/// What has been proven of a margin: it lies from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Bounds {
    pub low: Margin,
    pub high: Margin,
}

impl Bounds {
    /// The bounds of a margin that is known.
    pub fn exactly(margin: Margin) -> Bounds {
        Bounds { low: margin, high: margin }
    }

    /// All that is known without a search: nobody takes more boxes than are open.
    pub fn widest(position: &Position) -> Bounds {
        let open = position.open_boxes() as Margin;
        Bounds { low: -open, high: open }
    }

    /// The margin, if the bounds have met.
    pub fn exact(self) -> Option<Margin> {
        (self.low == self.high).then_some(self.low)
    }

    /// For bounds on a game's final lead: its outcome, if they settle that.
    pub fn outcome(self) -> Option<Outcome> {
        let worst = Outcome::of(self.low);
        let best = Outcome::of(self.high);
        (worst == best).then_some(worst)
    }

    /// What follows from both.
    pub fn and(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// The bounds of a player who may choose between the two.
    pub fn or(self, other: Bounds) -> Bounds {
        Bounds { low: self.low.max(other.low), high: self.high.max(other.high) }
    }
}

impl Neg for Bounds {
    type Output = Bounds;

    fn neg(self) -> Bounds {
        Bounds { low: -self.high, high: -self.low }
    }
}

impl Add<Margin> for Bounds {
    type Output = Bounds;

    fn add(self, boxes: Margin) -> Bounds {
        Bounds { low: self.low + boxes, high: self.high + boxes }
    }
}

/// A number that is good for one side and as bad for the other.
///
/// Turns do not alternate in this game, so flipping the sign at every move is wrong. With this type
/// nobody flips a sign: they say whose view they want.
#[derive(Clone, Copy, Debug)]
pub struct Value<T> {
    for_a: T,
}

impl<T: Neg<Output = T>> Value<T> {
    /// A value as `side` sees it.
    pub fn new(side: Side, value: T) -> Value<T> {
        Value { for_a: if side == Side::A { value } else { -value } }
    }

    /// The value from the view of `side`.
    pub fn seen_by(self, side: Side) -> T {
        if side == Side::A { self.for_a } else { -self.for_a }
    }
}
