//! The constants of the loss, whose gradient each back end has written out.

pub const POLICY_WEIGHT: f32 = 1.0;
pub const ANY_RIGHT_WEIGHT: f32 = 2.0;
pub const MARGIN_WEIGHT: f32 = 0.6;
pub const VALUE_WEIGHT: f32 = 1.0;
pub const OPTION_WINS_WEIGHT: f32 = 6.0;
pub const OPTION_MARGINS_WEIGHT: f32 = 4.0;

// The columns of the options' outputs.
pub const PRIOR_LOGIT: usize = 0;
pub const WIN_LOGIT: usize = 1;
pub const OPTION_MARGIN: usize = 2;

/// Where the Huber loss of an option's margin turns from square to linear.
pub const HUBER_WIDTH: f32 = 0.5;
/// Added to a logit to rule it out.
pub const MASKED: f32 = -1e4;
