//! Position rows: one format for puzzles, solved positions, games and training data.

mod fields;
mod json_rows;
mod row;
mod row_file;
mod source;
mod suites;
mod window;

pub use json_rows::JsonRows;
pub use row::{Row, Work};
pub use row_file::{RowWriter, read_rows};
pub use source::{Found, Source};
pub use suites::{SUITES, Suite};
pub use window::{Example, Packed, Window};
