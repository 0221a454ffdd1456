//! The rules of Dots and Boxes.
//!
//! Think of boxes as nodes and free lines as edges, with one more node for the outside. The future of a
//! game depends on its free lines alone, so everything built on this layer works with the [`Margin`]
//! over the open boxes, and brings the score in last.

mod board;
mod candidates;
mod chains;
mod line_set;
mod position;
mod record;
mod symmetry;
mod value;

#[cfg(test)]
pub mod testing;

pub use board::{Board, Cell, Dot, Line};
pub use candidates::{Candidates, Offer};
pub use chains::End;
pub use line_set::LineSet;
pub use position::{Position, Side};
pub use record::Game;
pub use value::{Bounds, Margin, Outcome, Value};
