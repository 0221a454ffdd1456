//! The rules of Dots and Boxes.
//!
//! Think of boxes as nodes and free lines as edges, with one more node for the outside. The future of a
//! game depends on its free lines alone, so everything built on this layer works with the [`Margin`]
//! over the open boxes, and brings the score in last.

mod board;
mod candidates;
mod line_set;
mod margin_bins;
mod position;
mod record;
mod strings_and_coins;
mod symmetry;
mod value;

pub use board::{Board, Cell, Dot, Line};
pub use candidates::{Candidates, Offer};
pub use line_set::{LineSet, Lines};
pub use margin_bins::{MARGIN_BINS, bin_margin, margin_bin, possible_bins};
pub use position::{Position, Side};
pub use record::Game;
pub use strings_and_coins::{End, Link, Place, StringsAndCoins};
pub use symmetry::Symmetry;
pub use value::{Bounds, Margin, Outcome, Value};
