//! The use case `solve`: the exact values of positions, one after another, with the work saved as it goes.

mod check;
mod estimate;
mod external;
mod local;
mod saved_work;
mod session;
mod solution;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use dotzero_core::message::{BadRequest, Message};
use dotzero_solver::Goal;
use serde::Deserialize;

pub use self::check::TableCheck;
pub use self::estimate::Estimate;
pub use self::external::{SolveJob, Workers};
use self::saved_work::SavedWork;
use self::session::SolveSession;
pub use self::solution::Solution;
use crate::host::{Host, SolveShelf};
use crate::rows::InputRow;
use crate::typed;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SolveRequest {
    /// For each position.
    #[serde(deserialize_with = "typed::duration")]
    pub time: Duration,
    /// The most for all the solver's tables.
    #[serde(deserialize_with = "typed::memory")]
    pub memory: ByteSize,
    /// The most for tables that are worked out on disk.
    #[serde(deserialize_with = "typed::memory")]
    pub disk: ByteSize,
    /// The folder for those, and for the tables that are kept.
    pub tables: Option<PathBuf>,
    /// Only the position's margin and a best line.
    pub value_only: bool,
    /// Only win, draw or loss, and a line that gets it.
    pub outcome_only: bool,
    /// Of the hashes and the order of moves. No value depends on it.
    pub seed: u64,
    /// Where the positions come from. It tells this solve's saved work from that of others.
    pub source: String,
}

impl Default for SolveRequest {
    fn default() -> SolveRequest {
        SolveRequest {
            time: Duration::from_mins(5),
            memory: ByteSize::gb(2),
            disk: ByteSize::gb(20),
            tables: None,
            value_only: false,
            outcome_only: false,
            seed: 0,
            source: String::new(),
        }
    }
}

impl SolveRequest {
    fn goal(&self) -> Goal {
        match (self.outcome_only, self.value_only) {
            (true, _) => Goal::Outcome,
            (false, true) => Goal::Margin,
            (false, false) => Goal::EveryLine,
        }
    }

    fn shelf(&self, host: Host) -> Result<Option<Arc<dyn SolveShelf>>> {
        host.storage.shelf(self.tables.as_deref(), self.disk)
    }

    /// Solves the positions here, or has `workers` do it, and returns how many there were. `done` gets each solution as
    /// soon as it is found. If a stop cuts a position short, it still gets what was proven of that.
    pub fn run(
        &self,
        positions: impl Iterator<Item = Result<InputRow>>,
        workers: Option<&mut dyn Workers>,
        done: impl FnMut(Solution) -> Result<()>,
        host: Host,
    ) -> Result<usize> {
        ensure!(
            !(self.value_only && self.outcome_only),
            BadRequest(
                Message::from("choose one of ").field("value_only").then(" and ").field("outcome_only")
            )
        );

        let is_single = positions.size_hint() == (1, Some(1));
        let mut positions = positions.peekable();
        let journal = match positions.peek() {
            Some(Ok(first)) => {
                let work = (&self.source, first.row.position(), self.goal(), self.seed);
                host.storage.solve_journal(&format!("{work:?}"))
            }
            _ => Ok(None),
        };

        let mut session = SolveSession::new(self, SavedWork::new(journal, host.stop.clock)?, host)?;
        session.is_single = is_single;
        // A file of many is a measurement, another seed a check, and a folder of tables a cluster's.
        if is_single && self.seed == 0 && self.tables.is_none() {
            session.analysis = host.storage.kept_analysis();
        }

        let solved = match workers {
            Some(workers) => {
                positions.collect::<Result<_>>().and_then(|all| session.solve_externally(all, workers, done))
            }
            None => session.solve(positions, done),
        };
        session.close(solved.is_err());
        solved
    }
}
