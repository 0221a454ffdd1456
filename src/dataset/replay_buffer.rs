//! The replay buffer: the newest rows of self-play, which fitting draws from.

use std::collections::VecDeque;

use dotzero_network::{Example, Examples};

use super::PackedRows;

/// Rows in blocks that are added and dropped whole.
#[derive(Default)]
pub struct ReplayBuffer {
    /// Oldest first.
    blocks: VecDeque<Block>,
    /// With those that have been dropped.
    rows_added: usize,
}

struct Block {
    /// The number of rows that were ever added before this block.
    start: usize,
    rows: PackedRows,
}

impl ReplayBuffer {
    pub fn len(&self) -> usize {
        self.blocks.front().map_or(0, |oldest| self.rows_added - oldest.start)
    }

    pub fn push(&mut self, mut rows: PackedRows) {
        rows.shrink_to_fit();

        let start = self.rows_added;
        self.rows_added += rows.len();
        self.blocks.push_back(Block { start, rows });
    }

    /// Tells one set of rows from another.
    pub fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for block in &self.blocks {
            hasher.update(block.rows.as_bytes());
        }
        hasher.finalize()
    }

    /// Drops the oldest blocks that hold none of the newest `rows` rows.
    pub fn keep_newest(&mut self, rows: usize) {
        while self.blocks.front().is_some_and(|oldest| self.len() - oldest.rows.len() >= rows) {
            self.blocks.pop_front();
        }
    }

    /// The row at `index`, counted back from the newest.
    pub fn get(&self, index: usize) -> Example {
        let number = self.rows_added - 1 - index;
        let blocks_begun = self.blocks.partition_point(|block| block.start <= number);

        let block = &self.blocks[blocks_begun - 1];
        block.rows.get(number - block.start)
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
    use crate::dataset::packed_rows::tests::{pack, solved_rows};

    #[test]
    fn a_full_buffer_stops_growing_and_keeps_the_newest() {
        let rows = solved_rows();
        let mut buffer = ReplayBuffer::default();

        for block in rows.chunks(3) {
            buffer.push(pack(block));
            buffer.push(PackedRows::default());
            buffer.keep_newest(7);
            assert!(buffer.len() <= 9);
        }

        for (index, row) in rows.iter().rev().take(7).enumerate() {
            assert_eq!(buffer.get(index).position.free(), row.position().free());
        }
    }
}
