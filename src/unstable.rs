//! The use cases, for callers other than the command line. They promise nothing from one release to the next.

pub use crate::analysis::analyse::{Analysis, analyse};
pub use crate::analysis::nimstring::analyse_nimstring;
pub use crate::analysis::review::{Review, review};
pub use crate::analysis::solve::{Session, Solution, SolveGoal, SolveOptions};
pub use crate::base::progress::{Progress, Silent};
pub use crate::base::stop::Stop;
pub use crate::base::threads::JobOptions;
pub use crate::dataset::{PositionSource, Row};
pub use crate::evaluate::puzzles::{PlayerResults, PuzzleSet, score_players};
pub use crate::evaluate::round_robin::{RoundRobin, Standings};
pub use crate::network::{Backend, Network, built_in_model, load_model, provide_libtorch};
pub use crate::player::{Player, PlayerSpec};
pub use crate::training::{
    FitData, FitOptions, Overrides, PlayerAndOpener, Resources, RunFolder, SelfPlayOptions, Trainer,
    fit_to_file, self_play_to_file,
};
