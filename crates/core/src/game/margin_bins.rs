//! The bins of a distribution over the margin, as evaluations and the network's margin head have them.

use super::{Margin, Position};

/// Margins beyond this, which only large boards have, share the outermost bins.
const WIDEST: Margin = 32;

/// One for each margin from -32 to 32.
pub const MARGIN_BINS: usize = 2 * WIDEST as usize + 1;

/// The bin of a margin. One that is too wide keeps its parity.
pub fn margin_bin(margin: Margin) -> usize {
    let widest = WIDEST - (margin & 1);
    (margin.clamp(-widest, widest) + WIDEST) as usize
}

/// The margin that a bin stands for.
pub fn bin_margin(bin: usize) -> Margin {
    bin as Margin - WIDEST
}

/// The bins that a position's margin can fall into.
#[inline]
pub fn possible_bins(position: &Position) -> impl Iterator<Item = usize> + Clone + use<> {
    let open = position.open_boxes() as Margin;
    (margin_bin(-open)..=margin_bin(open)).step_by(2)
}
