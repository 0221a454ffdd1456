//! A player's games against itself, and the rows that they give. Training plays these, and so does the use case in `request`.

mod game;
mod moves_left;
mod reanalyse;
mod request;
mod value_targets;
mod variations;

pub use self::game::{SelfPlayGame, SelfPlaySetup, Start, Targets};
pub use self::moves_left::{MovesLeft, TruncatedNormal};
pub use self::reanalyse::{ReanalyseRequest, ReanalyseSummary};
pub use self::request::{NOISE, SelfPlayRequest, SelfPlaySummary, TEMPERATURE};
pub use self::variations::Variations;
