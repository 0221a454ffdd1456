//! Fits a network to files of rows, outside any run.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dotzero_core::message::Message;
use dotzero_core::rng::Rng;
use dotzero_engine::host::{JobOptions, Journal, Progress, Stop};
use dotzero_network::{Architectures, Backend, Checkpoint, FitSettings, Learner, MeanLosses, Model};
use rand::seq::SliceRandom;
use serde::Serialize;

use super::fitted_rows::FittedRows;
use super::{FitData, Settings};
use crate::base::files::{self, NewFile};
use crate::base::journal::JournalFile;
use crate::network::load_checkpoint;

const DEFAULT_EPOCHS: usize = 4;
/// The name of the journal's attachment.
const CHECKPOINT: &str = "fit";

pub struct FitOptions {
    /// The model to start from. Without one, the weights are random.
    pub from: Option<Model>,
    pub settings: Settings,
    pub architectures: Architectures,
    pub backend: Backend,
    /// Fitting ends at whichever limit comes first. With neither, it takes four epochs.
    pub epochs: Option<usize>,
    pub time: Option<Duration>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FitSummary {
    pub rows: usize,
    pub held_out_rows: usize,
    pub skipped: usize,
    /// Counting repeats.
    pub rows_fitted: usize,
    pub seconds: f64,
    /// On the held-out rows, if there are any.
    pub policy_loss: Option<f64>,
    pub margin_loss: Option<f64>,
    /// In its place, for a network without a margin head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value_loss: Option<f64>,
}

/// Fits a model, from where `journal` left off, and writes it to `out`. A job that is stopped after its first
/// step writes the model so far.
pub fn fit_to_file<'a>(
    data: &'a FitData,
    options: FitOptions,
    out: NewFile,
    mut journal: Option<&mut JournalFile>,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<Fitted<'a>> {
    let mut rng = Rng::seeded(job.seed);
    let first = options
        .from
        .map_or_else(|| options.architectures.untrained(options.settings.network, &mut rng), Ok)?;

    let saved = match &mut journal {
        Some(journal) => SavedFit::read(journal, progress)?,
        None => None,
    };
    let time_before = saved.as_ref().map_or(Duration::ZERO, |saved| saved.time);
    let rows_before = first.training.rows_fitted;
    let checkpoint = saved.map_or_else(|| Checkpoint::starting_from(first), |saved| saved.checkpoint);
    let learner = options.architectures.learner(checkpoint, options.backend)?;

    let limit = job.stop.within(options.time.map(|time| time.saturating_sub(time_before)));
    let mut fitter = Fitter {
        data,
        examples: FittedRows::new(&data.rows, &options.settings),
        settings: options.settings.fit,
        threads: job.threads,
        learner,
        rows_before,
        time_before,
        began: Instant::now(),
        until_save: limit.within(between_saves(time_before)),
        limit,
        journal,
    };

    let epochs = options.epochs.unwrap_or(if options.time.is_some() { usize::MAX } else { DEFAULT_EPOCHS });
    for epoch in 0..epochs {
        if fitter.limit.is_due() {
            break;
        }
        fitter.finish_epoch(epoch, rng.seed(), progress)?;
    }

    let rows_fitted = fitter.rows_fitted();
    let seconds = fitter.time_spent().as_secs_f64();
    if rows_fitted == 0 {
        job.stop.check()?;
    }
    ensure!(rows_fitted > 0, Message::about("time").then(" was over before the first step; give it longer"));

    let mut fitted = Fitted {
        data,
        learner: fitter.learner,
        has_margins: options.settings.network.is_graph(),
        rows_fitted,
        seconds,
    };
    fitted.write(out, &options.settings, job.seed)?;
    Ok(fitted)
}

/// A model that is in its file. Measuring it is a step of its own, since a stopped job does not get that far.
pub struct Fitted<'a> {
    data: &'a FitData,
    learner: Box<dyn Learner>,
    has_margins: bool,
    rows_fitted: usize,
    seconds: f64,
}

impl Fitted<'_> {
    fn write(&mut self, out: NewFile, settings: &Settings, seed: u64) -> Result<()> {
        let record = self.learner.training_mut();
        record.method = "fit".into();
        record.seed = seed;
        record.window_rows = self.data.rows.len().max(settings.fit.warm_up);
        record.settings = Some(settings.record());
        if let Some(board) = self.data.board.map(|board| board.to_string())
            && !record.boards.contains(&board)
        {
            record.boards.push(board);
        }

        out.finish(&self.learner.model()?.to_bytes()?)
    }

    /// Measures the loss on the held-out games.
    pub fn measure(&self, progress: &dyn Progress, stop: &Stop) -> Result<FitSummary> {
        progress.begin("measuring", 0, "");
        let losses = self.learner.losses(&self.data.held_out, stop)?;
        let held_out_rows = self.data.held_out.len();

        Ok(FitSummary {
            rows: self.data.rows.len(),
            held_out_rows,
            skipped: self.data.skipped,
            rows_fitted: self.rows_fitted,
            seconds: self.seconds,
            policy_loss: (held_out_rows > 0).then_some(losses.policy),
            margin_loss: (held_out_rows > 0 && self.has_margins).then_some(losses.margin),
            value_loss: (held_out_rows > 0 && !self.has_margins).then_some(losses.margin),
        })
    }
}

/// Goes through the epochs, and now and then saves its state to the journal.
struct Fitter<'a> {
    data: &'a FitData,
    examples: FittedRows<'a>,
    settings: FitSettings,
    threads: usize,
    learner: Box<dyn Learner>,
    /// The rows that the first model had already been fitted to.
    rows_before: u64,
    /// What earlier processes spent on this job.
    time_before: Duration,
    began: Instant,
    /// Due when the job is stopped, or out of time.
    limit: Stop,
    /// Due then too, and also when it is time to save.
    until_save: Stop,
    journal: Option<&'a mut JournalFile>,
}

impl Fitter<'_> {
    /// Fits what is left of an epoch, counted from 0, whose rows come in the order that `seed` gives them.
    fn finish_epoch(&mut self, epoch: usize, seed: u64, progress: &dyn Progress) -> Result<()> {
        let rows = self.data.rows.len();
        let end = (epoch + 1) * rows;
        progress.begin(&format!("epoch {}", epoch + 1), end.saturating_sub(self.rows_fitted()), "rows");

        while self.rows_fitted() < end && !self.limit.is_due() {
            let mut order: Vec<usize> = (0..rows).collect();
            let mut rng = Rng::seeded(seed);
            order.shuffle(&mut rng);
            for row in &mut order {
                *row = self.examples.draw(*row, &mut rng);
            }

            let done = self.rows_fitted() - epoch * rows;
            let mut batches = order[done..].chunks(self.settings.batch).map(|batch| {
                progress.advance(batch.len());
                batch.to_vec()
            });
            let MeanLosses { policy, margin } = self.learner.fit(
                &self.examples,
                &mut batches,
                &self.settings,
                self.threads,
                &self.until_save,
            )?;
            progress.note(&format!("(lately: losses {policy:.3} and {margin:.3})"));

            if self.until_save.is_due() {
                self.save()?;
                self.until_save = self.limit.within(between_saves(self.time_spent()));
            }
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let time = self.time_spent();
        if self.rows_fitted() > 0
            && let Some(journal) = &mut self.journal
        {
            <dyn Journal>::append(*journal, &time)?;
            files::write(&journal.attachments().path(CHECKPOINT), self.learner.checkpoint()?.to_bytes()?)?;
        }
        Ok(())
    }

    /// In this job, over all its processes.
    fn rows_fitted(&self) -> usize {
        (self.learner.training().rows_fitted - self.rows_before) as usize
    }

    fn time_spent(&self) -> Duration {
        self.time_before + self.began.elapsed()
    }
}

/// Soon at first, and then so that a kill costs a tenth of the work, or a minute at most.
fn between_saves(spent: Duration) -> Duration {
    let early = spent.clamp(Duration::from_millis(100), Duration::from_secs(1));
    (spent / 10).clamp(early, Duration::from_secs(60))
}

/// Where an earlier process got to with the same job.
struct SavedFit {
    checkpoint: Checkpoint,
    time: Duration,
}

impl SavedFit {
    fn read(journal: &mut JournalFile, progress: &dyn Progress) -> Result<Option<SavedFit>> {
        let path = journal.attachments().path(CHECKPOINT);
        files::remove_abandoned_drafts(&path);

        let mut last_time = None;
        <dyn Journal>::replay(journal, |time: Duration| {
            last_time = Some(time);
            Ok(())
        })?;

        let Some(time) = last_time else { return Ok(None) };
        if !files::exists(&path)? {
            return Ok(None);
        }

        match load_checkpoint(&path) {
            Ok(checkpoint) => {
                progress.remark(format!("Carrying on after {:.0} s.", time.as_secs_f64()));
                Ok(Some(SavedFit { checkpoint, time }))
            }
            Err(error) if files::is_systems_fault(&error) => Err(error),
            Err(error) => {
                progress.remark(format!("The saved work is damaged, so fitting starts again: {error:#}"));
                Ok(None)
            }
        }
    }
}
