//! The loop: self-play, fit, measure, save.

mod repair;
mod replay;
mod resume;

use std::fs;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_core::solver::TranspositionTable;
use dotzero_core::stop::Stopped;
use dotzero_network::Model;
use rand::RngExt;

use super::metrics::{self, Metrics};
use super::run_folder::METRICS;
use super::validation::ValidationSet;
use super::{Event, Report, RunFolder, Settings};
use crate::base::files;
use crate::base::stop::Stop;
use crate::base::threads::JobOptions;
use crate::dataset::{ReplayBuffer, RowWriter};
use crate::network::{Backend, Learner};

/// Parts of a generation that draw from the run's seed. Lower numbers are the shards'.
const FITTING: u64 = 1 << 32;
const MEASURING: u64 = FITTING + 1;

pub struct Trainer<'a> {
    pub folder: RunFolder,
    pub settings: Settings,
    pub backend: Backend,
    /// Other processes play the shards, and this one waits for their files.
    pub external: bool,
    threads: usize,
    report: Report<'a>,
    learner: Learner,
    /// The newest model: the learner's average.
    model: Arc<Model>,
    /// A row for each finished generation.
    history: Vec<Metrics>,
    window: ReplayBuffer,
    /// Exact values are the same whoever found them, so all shards of all generations share one table.
    table: Arc<TranspositionTable>,
    /// The seconds spent before this process began, and when that was.
    clock: (f64, Instant),
}

impl Trainer<'_> {
    /// Trains until the run's limits are reached. Fails with [`Stopped`] if `interrupt` comes first.
    pub fn train(&mut self, interrupt: &Stop) -> Result<()> {
        let limits = self.folder.state.limits;
        self.folder.save_state()?;
        let left = limits
            .seconds
            .and_then(|total| Duration::try_from_secs_f64((total - self.seconds()).max(0.0)).ok());
        let stop = interrupt.within(left);
        let has_more = |trainer: &Trainer| limits.generations.is_none_or(|last| trainer.generation() < last);
        if !has_more(self) || stop.is_due() {
            return Ok(interrupt.check()?);
        }
        let mut run = || {
            let validation = self.prepare(&stop)?;
            while has_more(self) {
                self.next_generation(&validation, &stop)?;
            }
            anyhow::Ok(())
        };
        match run() {
            Err(error) if !error.is::<Stopped>() => return Err(error),
            _ => self.folder.state.seconds = self.seconds(),
        }
        self.folder.save_state()?;
        Ok(interrupt.check()?)
    }

    fn next_generation(&mut self, validation: &ValidationSet, stop: &Stop) -> Result<()> {
        let before = self.history.last().cloned().unwrap_or_default();
        let mut metrics = Metrics { generation: before.generation + 1, ..Metrics::default() };
        let began = Instant::now();

        let (rows, work) = self.self_play(validation, &mut metrics, stop)?;
        metrics.games = before.games + self.settings.selfplay.games as u64;
        metrics.rows = before.rows + rows;
        metrics.sims = before.sims + work.sims;
        metrics.evaluations = before.evaluations + work.evaluations;
        metrics.selfplay_seconds = began.elapsed().as_secs_f64();

        let model = self.fit(&mut metrics, stop)?;
        metrics.fit_seconds = began.elapsed().as_secs_f64() - metrics.selfplay_seconds;

        self.measure(validation, &model, &mut metrics, stop)?;
        metrics.evaluate_seconds =
            began.elapsed().as_secs_f64() - metrics.selfplay_seconds - metrics.fit_seconds;
        self.save(model, metrics)
    }

    fn fit(&mut self, metrics: &mut Metrics, stop: &Stop) -> Result<Arc<Model>> {
        let settings = self.settings.fit;
        // A young run's first rows come from a network that knew nothing, so the older half is left out.
        let all_rows = self.history.iter().map(|row| row.new_rows).sum::<usize>() + metrics.new_rows;
        let rows = (all_rows / 2).max(metrics.new_rows).min(settings.window).min(self.window.len());
        let steps = (metrics.new_rows as f64 * settings.reuse / settings.batch as f64).ceil() as usize;
        self.begin_phase(metrics.generation, "fitting", steps * settings.batch, "rows");
        let (mut rng, report) =
            (Rng::for_part(self.settings.seed, &[metrics.generation.into(), FITTING]), self.report);
        let batches = (0..steps).map(|_| {
            report(Event::Steps(settings.batch));
            (0..settings.batch).map(|_| rng.random_range(0..rows)).collect()
        });
        let losses = self.learner.fit(&self.window, batches, &settings, self.threads, stop)?;
        stop.check()?;
        (metrics.policy_loss, metrics.margin_loss, metrics.window_rows) =
            (Some(losses.policy), Some(losses.margin), rows);

        let training = &mut self.learner.training;
        training.stage = training.stage.saturating_add(1);
        training.method = if self.settings.pure { "pure" } else { "backward" }.into();
        training.boards = self.settings.boards.iter().map(ToString::to_string).collect();
        training.seed = self.settings.seed;
        Ok(Arc::new(self.learner.model()?))
    }

    fn measure(
        &self,
        validation: &ValidationSet,
        model: &Arc<Model>,
        metrics: &mut Metrics,
        stop: &Stop,
    ) -> Result<()> {
        self.begin_phase(metrics.generation, "measuring", 0, "");
        let earlier = metrics::earlier(metrics.generation);
        metrics.earlier_generation = earlier;
        let elo =
            self.history.iter().find(|row| row.generation == earlier).and_then(|row| row.elo).unwrap_or(0.0);
        let opponent = self.folder.read_model(earlier)?;
        let opponent =
            opponent.inspect_err(|error| self.remark(format!("No Elo for this generation: {error:#}"))).ok();
        let seed = Rng::for_part(self.settings.seed, &[metrics.generation.into(), MEASURING]).seed();
        let job = JobOptions { seed, threads: self.threads, stop };
        validation.measure(
            &self.settings,
            (model, self.backend),
            opponent.map(|model| (model, elo)),
            metrics,
            job,
        )
    }

    /// The checkpoint comes last. Until it is there, the generation has not happened.
    fn save(&mut self, model: Arc<Model>, metrics: Metrics) -> Result<()> {
        let generation = metrics.generation;
        files::write(&self.folder.model(generation), model.to_bytes()?)?;
        self.history.push(Metrics { seconds: self.seconds(), ..metrics });
        let saved = RowWriter::save(&self.folder.file(METRICS), &self.history).and_then(|()| {
            files::write(&self.folder.checkpoint(generation), self.learner.checkpoint()?.to_bytes()?)
        });
        saved.inspect_err(|_| _ = self.history.pop())?;
        self.model = model;
        for old in
            self.folder.checkpoints().unwrap_or_default().into_iter().filter(|&old| old + 1 < generation)
        {
            _ = fs::remove_file(self.folder.checkpoint(old));
        }
        self.prune();
        self.history.last().into_iter().for_each(|row| (self.report)(Event::Generation(row)));
        metrics::warning(&self.history).into_iter().for_each(|warning| self.remark(warning));
        Ok(())
    }

    /// The last finished generation.
    pub fn generation(&self) -> u32 {
        self.history.len() as u32
    }

    /// The run's time so far, over all the processes that have worked on it.
    pub fn seconds(&self) -> f64 {
        self.clock.0 + self.clock.1.elapsed().as_secs_f64()
    }

    fn begin_phase(&self, generation: u32, name: &'static str, steps: usize, unit: &'static str) {
        (self.report)(Event::Phase { generation, name, steps, unit });
    }

    fn remark(&self, remark: String) {
        (self.report)(Event::Remark(remark));
    }
}
