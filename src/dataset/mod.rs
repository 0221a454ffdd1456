//! Rows in files and in memory: reading whatever a user gives, the built-in suites, and the replay buffer.

mod arrays;
mod contest;
mod distinct;
mod export;
mod json_rows;
mod packed_rows;
mod replay_buffer;
mod row_file;
mod source;
mod statistics;
mod suites;

#[cfg(test)]
mod charset_tests;

pub use arrays::Arrays;
pub(crate) use contest::ContestRecord;
pub(crate) use export::{Export, ExportOptions, export};
pub(crate) use json_rows::JsonRows;
pub(crate) use packed_rows::PackedRows;
pub(crate) use replay_buffer::ReplayBuffer;
pub(crate) use row_file::{RowWriter, read_rows};
pub use source::{PositionSource, pick};
pub(crate) use statistics::{FileStatistics, LINES_LEFT, StatisticsOptions, statistics};
pub use suites::{SUITES, Suite};
