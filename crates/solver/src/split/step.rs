//! The step of retrograde analysis, for 64 positions at once. A table in memory and a sweep both take it.
//!
//! Until a place is finished, it holds the least margin that any move so far leaves the receiver. Each move lowers it,
//! by [`Sacrifice::receivers_margin`] of the place that the move leads to.

use super::half::{Half, MoveCounts, StateId};
use super::simd::{Simd, Vector};
use crate::sacrifice::Sacrifice;

/// The receiver's margin that stands for a move that cannot be made. It is worse for the mover than any real one.
pub const NO_MOVE: i8 = i8::MAX;
/// A chain can be declined if it has so many boxes.
const LONG: usize = 3;

/// A move within one half.
#[derive(Clone, Copy)]
pub struct Move {
    pub to: u32,
    /// What the receiver gains by each of the two replies, apart from the rest of the game.
    taking: i8,
    double_dealing: i8,
}

impl Move {
    pub fn new(to: u32, Sacrifice { sure, declinable }: Sacrifice) -> Move {
        Move { to, taking: (sure + declinable) as i8, double_dealing: (sure - declinable) as i8 }
    }

    /// Tries it in a whole row. `rests` is the row that it leads to.
    #[inline(always)]
    pub fn try_in_row(self, simd: impl Simd, least: &mut [Vector], rests: &[Vector]) {
        let places = least.iter_mut().zip(rests);

        if self.taking == self.double_dealing {
            for (least, &rest) in places {
                *least = simd.min(*least, self.after_taking(simd, rest));
            }
        } else {
            for (least, &rest) in places {
                *least = simd.min(*least, self.after_choosing(simd, rest));
            }
        }
    }

    /// The receiver's margin after taking all, where `rest` is that of whoever moves next.
    #[inline(always)]
    pub fn after_taking(self, simd: impl Simd, rest: Vector) -> Vector {
        simd.add(Vector::splat(self.taking), rest)
    }

    /// The same after the better of taking and double-dealing.
    #[inline(always)]
    pub fn after_choosing(self, simd: impl Simd, rest: Vector) -> Vector {
        simd.max(self.after_taking(simd, rest), simd.sub(Vector::splat(self.double_dealing), rest))
    }
}

/// The moves of some states of one half. They are the same whatever the state of the other, so they are listed once.
pub struct MoveLists {
    /// Those of all the states, end to end.
    moves: Vec<Move>,
    counts: Vec<MoveCounts>,
}

/// Those of one state. Each kind has a loop of its own, since a safe move takes one instruction and a long chain four.
#[derive(Clone, Copy)]
pub struct Moves<'a> {
    safe: &'a [Move],
    short: &'a [Move],
    long: &'a [Move],
}

impl MoveLists {
    /// `place_of` says where a state is among the sources.
    pub fn new(half: &Half, states: &[StateId], place_of: impl Fn(StateId) -> u32) -> MoveLists {
        let counts = Vec::from_iter(states.iter().map(|&id| half.state(id).inner_moves));
        let mut moves = Vec::with_capacity(counts.iter().map(|counts| counts.total()).sum());

        for &id in states {
            moves.extend(
                half.inner_moves(id).iter().map(|next| Move::new(place_of(next.to), next.sacrifice())),
            );
        }
        MoveLists { moves, counts }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.moves) + size_of_val(&*self.counts)
    }

    #[inline(always)]
    pub fn by_state(&self) -> impl Iterator<Item = Moves<'_>> {
        let mut rest = &self.moves[..];

        self.counts.iter().map(
            #[inline(always)]
            move |counts| {
                let (safe, short, long);
                (safe, rest) = rest.split_at(counts.safe.into());
                (short, rest) = rest.split_at(counts.short.into());
                (long, rest) = rest.split_at(counts.long.into());
                Moves { safe, short, long }
            },
        )
    }
}

impl Moves<'_> {
    /// `least` after each of these is tried.
    #[inline(always)]
    pub fn try_all(self, simd: impl Simd, mut least: Vector, sources: &[Vector]) -> Vector {
        for next in self.safe {
            least = simd.min(least, sources[next.to as usize]);
        }
        for next in self.short {
            least = simd.min(least, next.after_taking(simd, sources[next.to as usize]));
        }
        for next in self.long {
            least = simd.min(least, next.after_choosing(simd, sources[next.to as usize]));
        }
        least
    }
}

/// What is left of a column once a chain through the cut is gone.
#[derive(Clone, Copy)]
pub struct Remainder {
    pub to: u32,
    /// The column's part of the chain.
    pub boxes: i8,
}

impl Remainder {
    /// Of a noose whose stem leads back through the cut. Opening that is never the best move.
    pub const NONE: Remainder = Remainder { to: 0, boxes: NO_MOVE };
}

/// Tries the move that opens a chain through the cut, in each column of `least`. `row_boxes` are the rows' parts of it.
#[inline(always)]
pub fn try_crossing(
    simd: impl Simd,
    least: &mut [Vector],
    remainders: &[Remainder],
    row_boxes: Vector,
    is_loop: bool,
    sources: &[Vector],
) {
    let price_of_control = Vector::splat(if is_loop { 8 } else { 4 });

    // By the column's boxes, the most that double-dealing can bring. For a short chain that is the least of all.
    let mut ceilings = [Vector::ZERO; LONG + 1];
    for (column_boxes, ceiling) in (0..).zip(&mut ceilings) {
        for (ceiling, boxes) in ceiling.0.iter_mut().zip(row_boxes.0) {
            *ceiling = if boxes >= LONG as i8 - column_boxes { i8::MAX } else { i8::MIN };
        }
    }

    for (least, column) in least.iter_mut().zip(remainders) {
        let rest = sources[column.to as usize];
        let boxes = simd.add(row_boxes, Vector::splat(column.boxes));

        let double_dealing = simd.sub(simd.sub(boxes, price_of_control), rest);
        let double_dealing = simd.min(double_dealing, ceilings[LONG.min(column.boxes as usize)]);
        *least = simd.min(*least, simd.max(simd.add(boxes, rest), double_dealing));
    }
}

/// So many places of a buffer, with whatever they held.
pub fn room(buffer: &mut Vec<Vector>, length: usize) -> &mut [Vector] {
    if buffer.len() < length {
        buffer.resize(length, Vector::ZERO);
    }
    &mut buffer[..length]
}
