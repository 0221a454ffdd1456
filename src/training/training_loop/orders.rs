//! Self-play that is under way. A generation's shards are ordered as soon as their model exists, and collected when
//! it is their turn to be fitted. With a lag, fitting happens in between.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dotzero_engine::host::{Stop, by_index};
use dotzero_network::Model;
use rayon::ScopeFifo;

use super::shard_store::ShardStore;
use crate::training::ShardJob;
use crate::training::run_folder::SHARDS;
use crate::training::shard::{ShardId, ShardPlayers};
use crate::training::shard_file::Shard;

/// How often to show progress, and to look for the shards that other processes play.
const POLL: Duration = Duration::from_millis(20);

/// The games of one generation.
pub struct Order {
    pub generation: u32,
    /// The generation of `model`.
    pub played_by: u32,
    pub model: Arc<Model>,
    pub players: ShardPlayers,
}

pub struct Delivery {
    pub shards: Vec<Shard>,
    /// From the start of the first to the end of the last.
    pub time: Duration,
}

/// Hands a shard's job to another process.
pub type SendJob<'a> = &'a dyn Fn(&ShardJob);

/// Who plays the shards.
#[derive(Clone, Copy)]
pub enum ShardWorkers<'s, 'a> {
    /// They take the shards in the order given.
    Threads(&'s ScopeFifo<'a>),
    OtherProcesses(SendJob<'s>),
}

/// Dropping it stops all that it has ordered.
pub struct Orders<'s, 'a> {
    store: &'a ShardStore<'a>,
    workers: ShardWorkers<'s, 'a>,
    /// Oldest first.
    open: VecDeque<OpenOrder>,
    stop: Stop,
}

struct OpenOrder {
    shared: Arc<SharedOrder>,
    placed: Instant,
    finished: Receiver<FinishedShard>,
}

struct SharedOrder {
    order: Order,
    games_not_shown: AtomicUsize,
    /// One shard's failure stops the others of its generation.
    stop: Stop,
}

struct FinishedShard {
    index: usize,
    shard: Result<Shard>,
    began: Instant,
    ended: Instant,
}

impl<'s, 'a> Orders<'s, 'a> {
    pub fn new(store: &'a ShardStore<'a>, workers: ShardWorkers<'s, 'a>, stop: &Stop) -> Orders<'s, 'a> {
        Orders { store, workers, open: VecDeque::new(), stop: stop.child() }
    }

    pub fn count(&self) -> u32 {
        self.open.len() as u32
    }

    /// Shards that an earlier process finished are not played again.
    pub fn place(&mut self, order: Order) -> Result<()> {
        let store = self.store;
        let shared =
            Arc::new(SharedOrder { order, games_not_shown: AtomicUsize::new(0), stop: self.stop.child() });
        let (report, finished) = channel();

        for index in 0..store.settings.shards() {
            match self.workers {
                ShardWorkers::Threads(threads) => {
                    let shared = shared.clone();
                    let report = report.clone();
                    threads.spawn_fifo(move |_| _ = report.send(shared.read_or_play(store, index)));
                }
                _ if store.folder.shard(shared.order.shard(index)).exists() => {}
                ShardWorkers::OtherProcesses(send) => send(&self.job(&shared.order, index)?),
            }
        }

        self.open.push_back(OpenOrder { shared, placed: Instant::now(), finished });
        Ok(())
    }

    /// Waits for the oldest order.
    pub fn collect(&mut self) -> Result<Delivery> {
        let open = self.open.pop_front().context("no self-play is under way")?;

        let ShardWorkers::OtherProcesses(send) = self.workers else { return self.wait_for_threads(&open) };
        let shards = self.wait_for_files(&open.shared.order, send)?;
        Ok(Delivery { shards, time: open.placed.elapsed() })
    }

    fn wait_for_threads(&self, open: &OpenOrder) -> Result<Delivery> {
        let mut finished = Vec::new();

        loop {
            match open.finished.recv_timeout(POLL) {
                Ok(shard) => finished.push(shard),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            self.store.progress.advance(open.shared.games_not_shown.swap(0, Ordering::Relaxed));
        }
        anyhow::ensure!(finished.len() == self.store.settings.shards(), "a thread of self-play has failed");

        let began = finished.iter().map(|shard| shard.began).min().unwrap_or(open.placed);
        let ended = finished.iter().map(|shard| shard.ended).max().unwrap_or(began);

        let shards = by_index(finished.into_iter().map(|done| (done.index, done.shard)).collect())?;
        Ok(Delivery { shards, time: ended - began })
    }

    /// A shard that turns up wrong is announced again.
    fn wait_for_files(&self, order: &Order, send: SendJob) -> Result<Vec<Shard>> {
        let ShardStore { folder, settings, progress, .. } = self.store;
        let count = settings.shards();
        let mut shards = BTreeMap::new();

        loop {
            for index in 0..count {
                let id = order.shard(index);
                if shards.contains_key(&index) || !folder.shard(id).exists() {
                    continue;
                }

                match self.store.read(id, Some(&order.players), &self.stop)? {
                    Some(shard) => {
                        shards.insert(index, shard);
                        progress.advance(settings.selfplay.games / count);
                    }
                    None => send(&self.job(order, index)?),
                }
            }
            if shards.len() == count {
                return Ok(shards.into_values().collect());
            }

            self.stop.check()?;
            std::thread::sleep(POLL);
        }
    }

    fn job(&self, order: &Order, index: usize) -> Result<ShardJob> {
        let ShardStore { folder, settings, .. } = self.store;
        fs::create_dir_all(folder.file(SHARDS)).context("cannot make the run's folder of shards")?;

        Ok(ShardJob::new(folder, settings, order.shard(index), order.played_by, &order.model))
    }
}

impl Drop for Orders<'_, '_> {
    fn drop(&mut self) {
        self.stop.request();
    }
}

impl Order {
    fn shard(&self, index: usize) -> ShardId {
        ShardId { generation: self.generation, index }
    }
}

impl SharedOrder {
    fn read_or_play(&self, store: &ShardStore, index: usize) -> FinishedShard {
        let SharedOrder { order, games_not_shown, stop } = self;
        let began = Instant::now();
        let on_game = || _ = games_not_shown.fetch_add(1, Ordering::Relaxed);

        let shard = store.read_or_play(order.shard(index), &order.players, on_game, stop);
        FinishedShard { index, shard: shard.inspect_err(|_| stop.request()), began, ended: Instant::now() }
    }
}
