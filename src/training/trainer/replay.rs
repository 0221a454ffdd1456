//! From shards to the replay window. Rows always come from their file, so a resumed run sees the same ones.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_core::search::SearchCost;
use dotzero_network::Model;

use super::Trainer;
use crate::base::files;
use crate::base::stop::Stop;
use crate::base::threads::parallel_map;
use crate::training::run_folder::damage;
use crate::training::shard::write_shard;
use crate::training::shard_file::Shard;
use crate::training::validation::ValidationSet;
use crate::training::{Event, Metrics, Report, RunFolder, Settings, ShardJob, ShardPlayers};

/// How often to look for the shards that other processes play.
const POLL: Duration = Duration::from_millis(20);

impl Trainer<'_> {
    /// Adds a new generation's rows to the window. Returns how many its shards hold, and what they cost.
    pub(super) fn self_play(
        &mut self,
        validation: &ValidationSet,
        metrics: &mut Metrics,
        stop: &Stop,
    ) -> Result<(u64, SearchCost)> {
        self.begin_phase(metrics.generation, "self-play", self.settings.selfplay.games, "games");
        metrics.shards = self.settings.shards();
        let (mut rows, mut work) = (0, SearchCost::default());
        let shards = match self.external {
            true => self.await_shards(metrics, validation, stop)?,
            false => self.shards(metrics, Some(self.model.clone()), validation, stop)?,
        };
        for shard in shards {
            metrics.new_rows += shard.packed.len();
            rows += shard.rows;
            work += shard.work;
            self.window.push(shard.packed);
        }
        self.window.keep_newest(self.settings.fit.window);
        Ok((rows, work))
    }

    /// Fills the window of a resumed run.
    pub(super) fn reload_window(&mut self, validation: &ValidationSet, stop: &Stop) -> Result<()> {
        let needed = self.history[self.generations_before_window(self.history.len())..].to_vec();
        self.begin_phase(self.generation(), "reading shards", needed.len(), "generations");
        for metrics in needed {
            let model = self.folder.read_model(metrics.generation - 1)?.ok().map(Arc::new);
            self.shards(&metrics, model, validation, stop)?
                .into_iter()
                .for_each(|shard| self.window.push(shard.packed));
            (self.report)(Event::Steps(1));
        }
        Ok(())
    }

    pub(super) fn shard_store<'a>(&'a self, validation: &'a ValidationSet) -> ShardStore<'a> {
        ShardStore { folder: &self.folder, settings: &self.settings, validation, report: self.report }
    }

    /// How many of the first generations have no row in the window after generation `last`.
    fn generations_before_window(&self, last: usize) -> usize {
        let mut newer_rows = 0;
        let is_needed = |row: &&Metrics| {
            newer_rows += row.new_rows;
            newer_rows - row.new_rows < self.settings.fit.window
        };
        last - self.history[..last].iter().rev().take_while(is_needed).count()
    }

    /// Reads a generation's shards, and first has `model` play those that are missing or damaged.
    fn shards(
        &self,
        metrics: &Metrics,
        model: Option<Arc<Model>>,
        validation: &ValidationSet,
        stop: &Stop,
    ) -> Result<Vec<Shard>> {
        let players = model.map(|model| ShardPlayers::new(&self.settings, &model, self.backend, &self.table));
        let Trainer { folder, settings, report, .. } = self;
        let (generation, count, is_new) =
            (metrics.generation, metrics.shards, metrics.generation > self.generation());
        let store = self.shard_store(validation);
        let obtain = |number: usize, stop: &Stop| {
            let place = (generation, number);
            let path = folder.shard(place);
            if let Some(shard) = store.read(place, players.as_ref().filter(|_| is_new), stop)? {
                return Ok(shard);
            }
            let Some(players) = players.as_ref().filter(|_| number < settings.shards()) else {
                report(Event::Remark(format!(
                    "{} cannot be played again, so its rows are left out.",
                    path.display()
                )));
                return Ok(Shard::default());
            };
            let tick = || report(Event::Steps(is_new.into()));
            write_shard(settings, players, place, &path, tick, stop)?;
            Shard::read(&path, place, validation, stop)
        };

        // While one thread waits for a GPU, another can search.
        let threads = if self.backend.is_cpu() { self.threads } else { 2 * self.threads };
        parallel_map(count, threads, stop, obtain)
    }

    /// Announces each of a generation's shards that is missing or turns up wrong, and waits for them all.
    fn await_shards(&self, metrics: &Metrics, validation: &ValidationSet, stop: &Stop) -> Result<Vec<Shard>> {
        let (mut shards, mut is_announced) = (BTreeMap::new(), false);
        let players = ShardPlayers::new(&self.settings, &self.model, self.backend, &self.table);
        loop {
            for number in 0..metrics.shards {
                let place = (metrics.generation, number);
                let path = self.folder.shard(place);
                if shards.contains_key(&number) || (is_announced && !path.exists()) {
                    continue;
                }
                if let Some(shard) = self.shard_store(validation).read(place, Some(&players), stop)? {
                    shards.insert(number, shard);
                    (self.report)(Event::Steps(self.settings.selfplay.games / metrics.shards));
                } else {
                    fs::create_dir_all(self.folder.file("datasets"))
                        .context("cannot make the run's folder of shards")?;
                    let paths = [self.folder.model(self.generation()), path];
                    (self.report)(Event::Pending(&ShardJob::new(&self.settings, place, &self.model, paths)));
                }
            }
            if shards.len() == metrics.shards {
                return Ok(shards.into_values().collect());
            }
            is_announced = true;
            stop.check()?;
            std::thread::sleep(POLL);
        }
    }

    /// Deletes old shards and models, if the settings ask for that. What either checkpoint needs stays, and
    /// so do the models that later generations are compared with.
    pub(super) fn prune(&self) {
        if self.settings.keep == 0 {
            return;
        }
        let too_old = self.generation().saturating_sub(self.settings.keep) as usize;
        for row in &self.history[..too_old.min(self.generations_before_window(self.history.len() - 1))] {
            (0..row.shards)
                .for_each(|number| _ = fs::remove_file(self.folder.shard((row.generation, number))));
            // The model that played them.
            let player = row.generation - 1;
            if player > 0 && !player.is_power_of_two() {
                _ = fs::remove_file(self.folder.model(player));
            }
        }
    }
}

/// A run's shards on disk. Unlike the trainer, threads can share it.
pub(super) struct ShardStore<'a> {
    folder: &'a RunFolder,
    settings: &'a Settings,
    validation: &'a ValidationSet,
    report: Report<'a>,
}

impl ShardStore<'_> {
    /// `None` if the shard is missing, or is proven wrong and has been set aside. One of the generation under
    /// way must be what `players` make. Earlier ones may have had other settings.
    pub(super) fn read(
        &self,
        place: (u32, usize),
        players: Option<&ShardPlayers>,
        stop: &Stop,
    ) -> Result<Option<Shard>> {
        let path = self.folder.shard(place);
        if !files::exists(&path)? {
            return Ok(None);
        }
        let remark = match Shard::read(&path, place, self.validation, stop) {
            Ok(shard) => match players
                .map(|players| shard.fault(self.settings, players, place, stop))
                .transpose()?
                .flatten()
            {
                None => return Ok(Some(shard)),
                Some(fault) => {
                    format!("A wrong shard is set aside, to be played again: {} {fault}", path.display())
                }
            },
            Err(error) => format!("A damaged shard is set aside, to be played again: {:#}", damage(error)?),
        };
        self.folder.set_aside(&path)?;
        (self.report)(Event::Remark(remark));
        Ok(None)
    }
}
