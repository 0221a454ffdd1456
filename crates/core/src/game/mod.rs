//! The rules of Dots and Boxes.
//!
//! The future of a game depends on its free lines alone. So everything built on this layer works with the
//! [`Margin`] over the open boxes, and brings the score in last.
//!
//! A [`Game`] is a list of moves, and leads to a [`Position`] on a [`Board`]. [`StringsAndCoins`] finds a
//! position's chains and loops, from which follow its [`Candidates`], the lines worth considering.

mod board;
mod candidates;
mod double_dealing;
mod line_set;
mod margin_bins;
mod position;
mod record;
mod starting_board;
mod strings_and_coins;
mod symmetry;
mod value;

pub use board::{Board, Cell, Dot, Line};
pub use candidates::Candidates;
pub use double_dealing::Offer;
pub use line_set::{LineSet, Lines};
pub use margin_bins::{MARGIN_BINS, bin_margin, margin_bin, possible_bins};
pub use position::{Position, Side};
pub use record::{Game, Notation};
pub use starting_board::{StartingBoard, Variant};
pub use strings_and_coins::{End, Link, Place, StringsAndCoins};
pub use symmetry::{Canonical, Symmetry};
pub use value::{Bounds, Margin, Outcome, Value};
