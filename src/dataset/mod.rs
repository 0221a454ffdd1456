//! Position rows: one format for puzzles, solved positions, games and training data.

mod arrays;
mod fields;
mod json_rows;
mod replay_buffer;
mod row;
mod row_file;
mod source;
mod suites;
mod survey;

pub use arrays::Arrays;
pub use json_rows::JsonRows;
pub use replay_buffer::{PackedRows, ReplayBuffer};
pub use row::{Row, ShardOrigin};
pub use row_file::{RowWriter, read_rows};
pub use source::{InputRow, PositionSource};
pub use suites::{SUITES, Suite};
pub use survey::FileStatistics;
