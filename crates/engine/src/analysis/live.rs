//! An analysis that reports as it goes. The search gives estimates at once, while the solver works beside it on the
//! exact margins, if they are within its reach.

use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use dotzero_core::game::{Bounds, Game};
use dotzero_core::rng::Rng;
use dotzero_core::search::Tree;

use super::explain::PATIENT_REACH;
use super::snapshot::Snapshot;
use crate::host::JobOptions;
use crate::player::{Agent, Budget, Player};

const FIRST_REPORT: Duration = Duration::from_millis(30);
/// On one thread the solver cannot work beside the search, which first gets this long for its estimates.
const BEFORE_SOLVING_ALONE: Duration = Duration::from_millis(100);
const BETWEEN_REPORTS: Duration = Duration::from_millis(250);

/// Goes on from what is kept until the position is solved, the tree takes `memory`, or the job is stopped. Returns the
/// last snapshot.
pub fn analyse_live(
    game: &Game,
    player: &Player,
    memory: ByteSize,
    report: impl FnMut(Snapshot),
    job: JobOptions,
) -> Result<Snapshot> {
    let position = game.position();
    let solver = player.solver(1);
    if !solver.can_afford(position, PATIENT_REACH) && !solver.recalls_every_line(position) {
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
        snapshot.take_in(position, |ranked| {
            let found = margins.iter().find(|&&(line, _)| line == ranked.line);
            found.map_or(Bounds::widest(position), |&(_, margin)| Bounds::exactly(margin))
        });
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
    let solver = player.solver(1);
    if let Some((_, root)) = player.kept_root(game.position()) {
        report(Snapshot::of(&root, &solver));
    }

    let mut rng = Rng::seeded(job.seed);
    let mut agent = Agent::new(&player, job.threads, job.stop.clock, &mut rng)?;
    let mut remembered = agent.memory_of(game.position())?;

    let enough = job.stop.child();
    let began = job.stop.clock.stopwatch();
    let mut next_report = FIRST_REPORT;
    let mut keep = player.keeping_now_and_then(began);

    let watch = |tree: &Tree| {
        if tree.bytes() as u64 > memory.as_u64() {
            enough.request();
        }

        let time = began.elapsed();
        if time >= next_report {
            next_report = time + BETWEEN_REPORTS;
            report(Snapshot::of(tree, &solver));
        }
        keep(tree);
    };
    let budget = Budget { analyse: true, ..Budget::default() };
    agent.decide(&mut remembered, game, budget, &mut rng, &enough, watch)?;

    let Some(tree) = remembered.tree(game.position()) else { return Ok(Snapshot::default()) };
    player.keep_search(tree, began.elapsed());
    Ok(Snapshot::of(tree, &solver))
}
