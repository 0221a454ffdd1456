//! Beginning a run, and going on with one.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use dotzero_core::rng::Rng;
use dotzero_core::solver::TranspositionTable;
use dotzero_network::{Checkpoint, Model};
use serde_json::{Value, json};

use super::Trainer;
use super::repair::salvage;
use crate::base::files;
use crate::base::stop::Stop;
use crate::base::threads::JobOptions;
use crate::dataset::{ReplayBuffer, RowWriter, read_rows};
use crate::network::{Backend, Learner, load_checkpoint, load_model};
use crate::training::overrides::defaults_for;
use crate::training::run_folder::{CONFIG, METRICS, damage, is_remnant};
use crate::training::validation::{ValidationSet, draw_positions};
use crate::training::{Event, Metrics, Overrides, Report, RunFolder, Settings, idle_in_training};

const CHANGES: &str = "changes.jsonl";
const POSITIONS: &str = "validation.jsonl.zst";

impl<'a> Trainer<'a> {
    /// Goes on from the folder's newest checkpoint. A new run starts from `from`, or from nothing.
    pub fn open(
        folder: RunFolder,
        overrides: &Overrides,
        from: Option<Model>,
        (backend, threads, table): (Backend, usize, Arc<TranspositionTable>),
        report: Report<'a>,
        stop: &Stop,
    ) -> Result<Trainer<'a>> {
        let began = Instant::now();
        let stored = RunFolder::stored_settings(folder.path())?;
        let mut settings = overrides.resolve(stored.as_ref(), from.as_ref())?;
        let choose = if overrides.has("precision") { Backend::with_precision } else { Backend::inheriting };
        let backend = choose(backend, settings.precision);
        settings.precision = backend.precision();

        let metrics: Vec<Metrics> = salvage(&folder, METRICS, report)?;
        let metrics: BTreeMap<u32, Metrics> = metrics.into_iter().map(|row| (row.generation, row)).collect();
        let (generation, learner) = match newest_checkpoint(&folder, report)? {
            Some((generation, checkpoint)) => (generation, Learner::from_checkpoint(checkpoint, backend)?),
            None if metrics.len() > 1 || files::exists(&folder.model(2))? => bail!(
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
        let seconds =
            metrics.range(..=generation).map(|(_, row)| row.seconds).fold(folder.state.seconds, f64::max);
        let model = Arc::new(learner.model()?);
        let (window, clock) = (ReplayBuffer::default(), (seconds, began));
        let mut trainer = Trainer {
            folder,
            settings,
            backend,
            threads,
            external: false,
            report,
            learner,
            model,
            history: Vec::new(),
            window,
            table,
            clock,
        };
        trainer.restore_history(metrics, generation, stop)?;
        trainer.record_settings(stored)?;
        trainer.record_start()?;
        for remark in idle_in_training(overrides, &trainer.settings, generation, trainer.model.training.stage)
        {
            trainer.remark(remark);
        }
        Ok(trainer)
    }

    /// Writes the settings, and logs how they differ from those last used, by a flag or by an edit of the file.
    fn record_settings(&mut self, stored: Option<Settings>) -> Result<()> {
        let config = self.folder.file(CONFIG);
        let last = self.folder.state.last_settings();
        let is_damaged = last.as_ref().map_or(Ok(false), |last| is_remnant(&config, last))?;
        if is_damaged {
            self.folder.set_aside(&config)?;
            self.remark(format!(
                "{} was missing or cut short, and is written again from the settings last used.",
                config.display()
            ));
        }
        if self.folder.had_lost_state {
            self.remark("run.json was missing or damaged, and is made anew. It held the run's limits: give --time or --generations again.".into());
        }

        let mut log: Vec<Value> = salvage(&self.folder, CHANGES, self.report)?;
        if let Some(before) = last.as_ref().or(stored.as_ref()).filter(|&before| *before != self.settings) {
            for change in before.changes_to(&self.settings) {
                self.remark(format!("{} changes from {} to {}.", change.key, change.from, change.to));
                log.push(json!({"generation": self.generation() + 1, "setting": change.key, "from": change.from, "to": change.to}));
            }
            self.follow_change(before)?;
            RowWriter::save(&self.folder.file(CHANGES), &log)?;
        }
        if is_damaged || stored.as_ref() != Some(&self.settings) {
            files::write(&config, self.settings.to_toml(true))?;
        }
        self.folder.state.settings = serde_json::to_value(&self.settings)?;
        self.folder.save_state()
    }

    /// Sees to what went by the settings `before`.
    fn follow_change(&self, before: &Settings) -> Result<()> {
        let now = &self.settings;
        let positions = self.folder.file(POSITIONS);
        if (before.boards != now.boards || before.evaluate.positions != now.evaluate.positions)
            && files::exists(&positions)?
        {
            fs::remove_file(&positions).with_context(|| format!("cannot remove {}", positions.display()))?;
            self.remark("The test positions are drawn again, so the accuracy from here on is not comparable with that before.".into());
        }
        let [old, new] = [before, now].map(|settings| defaults_for(settings).selfplay.games);
        if old != new && before.selfplay.games == now.selfplay.games && now.selfplay.games != new {
            self.remark(format!(
                "selfplay.games stays at {}, where a new run like this would have {new}.",
                now.selfplay.games
            ));
        }
        Ok(())
    }

    /// Takes away what an unfinished generation left behind but its shards.
    fn record_start(&self) -> Result<()> {
        let (folder, generation) = (&self.folder, self.generation());
        RowWriter::save(&folder.file(METRICS), &self.history)?;
        files::write(&folder.model(generation), self.model.to_bytes()?)?;
        _ = fs::remove_file(folder.model(generation + 1));
        files::write(&folder.checkpoint(generation), self.learner.checkpoint()?.to_bytes()?)
    }

    /// Gets the run's test positions and its window, which can take a while.
    pub(super) fn prepare(&mut self, stop: &Stop) -> Result<ValidationSet> {
        let validation = self.validation(stop)?;
        self.reload_window(&validation, stop)?;
        Ok(validation)
    }

    pub(super) fn validation(&self, stop: &Stop) -> Result<ValidationSet> {
        let path = self.folder.file(POSITIONS);
        if files::exists(&path)? {
            match read_rows(&path).and_then(Iterator::collect::<Result<Vec<_>>>) {
                // The first release kept them when the boards changed.
                Ok(rows) if rows.iter().any(|row| !self.settings.boards.contains(&row.game.board())) => {
                    self.remark("The test positions are of other boards, and are drawn again.".into());
                }
                Ok(_) if fs::metadata(&path)?.len() == 0 => {}
                Ok(rows) => return Ok(ValidationSet::new(rows)),
                Err(error) => {
                    self.remark(format!(
                        "The test positions are damaged, and are drawn again: {:#}",
                        damage(error)?
                    ));
                    self.folder.set_aside(&path)?;
                }
            }
        }
        self.begin_phase(0, "solving test positions", self.settings.evaluate.positions, "positions");
        let (job, report) =
            (JobOptions { seed: self.settings.seed, threads: self.threads, stop }, self.report);
        let rows = draw_positions(&self.settings, &self.table, job, || report(Event::Steps(1)))?;
        RowWriter::save(&path, &rows)?;
        Ok(ValidationSet::new(rows))
    }
}

fn first_model(folder: &RunFolder, settings: &Settings, from: Option<Model>) -> Result<Model> {
    match from {
        _ if files::exists(&folder.model(0))? => load_model(&folder.model(0)),
        Some(model) => Ok(model),
        None => Ok(Model::untrained(settings.network, &mut Rng::seeded(settings.seed))),
    }
}

fn newest_checkpoint(folder: &RunFolder, report: Report) -> Result<Option<(u32, Checkpoint)>> {
    for generation in folder.checkpoints()?.into_iter().rev() {
        let path = folder.checkpoint(generation);
        match load_checkpoint(&path) {
            Ok(checkpoint) => return Ok(Some((generation, checkpoint))),
            Err(error) => {
                let error = damage(error)?;
                folder.set_aside(&path)?;
                report(Event::Remark(format!(
                    "A damaged checkpoint is set aside; falling back to the one before: {error:#}"
                )));
            }
        }
    }
    Ok(None)
}
