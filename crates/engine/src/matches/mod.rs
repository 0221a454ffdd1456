//! Players against each other, and against a person. Start reading at `request`.

pub mod bradley_terry;
mod human_game;
mod one_match;
mod request;
mod round_robin;
mod saved_game;
mod score;
mod sprt;
mod standings;

pub use self::human_game::HumanGame;
pub use self::one_match::{Match, MatchGame, OPENING, fingerprint};
pub use self::request::ArenaRequest;
pub use self::score::{MatchPoints, elo, wilson};
pub use self::sprt::{Hypotheses, Hypothesis, Sprt};
pub use self::standings::{MatchRow, Standings, WinsDrawsLosses};
