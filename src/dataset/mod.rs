//! Rows in files and in memory: opening whatever a user gives, writing datasets, and the replay buffer.

mod arrays;
mod distinct;
mod export;
mod packed_rows;
mod replay_buffer;
mod row_file;
mod source;
mod statistics;

#[cfg(test)]
mod charset_tests;

pub use arrays::Arrays;
pub(crate) use export::{Export, ExportOptions, export};
pub(crate) use packed_rows::PackedRows;
pub(crate) use replay_buffer::ReplayBuffer;
pub(crate) use row_file::{RowWriter, open_objects, read_rows};
pub use source::{open_dataset, open_file, open_positions, open_set};
pub(crate) use statistics::{FileStatistics, LINES_LEFT, StatisticsOptions, statistics};
