//! Begins a run, or resumes one from its newest checkpoint.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use dotzero_core::rng::Rng;
use dotzero_engine::host::{Progress, Stop};
use dotzero_engine::rows::Row;
use dotzero_network::{Architectures, Checkpoint, Model, Precision};

use super::{RunClock, Trainer, TrainingResources};
use crate::base::files;
use crate::dataset::{ReplayBuffer, RowWriter, read_rows};
use crate::network::load_model;
use crate::training::run_folder::{METRICS, TENSORBOARD, VALIDATION, as_damage};
use crate::training::settings::no_effect_in_training;
use crate::training::tensorboard::EventFile;
use crate::training::validation::{ValidationSet, draw_positions, solvable_board};
use crate::training::{Metrics, Overrides, RunFolder, Settings};

impl<'a> Trainer<'a> {
    /// Goes on from the folder's newest checkpoint. A new run starts from `from`, or from nothing.
    pub fn open(
        folder: RunFolder,
        overrides: &Overrides,
        from: Option<Model>,
        mut resources: TrainingResources,
        progress: &'a dyn Progress,
        stop: &Stop,
    ) -> Result<Trainer<'a>> {
        let resumed = Instant::now();
        let resumed_on_processor = ProcessTime::try_now()?;
        let stored = RunFolder::stored_settings(folder.path())?;
        let mut settings = overrides.resolve(stored.as_ref(), from.as_ref())?;

        if !settings.network.is_graph() {
            settings.precision = Precision::F32;
        }
        resources.backend = resources.backend.with_precision(settings.precision);
        if ![Precision::Auto, resources.backend.precision()].contains(&settings.precision) {
            let backend = resources.backend;
            progress.remark(format!("This device lacks the run's precision, so it goes on with {backend}."));
        }
        settings.precision = resources.backend.precision();

        let logged: Vec<Metrics> = folder.salvage_log(METRICS, progress)?;
        let logged: BTreeMap<u32, Metrics> = logged.into_iter().map(|row| (row.generation, row)).collect();

        let (generation, checkpoint) = match folder.newest_checkpoint(progress)? {
            Some(newest) => newest,
            None => {
                ensure_little_is_lost(&folder, logged.len())?;
                (
                    0,
                    Checkpoint::starting_from(first_model(
                        &folder,
                        &settings,
                        from,
                        &resources.architectures,
                    )?),
                )
            }
        };
        ensure!(
            checkpoint.shape() == settings.network,
            "[network] in the run's config.toml is not the shape of its weights; undo the edit"
        );
        let learner = resources.architectures.learner(checkpoint, resources.backend)?;

        let finished = logged.range(..=generation).map(|(_, row)| row);
        let seconds_before = finished.clone().map(|row| row.seconds).fold(folder.state.seconds, f64::max);
        let processor_seconds_before = finished.map(Metrics::processor_time).fold(0.0, f64::max);

        let mut trainer = Trainer {
            event_file: EventFile::in_folder(&folder.file(TENSORBOARD)),
            folder,
            settings,
            resources,
            external: None,
            on_generation: &|_| (),
            progress,
            model: Arc::new(learner.model()?),
            learner,
            history: Vec::new(),
            replay_buffer: ReplayBuffer::default(),
            clock: RunClock { seconds_before, resumed, processor_seconds_before, resumed_on_processor },
        };

        trainer.restore_history(logged, generation, stop)?;
        trainer.record_settings(stored)?;
        trainer.roll_back_to_checkpoint()?;

        let stage = trainer.model.training.stage;
        for remark in no_effect_in_training(overrides, &trainer.settings, generation, stage) {
            progress.remark(remark);
        }
        Ok(trainer)
    }

    /// Writes the files of the last finished generation, and takes away what an unfinished one left but its shards.
    fn roll_back_to_checkpoint(&self) -> Result<()> {
        let generation = self.generation();

        RowWriter::save(&self.folder.file(METRICS), &self.history)?;
        self.event_file.begin(&self.history)?;
        files::write(&self.folder.model(generation), self.model.to_bytes()?)?;
        _ = fs::remove_file(self.folder.model(generation + 1));
        self.save_checkpoint(generation)
    }

    /// The run's test positions. Drawing and solving them can take a while, so they are kept in a file.
    pub(super) fn validation_set(&self, stop: &Stop) -> Result<ValidationSet> {
        if let Some(rows) = self.stored_test_positions()? {
            return Ok(ValidationSet::new(rows));
        }

        self.progress.begin("solving test positions", self.settings.evaluate.positions, "positions");
        let progress = self.progress;
        let rows =
            draw_positions(&self.settings, &self.resources.table, self.resources.threads, stop, || {
                progress.advance(1)
            })?;

        RowWriter::save(&self.folder.file(VALIDATION), &rows)?;
        Ok(ValidationSet::new(rows))
    }

    /// `None` if they must be drawn.
    fn stored_test_positions(&self) -> Result<Option<Vec<Row>>> {
        let path = self.folder.file(VALIDATION);
        if !files::exists(&path)? {
            return Ok(None);
        }

        let rows: Vec<Row> = match read_rows(&path).and_then(Iterator::collect) {
            Ok(rows) => rows,
            Err(error) => {
                let damage = as_damage(error)?;
                self.progress
                    .remark(format!("The test positions are damaged, and are drawn again: {damage:#}"));
                self.folder.set_aside(&path)?;
                return Ok(None);
            }
        };

        // The first release kept them when the boards changed.
        if rows.iter().any(|row| {
            self.settings.boards.iter().all(|&board| solvable_board(board).size() != row.game.board())
        }) {
            self.progress.remark("The test positions are of other boards, and are drawn again.");
            return Ok(None);
        }

        // Even a set without rows has the bytes of its compression.
        let is_whole = fs::metadata(&path)?.len() > 0;
        Ok(is_whole.then_some(rows))
    }
}

/// A run without a checkpoint starts again, which must not replace more than its first generation.
fn ensure_little_is_lost(folder: &RunFolder, logged_generations: usize) -> Result<()> {
    ensure!(
        logged_generations <= 1 && !files::exists(&folder.model(2))?,
        "{0} has no checkpoint that can be used; carry on from its newest model with `dotzero train --from {0}`",
        folder.path().display()
    );
    Ok(())
}

fn first_model(
    folder: &RunFolder,
    settings: &Settings,
    from: Option<Model>,
    architectures: &Architectures,
) -> Result<Model> {
    if files::exists(&folder.model(0))? {
        return load_model(&folder.model(0));
    }
    from.map_or_else(|| architectures.untrained(settings.network, &mut Rng::seeded(settings.seed)), Ok)
}
