//! What the engine is given, and never fetches: a clock, threads, a way to stop, a place for progress, and storage.

mod clock;
mod kept_analysis;
mod outside_engine;
mod progress;
mod stop;
mod storage;
mod threads;

use std::fmt::Display;

use dotzero_network::Backend;

pub use self::clock::{Clock, Stopwatch};
pub use self::kept_analysis::{KeptAnalysis, KeptSearch, Records, merge_proofs, merge_searches};
pub use self::outside_engine::{Forfeit, OutsideEngine, StartEngine};
pub use self::progress::{Event, Progress, Silent};
pub use self::stop::Stop;
pub use self::storage::{InputRows, Journal, RowFile, SolveShelf, Storage};
pub use self::threads::{JobOptions, MOST_THREADS, by_index, cores, parallel_map, thread_pool};

/// What a front end gives a request to run with.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    /// With one, the engine starts no thread, unless a player's spec asks for more.
    pub threads: usize,
    /// Where networks run.
    pub backend: Backend,
    /// It also has the clock.
    pub stop: &'a Stop,
    pub progress: &'a dyn Progress,
    pub storage: &'a dyn Storage,
    /// `None` where no other program can be run.
    pub start_engine: Option<StartEngine>,
    /// For a request that has no seed of its own.
    pub drawn_seed: u64,
}

impl<'a> Host<'a> {
    pub fn job(&self, seed: Option<u64>) -> JobOptions<'a> {
        JobOptions { seed: seed.unwrap_or(self.drawn_seed), threads: self.threads, stop: self.stop }
    }

    /// The same, and the user is told on which devices and threads it runs, and with which seed.
    pub fn start_job(&self, devices: impl Display, seed: Option<u64>) -> JobOptions<'a> {
        let job = self.job(seed);
        self.progress.show(Event::Start {
            devices: &devices.to_string(),
            threads: job.threads,
            seed: job.seed,
        });
        job
    }
}
