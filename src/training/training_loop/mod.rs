//! The training loop. Each generation is self-play, fit, measure, save.

mod measure;
mod open;
mod orders;
mod prune;
mod repair;
mod settings_log;
mod shard_store;
mod shards;
mod usage;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;
use dotzero_engine::host::{Progress, Stop, thread_pool};
use dotzero_network::{Architectures, Backend, FitSettings, Learner, Model, Network};
use dotzero_solver::TranspositionTable;
use rand::RngExt;

pub use self::orders::SendJob;
use self::orders::{Orders, ShardWorkers};
use self::usage::Usage;
use super::fitted_rows::FittedRows;
use super::metrics::{self, Metrics};
use super::run_folder::METRICS;
use super::tensorboard::EventFile;
use super::{RunFolder, Settings, migrations};
use crate::base::files;
use crate::dataset::{ReplayBuffer, RowWriter};

/// Parts of a generation that draw from the run's seed. Lower numbers are the shards'.
const FITTING: u64 = 1 << 32;
const MEASURING: u64 = FITTING + 1;

/// What a run may use of this machine.
pub struct TrainingResources {
    pub architectures: Architectures,
    pub backend: Backend,
    pub threads: usize,
    /// Exact values are the same whoever found them, so all shards of all generations share one table.
    pub table: Arc<TranspositionTable>,
}

impl TrainingResources {
    fn network(&self, model: Arc<Model>) -> Result<Network> {
        Network::among(&self.architectures, model, self.backend)
    }
}

/// A run's time, over all the processes that have worked on it.
struct RunClock {
    seconds_before: f64,
    resumed: Instant,
    /// Up to the last generation that was finished then.
    processor_seconds_before: f64,
    resumed_on_processor: ProcessTime,
}

pub struct Trainer<'a> {
    pub folder: RunFolder,
    pub settings: Settings,
    pub resources: TrainingResources,
    /// If other processes play the shards, this is given their jobs, and the trainer waits for their files.
    pub external: Option<SendJob<'a>>,
    /// It is called when a generation is finished and saved.
    pub on_generation: &'a dyn Fn(&Metrics),
    progress: &'a dyn Progress,
    learner: Box<dyn Learner>,
    /// The newest model: the learner's average.
    model: Arc<Model>,
    /// A row for each finished generation.
    history: Vec<Metrics>,
    replay_buffer: ReplayBuffer,
    clock: RunClock,
    event_file: EventFile,
}

impl Trainer<'_> {
    /// Trains until the run's limits are reached. Fails with [`Stopped`] if `interrupt` comes first.
    pub fn train(&mut self, interrupt: &Stop) -> Result<()> {
        self.folder.save_state()?;
        let stop = interrupt.within(self.time_left());

        if self.has_generations_left() && !stop.is_due() {
            if let Err(error) = self.run_generations(&stop)
                && !error.is::<Stopped>()
            {
                return Err(error);
            }

            self.folder.state.seconds = self.seconds();
            self.folder.save_state()?;
        }
        Ok(interrupt.check()?)
    }

    fn run_generations(&mut self, stop: &Stop) -> Result<()> {
        let validation = self.validation_set(stop)?;
        self.refill_replay_buffer(&validation, stop)?;

        let store = self.shard_store(&validation);
        let most_shards = self.settings.shards() * (1 + self.settings.lag as usize);

        thread_pool(self.shard_threads().min(most_shards))?.in_place_scope_fifo(|threads| {
            let workers = self.external.map_or(ShardWorkers::Threads(threads), ShardWorkers::OtherProcesses);
            let mut orders = Orders::new(&store, workers, stop);

            while self.has_generations_left() {
                let mut metrics = Metrics::following(self.history.last());
                let usage = Usage::now()?;

                self.self_play(&mut orders, &mut metrics)?;
                let model = self.fit(&mut metrics, stop)?;
                self.measure(&validation, &model, &mut metrics, stop)?;
                usage.record(self.resources.threads, &mut metrics);
                self.save(model, metrics)?;
            }
            Ok(())
        })
    }

    /// A model plays against itself, and the rows go into the replay buffer. With a lag, they may be there already,
    /// and later generations' games go on after this returns.
    fn self_play(&mut self, orders: &mut Orders, metrics: &mut Metrics) -> Result<()> {
        let games = self.settings.selfplay.games;
        self.begin_phase(metrics.generation, "self-play", games, "games");

        self.order_games(orders)?;
        let delivery = orders.collect()?;

        for shard in delivery.shards {
            metrics.count_shard(&shard);
            self.replay_buffer.push(shard.packed);
        }
        self.replay_buffer.keep_newest(self.settings.fit.window);

        metrics.games += games as u64;
        metrics.selfplay_seconds = delivery.time.as_secs_f64();
        Ok(())
    }

    /// Fits the network to random batches from the replay buffer, and returns the new model.
    fn fit(&mut self, metrics: &mut Metrics, stop: &Stop) -> Result<Arc<Model>> {
        let began = Instant::now();
        let rows = self.rows_to_sample_from(metrics.new_rows);
        let settings = self.settings.fit.warming_up(rows);
        let steps = (metrics.new_rows as f64 * settings.reuse / settings.batch as f64).ceil() as usize;
        self.begin_phase(metrics.generation, "fitting", steps * settings.batch, "rows");

        let mut rng = Rng::for_part(self.settings.seed, &[metrics.generation.into(), FITTING]);
        let examples = FittedRows::new(&self.replay_buffer, &self.settings);
        let mut batches = (0..steps).map(|_| {
            self.progress.advance(settings.batch);
            (0..settings.batch).map(|_| examples.draw(rng.random_range(0..rows), &mut rng)).collect()
        });
        let losses = self.learner.fit(&examples, &mut batches, &settings, self.resources.threads, stop)?;
        stop.check()?;

        let record = self.learner.training_mut();
        record.stage = record.stage.saturating_add(1);
        record.method = self.settings.method().into();
        record.boards = self.settings.boards.iter().map(ToString::to_string).collect();
        record.seed = self.settings.seed;
        record.window_rows = rows.max(settings.warm_up.min(settings.window));
        let was_sized_for_a_gpu = !self.resources.backend.is_cpu() && self.settings.network.is_graph();
        let settings_to_go_on =
            if was_sized_for_a_gpu { &self.settings.sized_for_a_cpu() } else { &self.settings };
        record.settings = Some(settings_to_go_on.record());
        let model = Arc::new(self.learner.model()?);

        metrics.policy_loss = Some(losses.policy);
        metrics.margin_loss = self.settings.network.is_graph().then_some(losses.margin);
        metrics.value_loss = (!self.settings.network.is_graph()).then_some(losses.margin);
        metrics.rows_fitted = Some(
            migrations::rows_fitted(&self.history, &self.settings).last().unwrap_or(0)
                + (steps * settings.batch) as u64,
        );
        metrics.window_rows = rows;
        metrics.fit_seconds = began.elapsed().as_secs_f64();
        Ok(model)
    }

    /// How many of the newest rows the batches are drawn from. A young run's first rows come from a network that
    /// knew nothing, so the older ones are left out, unless the run needs them to warm up.
    fn rows_to_sample_from(&self, new_rows: usize) -> usize {
        let older_rows: usize = self.history.iter().map(|row| row.new_rows).sum();
        let FitSettings { warm_up, window, newest, .. } = self.settings.fit;
        let newest_rows = ((older_rows + new_rows) as f64 * newest) as usize;
        newest_rows.max(new_rows).max(warm_up).min(window).min(self.replay_buffer.len())
    }

    /// Writes the model, the metrics and the checkpoint. Until that last one is there, the generation has not
    /// happened.
    fn save(&mut self, model: Arc<Model>, mut metrics: Metrics) -> Result<()> {
        files::write(&self.folder.model(metrics.generation), model.to_bytes()?)?;

        metrics.seconds = self.seconds();
        metrics.processor_seconds = Some(self.processor_seconds());
        let history: Vec<&Metrics> = self.history.iter().chain([&metrics]).collect();
        RowWriter::save(&self.folder.file(METRICS), &history)?;
        self.save_checkpoint(metrics.generation)?;

        self.model = model;
        self.history.push(metrics.clone());
        self.prune();
        self.event_file.append(&metrics)?;

        (self.on_generation)(&metrics);
        if let Some(warning) = metrics::warning(&self.history) {
            self.progress.remark(warning);
        }
        Ok(())
    }

    fn save_checkpoint(&self, generation: u32) -> Result<()> {
        files::write(&self.folder.checkpoint(generation), self.learner.checkpoint()?.to_bytes()?)
    }

    pub fn history(&self) -> &[Metrics] {
        &self.history
    }

    /// The last finished generation.
    pub fn generation(&self) -> u32 {
        self.history.len() as u32
    }

    /// The run's time so far, over all the processes that have worked on it.
    pub fn seconds(&self) -> f64 {
        self.clock.seconds_before + self.clock.resumed.elapsed().as_secs_f64()
    }

    /// Of all the trainer's threads. Shards that other processes play do not count.
    fn processor_seconds(&self) -> f64 {
        self.clock.processor_seconds_before + self.clock.resumed_on_processor.elapsed().as_secs_f64()
    }

    /// `None` if the run has no limit on its time.
    pub fn time_left(&self) -> Option<Duration> {
        let total = self.folder.state.limits.seconds?;
        Duration::try_from_secs_f64((total - self.seconds()).max(0.0)).ok()
    }

    fn has_generations_left(&self) -> bool {
        self.folder.state.limits.generations.is_none_or(|last| self.generation() < last)
    }

    fn begin_phase(&self, generation: u32, name: &str, steps: usize, unit: &str) {
        self.progress.begin(&format!("{generation}: {name}"), steps, unit);
    }
}
