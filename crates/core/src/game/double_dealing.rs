//! Boxes that can be taken: when to take them all, and when double-dealing is an option.
//!
//! To double-deal is to decline the last two boxes of a chain, or the last four of a loop. The other player gets
//! them, but must then open the next chain. That is how a player keeps control.

use super::{Cell, End, Line, Position};

/// What to do about the boxes that can be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer {
    /// No box can be taken.
    Nothing,
    /// This capture gives up no option, so there is nothing to think about.
    Take(Line),
    /// Only the last two `boxes` of a chain or four of a loop are on offer. The mover may `take` them and open
    /// whatever comes next, or `decline` them by double-dealing.
    Choice { take: Line, decline: Line, boxes: usize },
}

/// The last boxes of one chain or loop, which could be declined.
#[derive(Clone, Copy)]
struct DoubleDeal {
    take: Line,
    decline: Line,
    boxes: usize,
}

// For dotzero's own crates, and no part of what it exports.
#[doc(hidden)]
impl Position {
    /// What to do about the boxes that can be taken.
    pub fn offer(&self) -> Offer {
        let mut costliest: Option<DoubleDeal> = None;
        let mut declinable_boxes = 0;

        for cell in self.board().cells() {
            let mut sides = self.free_sides(cell);
            if sides.len() != 1 {
                continue;
            }
            let Some(take) = sides.next() else { continue };
            let Some(deal) = self.double_deal_at(cell, take) else { return Offer::Take(take) };

            // The four boxes of a loop are met twice, once from each end.
            declinable_boxes += 2;
            if costliest.is_none_or(|costliest| deal.boxes > costliest.boxes) {
                costliest = Some(deal);
            }
        }

        match costliest {
            None => Offer::Nothing,
            // One chance to double-deal is enough. So loops are taken first, and a chain stays for last.
            Some(deal) if declinable_boxes > deal.boxes => Offer::Take(deal.take),
            Some(DoubleDeal { take, decline, boxes }) => Offer::Choice { take, decline, boxes },
        }
    }

    /// The way to decline `cell`, whose one free side is `take`, if it is among the last of its chain or loop.
    #[inline]
    fn double_deal_at(&self, cell: Cell, take: Line) -> Option<DoubleDeal> {
        let mut decline = None;
        let mut further_lines = 0;
        let end = self.follow(take, self.board().across(take, cell), |line| {
            further_lines += 1;
            decline.get_or_insert(line);
        });

        let boxes = match end {
            // A chain that can be taken from both ends is declined like a loop.
            End::Offered(_) if further_lines == 2 => 4,
            End::Outside | End::Junction(_) if further_lines == 1 => 2,
            _ => return None,
        };
        Some(DoubleDeal { take, decline: decline?, boxes })
    }

    /// Plays the forced captures, shows each to `taken`, and returns what is then on offer.
    pub fn take_forced(&mut self, mut taken: impl FnMut(Line)) -> Offer {
        loop {
            let offer = self.offer();
            let Offer::Take(line) = offer else { return offer };
            self.draw(line);
            taken(line);
        }
    }
}
