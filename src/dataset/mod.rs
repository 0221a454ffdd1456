//! Position rows: one format for puzzles, solved positions, games and training data.

mod arrays;
mod contest;
mod distinct;
mod export;
mod json_rows;
mod packed_rows;
mod replay_buffer;
mod row;
mod row_file;
mod source;
mod statistics;
mod suites;

#[cfg(test)]
mod charset_tests;

pub use arrays::Arrays;
pub use contest::ContestRecord;
pub use export::{Export, ExportOptions, export};
pub use json_rows::JsonRows;
pub use packed_rows::PackedRows;
pub use replay_buffer::ReplayBuffer;
pub use row::{Row, ShardOrigin};
pub use row_file::{RowWriter, read_rows};
pub use source::{InputRow, PositionSource};
pub use statistics::{FileStatistics, LINES_LEFT, StatisticsOptions, statistics};
pub use suites::{SUITES, Suite};
