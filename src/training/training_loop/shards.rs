//! Gets a generation's shards: from disk, by playing them, or from other processes.
//!
//! Rows always reach the replay buffer through their file, so a resumed run sees the same ones.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_network::Model;

use super::Trainer;
use crate::base::files;
use crate::base::stop::Stop;
use crate::base::threads::parallel_map;
use crate::training::run_folder::{SHARDS, as_damage};
use crate::training::shard::{ShardId, ShardPlayers};
use crate::training::shard_file::{Shard, write_shard};
use crate::training::validation::ValidationSet;
use crate::training::{Event, EventHandler, RunFolder, Settings, ShardJob};

/// How often to look for the shards that other processes play.
const POLL: Duration = Duration::from_millis(20);

impl Trainer<'_> {
    /// The shards of the generation under way. Those that an earlier process finished are not played again.
    pub(super) fn new_shards(&self, validation: &ValidationSet, stop: &Stop) -> Result<Vec<Shard>> {
        let generation = self.generation() + 1;
        let players = self.players(&self.model)?;
        if let Some(remark) = players.remark() {
            self.remark(format!("Generation {generation}: {remark}"));
        }

        let store = self.shard_store(validation);

        if self.external {
            return self.wait_for_shards(generation, &players, &store, stop);
        }
        parallel_map(self.settings.shards(), self.shard_threads(), stop, |index, stop| {
            store.read_or_play(ShardId { generation, index }, &players, stop)
        })
    }

    /// Announces each of a generation's shards that is missing or turns up wrong, and waits for them all.
    fn wait_for_shards(
        &self,
        generation: u32,
        players: &ShardPlayers,
        store: &ShardStore,
        stop: &Stop,
    ) -> Result<Vec<Shard>> {
        let count = self.settings.shards();
        let mut shards = BTreeMap::new();
        let mut are_announced = false;

        loop {
            for index in 0..count {
                let id = ShardId { generation, index };
                if shards.contains_key(&index) || (are_announced && !self.folder.shard(id).exists()) {
                    continue;
                }

                match store.read(id, Some(players), stop)? {
                    Some(shard) => {
                        shards.insert(index, shard);
                        (self.on_event)(Event::Steps(self.settings.selfplay.games / count));
                    }
                    None => self.announce_job(id)?,
                }
            }
            if shards.len() == count {
                return Ok(shards.into_values().collect());
            }

            are_announced = true;
            stop.check()?;
            std::thread::sleep(POLL);
        }
    }

    fn announce_job(&self, id: ShardId) -> Result<()> {
        fs::create_dir_all(self.folder.file(SHARDS)).context("cannot make the run's folder of shards")?;

        let job = ShardJob::new(&self.folder, &self.settings, id, &self.model);
        (self.on_event)(Event::Pending(&job));
        Ok(())
    }

    /// Fills the replay buffer of a resumed run.
    pub(super) fn refill_replay_buffer(&mut self, validation: &ValidationSet, stop: &Stop) -> Result<()> {
        let first = self.generations_out_of_replay_buffer(self.history.len());
        let needed = &self.history[first..];
        self.begin_phase(self.generation(), "reading shards", needed.len(), "generations");

        for row in needed {
            let generation = row.generation;
            let model = self.folder.read_model(generation - 1)?.ok();
            let players = model.map(|model| self.players(&Arc::new(model))).transpose()?;
            let store = self.shard_store(validation);

            let shards = parallel_map(row.shards, self.shard_threads(), stop, |index, stop| {
                store.read_or_restore(ShardId { generation, index }, players.as_ref(), stop)
            })?;
            for shard in shards {
                self.replay_buffer.push(shard.packed);
            }
            (self.on_event)(Event::Steps(1));
        }
        Ok(())
    }

    /// How many of the first generations have no row in the replay buffer after generation `last`.
    pub(super) fn generations_out_of_replay_buffer(&self, last: usize) -> usize {
        let mut generations = last;
        let mut newer_rows = 0;

        while generations > 0 && newer_rows < self.settings.fit.window {
            generations -= 1;
            newer_rows += self.history[generations].new_rows;
        }
        generations
    }

    fn players(&self, model: &Arc<Model>) -> Result<ShardPlayers> {
        ShardPlayers::new(&self.settings, model, self.resources.backend, &self.resources.table)
    }

    /// While one thread waits for a GPU, another can search.
    fn shard_threads(&self) -> usize {
        let threads = self.resources.threads;
        if self.resources.backend.is_cpu() { threads } else { 2 * threads }
    }

    pub(super) fn shard_store<'a>(&'a self, validation: &'a ValidationSet) -> ShardStore<'a> {
        ShardStore { folder: &self.folder, settings: &self.settings, validation, on_event: self.on_event }
    }
}

/// A run's shards on disk. Unlike the trainer, threads can share it.
pub(super) struct ShardStore<'a> {
    folder: &'a RunFolder,
    settings: &'a Settings,
    validation: &'a ValidationSet,
    on_event: EventHandler<'a>,
}

impl ShardStore<'_> {
    /// For the generation under way, whose shards must be what `players` make.
    fn read_or_play(&self, id: ShardId, players: &ShardPlayers, stop: &Stop) -> Result<Shard> {
        match self.read(id, Some(players), stop)? {
            Some(shard) => Ok(shard),
            None => self.play(id, players, || (self.on_event)(Event::Steps(1)), stop),
        }
    }

    /// For a finished generation, which may have had other settings, and whose model may be lost.
    fn read_or_restore(&self, id: ShardId, players: Option<&ShardPlayers>, stop: &Stop) -> Result<Shard> {
        if let Some(shard) = self.read(id, None, stop)? {
            return Ok(shard);
        }
        if let Some(players) = players
            && id.index < self.settings.shards()
        {
            return self.play(id, players, || (), stop);
        }

        let path = self.folder.shard(id);
        self.remark(format!("{} cannot be played again, so its rows are left out.", path.display()));
        Ok(Shard::default())
    }

    fn play(&self, id: ShardId, players: &ShardPlayers, on_game: impl Fn(), stop: &Stop) -> Result<Shard> {
        let path = self.folder.shard(id);
        write_shard(self.settings, players, id, &path, on_game, stop)?;
        Shard::read(&path, id, self.validation, stop)
    }

    /// `None` if the shard is missing, or has been set aside because it is damaged or not what `players` make.
    pub fn read(&self, id: ShardId, players: Option<&ShardPlayers>, stop: &Stop) -> Result<Option<Shard>> {
        let path = self.folder.shard(id);
        if !files::exists(&path)? {
            return Ok(None);
        }

        let shard = match Shard::read(&path, id, self.validation, stop) {
            Ok(shard) => shard,
            Err(error) => {
                let damage = as_damage(error)?;
                self.folder.set_aside(&path)?;
                self.remark(format!("A damaged shard is set aside, to be played again: {damage:#}"));
                return Ok(None);
            }
        };

        if let Some(players) = players
            && let Some(fault) = shard.fault(self.settings, players, id, stop)?
        {
            self.folder.set_aside(&path)?;
            self.remark(format!(
                "A wrong shard is set aside, to be played again: {} {fault}",
                path.display()
            ));
            return Ok(None);
        }
        Ok(Some(shard))
    }

    fn remark(&self, remark: String) {
        (self.on_event)(Event::Remark(remark));
    }
}
