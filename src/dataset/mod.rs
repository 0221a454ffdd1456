//! Position rows: one format for puzzles, solved positions, games and training data.

mod arrays;
mod fields;
mod json_rows;
mod row;
mod row_file;
mod source;
mod suites;
mod survey;
mod window;

pub use arrays::Arrays;
pub use json_rows::JsonRows;
pub use row::{Origin, Row, Work};
pub use row_file::{RowWriter, read_rows};
pub use source::{Found, Source};
pub use suites::{SUITES, Suite};
pub use survey::Survey;
pub use window::{Example, LineFacts, Packed, Window};
