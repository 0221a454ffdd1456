//! The margins that a null-window test can aim at.

use dotzero_core::game::Margin;

/// Margins have the parity of the open boxes, so they come in steps of two.
pub fn round_up_to_parity(margin: Margin, parity: Margin) -> Margin {
    margin + ((margin ^ parity) & 1)
}

/// The least margin with which the other player keeps the mover below `target`.
pub fn refuting_target(target: Margin) -> Margin {
    2 - target
}
