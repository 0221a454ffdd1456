//! Sharing work out among threads.

use std::io;

use anyhow::Result;
use dotzero_core::message::cannot_start_thread;
use dotzero_core::stop::Stopped;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::stop::Stop;

pub const MOST_THREADS: usize = 1024;

/// How to run a job that is random, and long enough to be shared out and stopped.
#[derive(Clone, Copy)]
pub struct JobOptions<'a> {
    pub seed: u64,
    pub threads: usize,
    pub stop: &'a Stop,
}

/// Those that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.max(1)).build();
    Ok(pool.map_err(|error| cannot_start_thread(io::Error::other(error)))?)
}

/// The results of `work` for each index below `count`, in that order. They are begun in that order too.
///
/// The first failure stops the rest, through the [`Stop`] that `work` is given, and is the error returned.
pub fn parallel_map<T: Send>(
    count: usize,
    threads: usize,
    stop: &Stop,
    work: impl Fn(usize, &Stop) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let stop = stop.child();
    let run = |index| {
        stop.check()?;
        work(index, &stop).inspect_err(|_| stop.request())
    };
    if threads.min(count) <= 1 {
        return (0..count).map(run).collect();
    }

    let pool = thread_pool(threads.min(count))?;
    by_index(pool.install(|| (0..count).par_bridge().map(|index| (index, run(index))).collect()))
}

/// The results of work that was shared out, in the order of their indices, or else the first failure.
pub fn by_index<T>(mut results: Vec<(usize, Result<T>)>) -> Result<Vec<T>> {
    // Work that was stopped goes last, so that the failure which stopped it is the first error.
    let was_stopped = |result: &Result<T>| result.as_ref().is_err_and(|error| error.is::<Stopped>());
    results.sort_by_key(|(index, result)| (was_stopped(result), *index));
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stop;

    #[test]
    fn a_failure_stops_the_others_and_is_the_error_shown() {
        let result = parallel_map(9, 3, &stop(), |index, stop| -> Result<()> {
            anyhow::ensure!(index != 2, "the cause");
            loop {
                stop.check()?;
                std::thread::yield_now();
            }
        });
        assert_eq!(result.unwrap_err().to_string(), "the cause");
    }

    #[test]
    fn results_come_in_the_order_of_their_indices() {
        let squares = parallel_map(500, 4, &stop(), |index, _| Ok(index * index)).unwrap();
        assert_eq!(squares, Vec::from_iter((0..500).map(|index| index * index)));
    }
}
