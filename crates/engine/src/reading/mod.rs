//! Reads positions from bytes, in any format and as people save them. Opening a file is the host's part.

mod contest;
mod json_rows;
mod source;
mod suites;
pub mod text;

pub use dotzero_datasets::{SUITES, Suite};

pub use self::contest::ContestRecord;
pub use self::json_rows::JsonRows;
pub use self::source::{PositionSource, pick};
pub use self::suites::berlekamp_problem;
