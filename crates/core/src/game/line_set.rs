//! A set of lines, as bits.

use super::{Board, Line};

const WORDS: usize = Board::MAX_LINES.div_ceil(64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineSet([u64; WORDS]);

impl LineSet {
    pub fn all(board: Board) -> LineSet {
        let word = |at: usize| ((1u128 << board.line_count().saturating_sub(64 * at).min(64)) - 1) as u64;
        LineSet(std::array::from_fn(word))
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

    pub fn is_empty(&self) -> bool {
        *self == LineSet::default()
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The lines, lowest first. `board` spares small boards the empty words.
    #[inline]
    pub fn iter(&self, board: Board) -> impl Iterator<Item = Line> + '_ {
        let words = self.0[..board.line_count().div_ceil(64)].iter().enumerate();
        words.flat_map(|(at, &bits)| Lines { first: 64 * at as u16, bits })
    }

    /// The members among the 64 lines from `first` on that `mask` selects.
    #[inline]
    pub(super) fn window(&self, first: Line, mask: u64) -> Lines {
        let at = first.index() / 64;
        let pair = u128::from(self.0[at + 1]) << 64 | u128::from(self.0[at]);
        Lines { first: first.0, bits: (pair >> (first.index() % 64)) as u64 & mask }
    }

    /// The fewest bytes that hold any set on `board`.
    pub fn to_bytes(self, board: Board) -> impl Iterator<Item = u8> {
        self.0.into_iter().flat_map(u64::to_le_bytes).take(board.line_count().div_ceil(8))
    }

    pub fn from_bytes(bytes: &[u8]) -> LineSet {
        let mut set = LineSet::default();
        for (at, &byte) in bytes.iter().enumerate() {
            set.0[at / 8] |= u64::from(byte) << (8 * (at % 8));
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
        let line = (self.bits != 0).then(|| Line(self.first + self.bits.trailing_zeros() as u16));
        self.bits &= self.bits.wrapping_sub(1);
        line
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.bits.count_ones() as usize;
        (len, Some(len))
    }
}

impl ExactSizeIterator for Lines {}
