//! Shares tasks out among threads, each with a [`Driver`].

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::search::BatchSize;

use super::decision::DEFAULT_SIMS;
use super::{Driver, Player, Task};
use crate::host::{JobOptions, Progress, parallel_map};

/// Parts of the job that draw from its seed.
const TASK: u64 = 0;
const DRIVER: u64 = 1;

/// With fewer games, most of a small network's time goes into being called.
const GROUP_FOR_A_SERIAL_EVALUATOR: usize = 32;

/// Runs the tasks with these indices on all threads, and gives each to `done` as soon as it ends. `progress` is
/// told of each line.
///
/// The tasks are cut into groups that each get a fresh driver, so the results do not depend on the threads.
/// Players with a clock, whose results vary anyway, play one game at a time on each thread.
pub fn play_all<T: Task + Send>(
    players: &[&Player],
    indices: &[usize],
    new_task: impl Fn(usize, &mut Rng) -> T + Sync,
    done: impl FnMut(usize, T) -> Result<()> + Send,
    progress: &dyn Progress,
    JobOptions { seed, threads, stop }: JobOptions,
) -> Result<()> {
    let start = |&index: &usize| {
        let mut rng = Rng::for_part(seed, &[TASK, index as u64]);
        (index, new_task(index, &mut rng), rng)
    };
    let done = Mutex::new(done);
    let finish = |index, task| done.lock().unwrap_or_else(PoisonError::into_inner)(index, task);
    let new_driver = |width, number: usize| {
        let mut driver =
            Driver::new(players, width, stop.clock, &mut Rng::for_part(seed, &[DRIVER, number as u64]))?;
        driver.progress = progress;
        anyhow::Ok(driver)
    };

    if players.iter().any(|player| player.plays_alone()) {
        let queue = Mutex::new(indices.iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let threads_a_game = players.iter().filter_map(|player| player.spec.threads).max().unwrap_or(1);
        let games_at_once = (threads / threads_a_game).max(1);

        parallel_map(games_at_once.min(indices.len()), threads, stop, |thread, stop| {
            new_driver(1, thread)?.run(std::iter::from_fn(next).map(start), finish, stop)
        })?;
    } else {
        let Sizes { width, smallest_group, largest_group } = sizes(players);
        let group_size = indices.len().div_ceil(8).clamp(smallest_group, largest_group);
        let groups = Vec::from_iter(indices.chunks(group_size));

        parallel_map(groups.len(), threads, stop, |number, stop| {
            let group = groups[number];
            new_driver(width, group[0])?.run(group.iter().map(start), finish, stop)
        })?;
    }
    Ok(())
}

/// Each is a number of tasks.
struct Sizes {
    /// How many run side by side.
    width: usize,
    smallest_group: usize,
    largest_group: usize,
}

fn sizes(players: &[&Player]) -> Sizes {
    let width =
        if players.iter().any(|player| player.batch_size() == BatchSize::Hundreds) { 512 } else { 64 };

    // Long searches fill a batch by themselves, and a kill costs all the games under way.
    let sims = players.iter().filter_map(|player| player.spec.sims).fold(DEFAULT_SIMS, u32::max);
    let is_serial =
        players.iter().flat_map(|player| &player.evaluators).any(|evaluators| evaluators.is_serial());

    Sizes {
        width: (width * DEFAULT_SIMS).div_ceil(sims) as usize,
        smallest_group: if is_serial { GROUP_FOR_A_SERIAL_EVALUATOR } else { 1 },
        largest_group: 2 * width as usize,
    }
}
