//! The use cases, for callers other than the command line. They promise nothing from one release to the next.

pub use crate::analysis::analyse::{Analysis, analyse, ensure_searches};
pub use crate::analysis::nimstring::analyse_nimstring;
pub use crate::analysis::review::{PlayerSummaries, Review, compare_moves, ensure_has_moves, review};
pub use crate::analysis::solve::{Session, Solution, SolveGoal, SolveOptions};
pub use crate::base::files::expand_home;
pub use crate::base::progress::{Progress, Silent};
pub use crate::base::stop::Stop;
pub use crate::base::threads::{JobOptions, MOST_THREADS, cores, parallel_map};
pub use crate::cli::{ROWS, prepare_out_file, run as run_command};
pub use crate::dataset::{Arrays, InputRow, PositionSource, Row, RowWriter, Suite};
pub use crate::evaluate::arena::OPENING;
pub use crate::evaluate::puzzles::{DEFAULT_PLAYERS, PlayerResults, PuzzleSet, score_players};
pub use crate::evaluate::round_robin::{RoundRobin, Standings};
pub use crate::evaluate::sprt::Hypotheses;
pub use crate::network::{
    Backend, Network, Precision, built_in_model, explain_no_libtorch, load_model, provide_libtorch,
};
pub use crate::player::{Player, PlayerSpec};
pub use crate::training::{
    FitData, FitOptions, Overrides, PlayerAndOpener, Resources, RunFolder, SelfPlayOptions, Trainer,
    fit_to_file, self_play_rows,
};
