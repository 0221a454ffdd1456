//! The replay buffer: training rows in memory, packed to about 50 bytes each on 5x5.

use std::collections::VecDeque;

use dotzero_core::game::{Board, LineSet, Margin, Position, Side};
use dotzero_network::{Example, Examples, LineLabels};

use super::Row;

const NO_VALUE: i8 = i8::MIN;

/// Rows end to end: the board, a flag for exact rows, the margin, the mover's boxes, the value, the free lines
/// as bits, and a byte for each free line. In an exact row that byte is the boxes that the line loses, otherwise its weight.
#[derive(Default)]
pub struct PackedRows {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl PackedRows {
    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Adds a row, if it has something to learn from.
    pub fn push(&mut self, row: &Row) -> bool {
        let (position, board) = (row.position(), row.game.board());
        let Some(margin) = row.margin.filter(|_| !position.is_over()) else { return false };
        let per_line: Vec<u8> = match (&row.margins, &row.policy) {
            (Some(margins), _) => {
                margins.iter().map(|&(_, of_line)| ((margin - of_line) / 2).min(255) as u8).collect()
            }
            (None, Some(policy)) => {
                let mut weights = vec![0.0; board.line_count()];
                policy.iter().for_each(|&(line, weight)| weights[line.index()] += weight);
                let most = weights.iter().copied().fold(0.0, f32::max);
                position
                    .free_lines()
                    .map(|line| (weights[line.index()] / most * 255.0).round() as u8)
                    .collect()
            }
            (None, None) => return false,
        };
        self.starts.push(self.bytes.len());
        self.bytes.extend([board.width() as u8, board.height() as u8, row.margins.is_some().into()]);
        self.bytes.extend((margin as i16).to_le_bytes());
        self.bytes.extend((position.score()[0] as u16).to_le_bytes());
        let value = row.search_value.filter(|_| !row.exact);
        self.bytes.push(value.map_or(NO_VALUE, |value| (value * 127.0).round() as i8) as u8);
        self.bytes.extend(position.free().to_bytes(board).chain(per_line));
        true
    }

    fn get(&self, index: usize) -> Example {
        let (head, rest) = self.bytes[self.starts[index]..].split_at(8);
        let board = Board::new(head[0].into(), head[1].into()).expect("packed from a real board");
        let margin = Margin::from(i16::from_le_bytes([head[3], head[4]]));
        let (free, rest) = rest.split_at(board.line_count().div_ceil(8));
        let position = Position::unscored(board, LineSet::from_bytes(free));
        let held = usize::from(u16::from_le_bytes([head[5], head[6]]));
        let position =
            position.with_score([held, position.score()[1] - held], Side::A).expect("a real score");
        let per_line = rest[..position.free_count()].iter();
        let lines = if head[2] == 1 {
            LineLabels::Margins(per_line.map(|&lost| margin - 2 * Margin::from(lost)).collect())
        } else {
            let sum: f32 = per_line.clone().map(|&weight| f32::from(weight)).sum();
            LineLabels::Shares(per_line.map(|&weight| f32::from(weight) / sum).collect())
        };
        let value = Some(head[7] as i8).filter(|&byte| byte != NO_VALUE).map(|byte| f32::from(byte) / 127.0);
        Example { position, margin, value, lines }
    }
}

/// The rows that fitting draws from, in blocks that are added and dropped whole.
#[derive(Default)]
pub struct ReplayBuffer {
    /// Each block, after the number of rows that were ever added before it.
    blocks: VecDeque<(usize, PackedRows)>,
    added: usize,
}

impl ReplayBuffer {
    pub fn len(&self) -> usize {
        self.added - self.blocks.front().map_or(self.added, |(before, _)| *before)
    }

    pub fn push(&mut self, mut block: PackedRows) {
        block.bytes.shrink_to_fit();
        let before = self.added;
        self.added += block.len();
        self.blocks.push_back((before, block));
    }

    /// Tells one set of rows from another.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        self.blocks.iter().for_each(|(_, block)| hasher.update(&block.bytes));
        hasher.finalize()
    }

    /// Drops the oldest blocks that hold none of the newest `rows` rows.
    pub fn keep_newest(&mut self, rows: usize) {
        while self.blocks.front().is_some_and(|(_, oldest)| self.len() - oldest.len() >= rows) {
            self.blocks.pop_front();
        }
    }

    /// The row at `index`, counted back from the newest.
    pub fn get(&self, index: usize) -> Example {
        let at = self.added - 1 - index;
        let (before, block) = &self.blocks[self.blocks.partition_point(|(before, _)| *before <= at) - 1];
        block.get(at - before)
    }
}

impl Examples for ReplayBuffer {
    fn count(&self) -> usize {
        self.len()
    }

    fn example(&self, index: usize) -> Example {
        self.get(index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::Suite;
    use dotzero_core::game::Line;

    fn rows() -> Vec<Row> {
        Suite::named("large").unwrap().open().unwrap().rows().collect::<Result<_, _>>().unwrap()
    }

    fn pack(rows: &[Row]) -> PackedRows {
        let mut packed = PackedRows::default();
        assert!(rows.iter().all(|row| packed.push(row)));
        packed
    }

    #[test]
    fn rows_come_back_as_they_went_in() {
        let mut rows = rows();
        let lines: Vec<Line> = rows[0].position().free_lines().collect();
        (rows[0].margins, rows[0].policy) = (None, Some(vec![(lines[2], 0.75), (lines[0], 0.25)]));
        (rows[0].exact, rows[0].search_value, rows[1].search_value) = (false, Some(-1.0), Some(0.0));
        let packed = pack(&rows);
        for (at, row) in rows.iter().enumerate() {
            let Example { position, margin, value, lines } = packed.get(at);
            assert_eq!((position.free(), position.score()), (row.position().free(), row.position().score()));
            assert_eq!(
                (Some(margin), value),
                (row.margin, (at == 0).then_some(-1.0)),
                "a proof outranks a value"
            );
            match (lines, &row.margins) {
                (LineLabels::Shares(shares), None) => assert_eq!(shares[..4], [0.25, 0.0, 0.75, 0.0]),
                (lines, known) => {
                    assert_eq!(lines, LineLabels::Margins(known.iter().flatten().map(|m| m.1).collect()))
                }
            }
        }
    }

    #[test]
    fn a_full_window_stops_growing_and_keeps_the_newest() {
        let (rows, mut window) = (rows(), ReplayBuffer::default());
        for block in rows.chunks(3) {
            window.push(pack(block));
            window.push(PackedRows::default());
            window.keep_newest(7);
            assert!(window.len() <= 9);
        }
        for (at, row) in rows.iter().rev().take(7).enumerate() {
            assert_eq!(window.get(at).position.free(), row.position().free());
        }
    }
}
