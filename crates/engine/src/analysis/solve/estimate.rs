//! What a solve will take, said beforehand.

use anyhow::{Result, bail};
use bytesize::ByteSize;
use dotzero_core::game::Position;
use dotzero_core::message::Message;
use dotzero_core::stop::Stopped;
use dotzero_solver::cost::{is_hard, with_transposition_table};
use dotzero_solver::{Goal, Method, Needs, Plan, Solver};
use serde::Serialize;

use super::SolveRequest;
use super::local::LocalSolver;
use crate::host::Host;

/// Each further thread adds about so much to the speed of the first.
const WORTH_OF_A_THREAD: f64 = 0.7;

/// The figures are absent where even the halves of a position cannot be listed.
#[derive(Serialize)]
pub struct Estimate {
    pub method: Method,
    /// Whether the whole table fits. If not, the figures are those of a sweep that has room enough.
    pub fits: bool,
    /// For one line alone, a search may end far sooner.
    pub seconds: Option<f64>,
    pub memory_bytes: Option<u64>,
    /// A sweep makes do with this, and then reads more from the disk.
    pub least_memory_bytes: Option<u64>,
    pub disk_bytes: Option<u64>,
    pub table_bytes: Option<u64>,
    #[serde(skip)]
    pub in_words: Message,
}

impl SolveRequest {
    pub fn estimate(&self, position: &Position, host: Host) -> Result<Estimate> {
        if let Some(excess) = Solver::excess(position) {
            bail!(excess);
        }
        let mut local = LocalSolver::new(self, host.threads, position, &[], self.shelf(host)?, true)?;
        let plan = local.solver.plan(position, self.goal(), host.stop).ok_or(Stopped)?;

        let Needs { time, memory, disk } = plan.needs;
        let seconds = time.as_secs_f64() / (1.0 + WORTH_OF_A_THREAD * (host.threads - 1) as f64);
        let least_memory = with_transposition_table(position, memory);
        let memory = with_transposition_table(position, memory + plan.spare_memory);
        let misfit =
            why_it_does_not_fit(plan).filter(|_| is_hard(position) || plan.method != Method::WholeGraphs);
        let is_known = misfit.is_none() || plan.method != Method::WholeGraphs;

        let about = if self.goal() == Goal::EveryLine { "about" } else { "at most about" };
        let time = format!("{about} {}", roughly(seconds));
        let in_words = match misfit.clone() {
            Some(why) if is_known => why.then(format!(" With those, it takes {time}.")),
            Some(why) => why,
            None if plan.table.0 == 0 => format!("By {plan}: a moment.").into(),
            None => {
                let [memory, least, disk] = [memory, least_memory, disk].map(|size| size.display().si());
                let less = if plan.spare_memory.0 > 0 {
                    format!(" It can do with {least} of memory.")
                } else {
                    String::new()
                };
                format!("By {plan}: {time}, with {memory} of memory and {disk} of disk.{less}").into()
            }
        };

        let known = |size: ByteSize| is_known.then_some(size.as_u64());
        Ok(Estimate {
            method: plan.method,
            fits: misfit.is_none(),
            seconds: is_known.then_some(seconds),
            memory_bytes: known(memory),
            least_memory_bytes: known(least_memory),
            disk_bytes: known(disk),
            table_bytes: known(plan.table),
            in_words,
        })
    }
}

/// For the plan of a hard position.
pub(super) fn why_it_does_not_fit(Plan { method, table, needs, .. }: Plan) -> Option<Message> {
    match method {
        Method::WholeGraphs => Some(
            Message::from("Its table does not fit: even the states of its halves need more ")
                .field("memory")
                .then("."),
        ),
        Method::SearchIntoTable => {
            // A tenth more leaves room for the transposition table, and for rounding.
            let [memory, disk] =
                [needs.memory, needs.disk].map(|size| ByteSize(size.as_u64() / 10 * 11).display().si());
            let start = Message::from(format!(
                "Its table of {} does not fit. A sweep needs {memory} of ",
                table.display().si()
            ));
            Some(
                start
                    .field("memory")
                    .then(format!(" and {disk} of "))
                    .field("disk")
                    .then(", and that much free."),
            )
        }
        Method::KeptTable | Method::ProductTable | Method::Sweep => None,
    }
}

fn roughly(seconds: f64) -> String {
    let units = [(86_400.0, "days"), (3600.0, "hours"), (60.0, "minutes")];
    let (length, unit) =
        units.into_iter().find(|(length, _)| seconds >= 2.0 * length).unwrap_or((1.0, "seconds"));
    format!("{:.1} {unit}", seconds / length)
}
