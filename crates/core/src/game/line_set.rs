//! A set of lines, as bits.

use std::iter::Enumerate;
use std::slice;

use super::{Board, Line};

const WORDS: usize = Board::MAX_LINES.div_ceil(64);

/// A set of lines of any board. It is `Copy`, and needs no allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineSet([u64; WORDS]);

impl LineSet {
    /// Every line of `board`.
    pub fn all(board: Board) -> LineSet {
        LineSet(std::array::from_fn(|index| {
            let lines_in_word = board.line_count().saturating_sub(64 * index).min(64);
            ((1u128 << lines_in_word) - 1) as u64
        }))
    }

    pub fn contains(&self, line: Line) -> bool {
        self.0[line.index() / 64] >> (line.index() % 64) & 1 == 1
    }

    pub fn insert(&mut self, line: Line) {
        self.0[line.index() / 64] |= 1 << (line.index() % 64);
    }

    pub fn remove(&mut self, line: Line) {
        self.0[line.index() / 64] &= !(1 << (line.index() % 64));
    }

    /// The other lines of `board`.
    pub fn complement(&self, board: Board) -> LineSet {
        let all = LineSet::all(board);
        LineSet(std::array::from_fn(|index| all.0[index] & !self.0[index]))
    }

    pub fn is_subset(&self, other: &LineSet) -> bool {
        self.0.iter().zip(other.0).all(|(word, other)| word & !other == 0)
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lines, lowest first. `board` spares small boards the empty words.
    #[inline]
    pub fn iter(&self, board: Board) -> impl Iterator<Item = Line> + '_ {
        let words = &self.0[..board.line_count().div_ceil(64)];
        Iter { current: Lines { first: 0, bits: 0 }, words: words.iter().enumerate() }
    }

    /// The members among the 64 lines from `first` on that `mask` selects.
    #[inline]
    pub(super) fn select(&self, first: Line, mask: u64) -> Lines {
        let index = first.index() / 64;
        let two_words = u128::from(self.0[index + 1]) << 64 | u128::from(self.0[index]);
        Lines { first: first.0, bits: (two_words >> (first.index() % 64)) as u64 & mask }
    }

    /// Of these free lines, the sides of the boxes that have one, and of those that have two. It counts the sides of
    /// 64 boxes at a time, as a circuit of adders would.
    #[inline]
    pub(super) fn sides_by_degree(&self, board: Board) -> [LineSet; 2] {
        let (tops, offsets) = board.all_sides();
        let mut sets = [LineSet::default(); 2];

        for index in 0..(board.line_count() - offsets[2]).div_ceil(64) {
            let free = u128::from(self.0[index + 1]) << 64 | u128::from(self.0[index]);
            let top = free as u64;
            let [left, right, bottom] = offsets.map(|offset| (free >> (offset % 64)) as u64);

            let is_odd = top ^ left ^ right ^ bottom;
            let has_two_or_three = (top & left) ^ (right & bottom) ^ ((top ^ left) & (right ^ bottom));

            for (set, boxes) in sets.iter_mut().zip([is_odd & !has_two_or_three, has_two_or_three & !is_odd])
            {
                let tops = u128::from(boxes & tops.0[index]);
                let sides = free & offsets.iter().fold(tops, |sides, offset| sides | tops << (offset % 64));
                set.0[index] |= sides as u64;
                set.0[index + 1] |= (sides >> 64) as u64;
            }
        }
        sets
    }

    /// The fewest bytes that hold any set on `board`.
    pub fn to_bytes(self, board: Board) -> impl Iterator<Item = u8> {
        self.0.into_iter().flat_map(u64::to_le_bytes).take(board.line_count().div_ceil(8))
    }

    /// Reads what [`LineSet::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> LineSet {
        let mut set = LineSet::default();
        for (index, &byte) in bytes.iter().enumerate() {
            set.0[index / 8] |= u64::from(byte) << (8 * (index % 8));
        }
        set
    }
}

impl Extend<Line> for LineSet {
    fn extend<I: IntoIterator<Item = Line>>(&mut self, lines: I) {
        for line in lines {
            self.insert(line);
        }
    }
}

impl FromIterator<Line> for LineSet {
    fn from_iter<I: IntoIterator<Item = Line>>(lines: I) -> LineSet {
        let mut set = LineSet::default();
        set.extend(lines);
        set
    }
}

/// The lines of a [`LineSet`], a word at a time. In a `for` loop this is faster than `flat_map`.
struct Iter<'a> {
    current: Lines,
    words: Enumerate<slice::Iter<'a, u64>>,
}

impl Iterator for Iter<'_> {
    type Item = Line;

    #[inline]
    fn next(&mut self) -> Option<Line> {
        while self.current.bits == 0 {
            let (index, &bits) = self.words.next()?;
            self.current = Lines { first: 64 * index as u16, bits };
        }
        self.current.next()
    }

    // rand's `choose` goes by this hint, so another one would change seeded results.
    fn size_hint(&self) -> (usize, Option<usize>) {
        let in_current = self.current.len();
        let is_last_word = self.words.len() == 0;
        (in_current, is_last_word.then_some(in_current))
    }
}

/// Some lines with numbers close together, lowest first.
#[derive(Clone)]
pub struct Lines {
    first: u16,
    bits: u64,
}

impl Iterator for Lines {
    type Item = Line;

    #[inline]
    fn next(&mut self) -> Option<Line> {
        if self.bits == 0 {
            return None;
        }

        let line = Line(self.first + self.bits.trailing_zeros() as u16);
        self.bits &= self.bits - 1;
        Some(line)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.bits.count_ones() as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for Lines {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rng::Rng;
    use crate::testing::{board, random_position};

    #[test]
    fn sides_by_degree_are_those_found_box_by_box() {
        let mut rng = Rng::seeded(1);

        for board in ["1x1", "1x20", "20x1", "5x5", "6x5", "7x9", "20x20"].map(board) {
            for left in 0..=board.line_count() {
                let position = random_position(board, left, &mut rng);
                let sides = |degree| {
                    let cells = board.cells().filter(|&cell| position.degree(cell) == degree);
                    LineSet::from_iter(cells.flat_map(|cell| position.free_sides(cell)))
                };
                assert_eq!(position.free().sides_by_degree(board), [sides(1), sides(2)], "{position:?}");
            }
        }
    }
}
