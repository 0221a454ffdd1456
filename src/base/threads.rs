//! Running the same work on several threads.

use std::{panic, thread};

use anyhow::{Context, Result};

use super::stop::{Stop, Stopped};

/// How to run a job that is random, and long enough to be shared out and stopped.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub seed: u64,
    pub threads: usize,
    pub stop: &'a Stop,
}

/// Runs `work` on `threads` threads, this one among them, and gathers the results.
///
/// The first failure stops the others, through the [`Stop`] that they are given, and is the error returned.
pub fn on_each<T: Send>(
    threads: usize,
    stop: &Stop,
    work: impl Fn(&Stop) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let stop = stop.child();
    let run = || work(&stop).inspect_err(|_| stop.request());
    let mut results = thread::scope(|scope| {
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, run).inspect_err(|_| stop.request());
        let others: Vec<_> = (1..threads).map(spawn).collect();
        let mut results = vec![run()];
        for other in others {
            let other = other.context("cannot start a thread; lower --threads");
            results.push(other.and_then(|other| other.join().unwrap_or_else(|e| panic::resume_unwind(e))));
        }
        results
    });
    results.sort_by_key(|result| result.as_ref().is_err_and(|error| error.is::<Stopped>()));
    results.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn a_failure_stops_the_others_and_is_the_error_shown() {
        let started = AtomicUsize::new(0);
        let result = on_each(3, &Stop::default(), |stop| -> Result<()> {
            anyhow::ensure!(started.fetch_add(1, Ordering::Relaxed) < 2, "the cause");
            loop {
                stop.check()?;
                thread::yield_now();
            }
        });
        assert_eq!(result.unwrap_err().to_string(), "the cause");
    }
}
