//! An analysis that reports as it goes. The search gives estimates at once, while the solver works beside it on the
//! exact margins, if they are within its reach.

use std::cmp::Reverse;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Game, Line, Margin, Outcome, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::{Forecast, Tree, worth};
use serde::Serialize;
use ts_rs::TS;

use super::analyse::{RankedLine, ranked_lines};
use super::explain::{PATIENT_REACH, oddness};
use crate::host::JobOptions;
use crate::player::{Agent, Budget, GameMemory, Player};

const FIRST_REPORT: Duration = Duration::from_millis(30);
/// On one thread the solver cannot work beside the search, which first gets this long for its estimates.
const BEFORE_SOLVING_ALONE: Duration = Duration::from_millis(100);
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

/// What is known so far.
#[derive(Default, Serialize, TS)]
pub struct Snapshot {
    pub sims: u32,
    /// The candidates, best first.
    pub lines: Vec<RankedLine>,
}

/// Goes on until the position is solved, the tree takes `memory`, or the job is stopped. Returns the last snapshot.
pub fn analyse_live(
    game: &Game,
    player: &Player,
    memory: ByteSize,
    report: impl FnMut(Snapshot),
    job: JobOptions,
) -> Result<Snapshot> {
    let position = game.position();
    if !player.solver(1).can_afford(position, PATIENT_REACH) {
        return search(game, player, memory, report, job);
    }

    let solved = job.stop.child();
    let solve = || player.solver(job.threads).margins(position, job.stop);

    let (searched, margins) = thread::scope(|scope| {
        if job.threads == 1 {
            let stop = &job.stop.within(BEFORE_SOLVING_ALONE);
            let searched = search(game, player, memory, report, JobOptions { stop, ..job });
            return (searched, Ok(solve()));
        }

        let solving = scope.spawn(|| {
            let margins = solve();
            solved.request();
            margins
        });
        (
            search(game, player, memory, report, JobOptions { threads: 1, stop: &solved, ..job }),
            solving.join(),
        )
    });

    let mut snapshot = searched?;
    if let Ok(margins) = margins.map_err(|_| anyhow!("the solver failed"))? {
        snapshot.take_in(position, &margins);
    }
    Ok(snapshot)
}

fn search(
    game: &Game,
    player: &Player,
    memory: ByteSize,
    mut report: impl FnMut(Snapshot),
    job: JobOptions,
) -> Result<Snapshot> {
    // It would fall silent while it solved the root.
    let player = Player::clone(player).solving_only_leaves();
    let mut rng = Rng::seeded(job.seed);
    let mut agent = Agent::new(&player, job.threads, job.stop.clock, &mut rng)?;

    let enough = job.stop.child();
    let mut next_report = job.stop.clock.now() + FIRST_REPORT;
    let watch = |tree: &Tree| {
        if tree.bytes() as u64 > memory.as_u64() {
            enough.request();
        }
        if job.stop.clock.now() >= next_report {
            next_report = job.stop.clock.now() + BETWEEN_REPORTS;
            report(Snapshot::of(tree));
        }
    };

    let mut remembered = GameMemory::default();
    let budget = Budget { analyse: true, ..Budget::default() };
    agent.decide(&mut remembered, game, budget, &mut rng, &enough, watch)?;
    Ok(remembered.tree(game.position()).map(Snapshot::of).unwrap_or_default())
}

impl Snapshot {
    fn of(tree: &Tree) -> Snapshot {
        Snapshot { sims: tree.sims(), lines: ranked_lines(tree) }
    }

    fn take_in(&mut self, position: &Position, margins: &[(Line, Margin)]) {
        let final_lead = |line| {
            let margin = margins.iter().find(|&&(solved, _)| solved == line).map(|&(_, margin)| margin);
            position.lead() + margin.unwrap_or(0)
        };

        for ranked in &mut self.lines {
            let lead = final_lead(ranked.line);
            ranked.value = worth(lead).into();
            ranked.proven = Some(Outcome::of(lead));
            ranked.chance = Some(Forecast::proven(Bounds::exactly(lead)).chance.into());
            ranked.final_lead = Some(lead.into());
            ranked.exact = true;
        }

        // In the order in which perfect play prefers them.
        self.lines.sort_by_cached_key(|ranked| {
            (Reverse(final_lead(ranked.line)), oddness(position, ranked.line), ranked.line)
        });
    }
}
