//! Beginning a run, and going on with one.

use std::fs;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::Trainer;
use crate::base::files;
use crate::base::stop::Stop;
use crate::base::threads::Job;
use crate::dataset::{RowWriter, Window, read_rows};
use crate::network::{Backend, Learner, Model, OtherVersion};
use crate::solver::Table;
use crate::stats::Rng;
use crate::training::measure::{Exam, draw_positions};
use crate::training::run_folder::{METRICS, read_log};
use crate::training::{Event, Metrics, Overrides, Report, RunFolder, Settings};

const CHANGES: &str = "changes.jsonl";
const POSITIONS: &str = "validation.jsonl.zst";

impl<'a> Trainer<'a> {
    /// Goes on from the folder's newest checkpoint. A new run starts from `from`, or from nothing.
    pub fn open(
        folder: RunFolder,
        overrides: &Overrides,
        from: Option<Model>,
        (backend, threads, table): (Backend, usize, Arc<Table>),
        report: Report<'a>,
    ) -> Result<Trainer<'a>> {
        let began = Instant::now();
        let stored = RunFolder::stored_settings(folder.path())?;
        let mut settings = overrides.resolve(stored.as_ref(), from.as_ref().map(|model| model.shape))?;
        let choose = if overrides.has("precision") { Backend::with_precision } else { Backend::inheriting };
        let backend = choose(backend, settings.precision);
        settings.precision = backend.precision();

        let mut history: Vec<Metrics> = RunFolder::stored_metrics(folder.path())?;
        let (generation, learner) = match newest_checkpoint(&folder, &history, backend, report)? {
            Some(found) => found,
            None if history.len() > 1 => bail!(
                "{0} has no checkpoint that can be used; carry on from its newest model with `dotzero train --from {0}`",
                folder.path().display()
            ),
            None => (0, Learner::new(&first_model(&folder, &settings, from)?, backend)?),
        };
        let shape_fits = learner.shape == settings.network;
        anyhow::ensure!(
            shape_fits,
            "[network] in the run's config.toml is not the shape of its weights; undo the edit"
        );
        history.truncate(generation as usize);
        let seconds = history.last().map_or(0.0, |row| row.seconds).max(folder.state.seconds);
        let model = Arc::new(learner.model()?);
        let (window, clock) = (Window::default(), (seconds, began));
        let trainer = Trainer {
            folder,
            settings,
            backend,
            threads,
            external: false,
            report,
            learner,
            model,
            history,
            window,
            table,
            clock,
        };
        trainer.record_start(stored.as_ref())?;
        Ok(trainer)
    }

    /// Writes the settings, and takes away what an unfinished generation left behind but its shards.
    fn record_start(&self, stored: Option<&Settings>) -> Result<()> {
        let (folder, generation) = (&self.folder, self.generation());
        let mut log: Vec<Value> = read_log(&folder.file(CHANGES))?;
        let known = log.len();
        for change in stored.into_iter().flat_map(|stored| stored.changes_to(&self.settings)) {
            self.remark(format!("{} changes from {} to {}.", change.key, change.from, change.to));
            log.push(json!({"generation": generation + 1, "setting": change.key, "from": change.from, "to": change.to}));
        }
        if log.len() > known {
            RowWriter::save(&folder.file(CHANGES), &log)?;
        }
        if stored != Some(&self.settings) {
            files::write(&folder.file("config.toml"), self.settings.to_toml(true))?;
        }
        RowWriter::save(&folder.file(METRICS), &self.history)?;
        files::write(&folder.model(generation), self.model.to_bytes()?)?;
        _ = fs::remove_file(folder.model(generation + 1));
        files::write(&folder.checkpoint(generation), self.learner.checkpoint()?)
    }

    /// Gets the run's test positions and its window, which can take a while.
    pub(super) fn prepare(&mut self, stop: &Stop) -> Result<Exam> {
        let path = self.folder.file(POSITIONS);
        let is_there = fs::metadata(&path).is_ok_and(|file| file.len() > 0);
        let rows = match is_there.then(|| read_rows(&path)?.collect::<Result<Vec<_>>>()) {
            Some(Ok(rows)) => rows,
            damaged => {
                if let Some(Err(error)) = damaged {
                    self.folder.set_aside(&path)?;
                    self.remark(format!("The test positions are damaged, and are drawn again: {error:#}"));
                }
                self.begin_phase(0, "solving test positions", self.settings.evaluate.positions, "positions");
                let (job, report) =
                    (Job { seed: self.settings.seed, threads: self.threads, stop }, self.report);
                let rows = draw_positions(&self.settings, &self.table, job, || report(Event::Steps(1)))?;
                RowWriter::save(&path, &rows)?;
                rows
            }
        };
        let exam = Exam::new(rows);
        self.reload_window(&exam, stop)?;
        Ok(exam)
    }
}

fn first_model(folder: &RunFolder, settings: &Settings, from: Option<Model>) -> Result<Model> {
    match from {
        _ if folder.model(0).exists() => Model::load(&folder.model(0)),
        Some(model) => Ok(model),
        None => Ok(Model::untrained(settings.network, &mut Rng::seeded(settings.seed))),
    }
}

fn newest_checkpoint(
    folder: &RunFolder,
    history: &[Metrics],
    backend: Backend,
    report: Report,
) -> Result<Option<(u32, Learner)>> {
    let in_order = history.iter().zip(1..).all(|(row, generation)| row.generation == generation);
    let checkpoints = folder.checkpoints();
    anyhow::ensure!(
        in_order && checkpoints.first().is_none_or(|&oldest| oldest as usize <= history.len()),
        "{} has lost rows; restore it, or start a new run with --from",
        folder.file(METRICS).display()
    );
    for generation in checkpoints.into_iter().rev().filter(|&generation| generation as usize <= history.len())
    {
        let path = folder.checkpoint(generation);
        match Learner::from_checkpoint(&path, backend) {
            Ok(learner) => return Ok(Some((generation, learner))),
            Err(error) if error.is::<OtherVersion>() => return Err(error),
            Err(error) => {
                folder.set_aside(&path)?;
                report(Event::Remark(format!(
                    "A damaged checkpoint is set aside; falling back to the one before: {error:#}"
                )));
            }
        }
    }
    Ok(None)
}
