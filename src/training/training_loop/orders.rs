//! Self-play that is under way. A generation's shards are ordered as soon as their model exists, and collected when
//! it is their turn to be fitted. With a lag, fitting happens in between.

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use dotzero_network::Model;
use rayon::ScopeFifo;

use super::shard_store::ShardStore;
use crate::base::stop::Stop;
use crate::base::threads::by_index;
use crate::training::run_folder::SHARDS;
use crate::training::shard::{ShardId, ShardPlayers};
use crate::training::shard_file::Shard;
use crate::training::{Event, ShardJob};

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

/// Dropping it stops all that it has ordered.
pub struct Orders<'s, 'a> {
    store: &'a ShardStore<'a>,
    /// Threads that take the shards in the order given. `None` if other processes play them.
    workers: Option<&'s ScopeFifo<'a>>,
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
    pub fn new(store: &'a ShardStore<'a>, workers: Option<&'s ScopeFifo<'a>>, stop: &Stop) -> Orders<'s, 'a> {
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
            if let Some(workers) = self.workers {
                let shared = shared.clone();
                let report = report.clone();
                workers.spawn_fifo(move |_| _ = report.send(shared.read_or_play(store, index)));
            } else if !store.folder.shard(shared.order.shard(index)).exists() {
                self.announce_job(&shared.order, index)?;
            }
        }

        self.open.push_back(OpenOrder { shared, placed: Instant::now(), finished });
        Ok(())
    }

    /// Waits for the oldest order.
    pub fn collect(&mut self) -> Result<Delivery> {
        let open = self.open.pop_front().context("no self-play is under way")?;

        if self.workers.is_some() {
            return self.wait_for_workers(&open);
        }
        let shards = self.wait_for_files(&open.shared.order)?;
        Ok(Delivery { shards, time: open.placed.elapsed() })
    }

    fn wait_for_workers(&self, open: &OpenOrder) -> Result<Delivery> {
        let mut finished = Vec::new();

        loop {
            match open.finished.recv_timeout(POLL) {
                Ok(shard) => finished.push(shard),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            (self.store.on_event)(Event::Steps(open.shared.games_not_shown.swap(0, Ordering::Relaxed)));
        }
        anyhow::ensure!(finished.len() == self.store.settings.shards(), "a thread of self-play has failed");

        let began = finished.iter().map(|shard| shard.began).min().unwrap_or(open.placed);
        let ended = finished.iter().map(|shard| shard.ended).max().unwrap_or(began);

        let shards = by_index(finished.into_iter().map(|done| (done.index, done.shard)).collect())?;
        Ok(Delivery { shards, time: ended - began })
    }

    /// A shard that turns up wrong is announced again.
    fn wait_for_files(&self, order: &Order) -> Result<Vec<Shard>> {
        let ShardStore { folder, settings, on_event, .. } = self.store;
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
                        on_event(Event::Steps(settings.selfplay.games / count));
                    }
                    None => self.announce_job(order, index)?,
                }
            }
            if shards.len() == count {
                return Ok(shards.into_values().collect());
            }

            self.stop.check()?;
            std::thread::sleep(POLL);
        }
    }

    fn announce_job(&self, order: &Order, index: usize) -> Result<()> {
        let ShardStore { folder, settings, on_event, .. } = self.store;
        fs::create_dir_all(folder.file(SHARDS)).context("cannot make the run's folder of shards")?;

        let job = ShardJob::new(folder, settings, order.shard(index), order.played_by, &order.model);
        on_event(Event::Pending(&job));
        Ok(())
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
