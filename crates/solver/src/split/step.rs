//! The step of retrograde analysis, for sixteen positions at once. A table in memory and a sweep both take it.
//!
//! Until a place is finished, it holds the least margin that any move so far leaves the receiver. Each move lowers it,
//! by [`Sacrifice::receivers_margin`] of the place that the move leads to.

use wide::i8x16;

use super::half::{Half, StateId};
use super::transpose::Column;
use crate::sacrifice::Sacrifice;

/// The receiver's margin that stands for a move that cannot be made. It is worse for the mover than any real one.
pub const NO_MOVE: i8 = i8::MAX;
const CANNOT_DECLINE: i8 = i8::MIN;

/// What the receiver of a sacrifice gains by each of the two replies, apart from the rest of the game.
#[derive(Clone, Copy)]
pub struct Replies<T> {
    taking: T,
    double_dealing: T,
    /// All bits are set if the receiver may double-deal. Otherwise no rest is bad enough to make that seem better.
    may_decline: T,
}

impl Replies<i8> {
    #[inline]
    pub fn to(Sacrifice { sure, declinable }: Sacrifice) -> Replies<i8> {
        let double_dealing = if declinable > 0 { (sure - declinable) as i8 } else { CANNOT_DECLINE };
        Replies { taking: (sure + declinable) as i8, double_dealing, may_decline: -i8::from(declinable > 0) }
    }

    #[inline]
    pub fn in_every_lane(self) -> Replies<i8x16> {
        Replies {
            taking: i8x16::splat(self.taking),
            double_dealing: i8x16::splat(self.double_dealing),
            may_decline: i8x16::splat(self.may_decline),
        }
    }
}

impl Replies<i8x16> {
    /// To chains or to loops of so many boxes.
    #[inline]
    pub fn to_each(boxes: i8x16, are_loops: bool) -> Replies<i8x16> {
        let price_of_control = i8x16::splat(if are_loops { 8 } else { 4 });
        let is_long = boxes.simd_gt(i8x16::splat(2));
        let double_dealing = is_long.select(boxes - price_of_control, i8x16::splat(CANNOT_DECLINE));
        Replies { taking: boxes, double_dealing, may_decline: is_long }
    }

    /// The receiver's margin, where `rest` is that of whoever moves next.
    #[inline]
    pub fn margin(self, rest: i8x16) -> i8x16 {
        self.taking.saturating_add(rest).max(self.double_dealing.saturating_sub(rest & self.may_decline))
    }
}

/// Tries one move in each of the places `least`. `rest` has the margins of those that it leads to.
#[inline]
pub fn try_move(least: &mut [i8x16], replies: Replies<i8>, rest: &[i8x16]) {
    let replies = replies.in_every_lane();

    for (least, &rest) in least.iter_mut().zip(rest) {
        *least = replies.margin(rest).min(*least);
    }
}

/// The moves within the second half. They are the same in every row, so they are listed once.
pub struct ColumnMoves {
    /// Those of all columns, end to end.
    moves: Vec<ColumnMove>,
    counts: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct ColumnMove {
    to: u32,
    replies: Replies<i8>,
}

impl ColumnMoves {
    /// `column_of` says where a state's column is among the sources.
    pub fn new(half: &Half, columns: &[StateId], column_of: impl Fn(StateId) -> u32) -> ColumnMoves {
        let mut moves = Vec::new();
        let mut counts = Vec::with_capacity(columns.len());

        for &id in columns {
            let inner = half.inner_moves(id);
            counts.push(inner.len() as u8);
            moves.extend(
                inner.iter().map(|next| ColumnMove {
                    to: column_of(next.to),
                    replies: Replies::to(next.sacrifice()),
                }),
            );
        }
        ColumnMoves { moves, counts }
    }

    /// Those of each column in turn.
    #[inline]
    pub fn by_column(&self) -> impl Iterator<Item = &[ColumnMove]> {
        let mut rest = &self.moves[..];

        self.counts.iter().map(move |&count| {
            let moves;
            (moves, rest) = rest.split_at(count.into());
            moves
        })
    }
}

/// `least` after all of a column's moves are tried.
#[inline]
pub fn try_column_moves(mut least: Column, moves: &[ColumnMove], sources: &[Column]) -> Column {
    for &ColumnMove { to, replies } in moves {
        try_move(&mut least, replies, &sources[to as usize]);
    }
    least
}
