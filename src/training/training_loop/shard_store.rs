//! A run's shards on disk.
//!
//! Rows always reach the replay buffer through their file, so a resumed run sees the same ones.

use anyhow::Result;
use dotzero_engine::host::{Progress, Stop};

use crate::base::files;
use crate::training::run_folder::as_damage;
use crate::training::shard::{ShardId, ShardPlayers};
use crate::training::shard_file::{Shard, write_shard};
use crate::training::validation::ValidationSet;
use crate::training::{RunFolder, Settings};

/// Unlike the trainer, threads can share it.
pub struct ShardStore<'a> {
    pub folder: RunFolder,
    pub settings: Settings,
    pub validation: &'a ValidationSet,
    pub progress: &'a dyn Progress,
}

impl ShardStore<'_> {
    /// For a generation that is not finished, whose shards must be what `players` make.
    pub fn read_or_play(
        &self,
        id: ShardId,
        players: &ShardPlayers,
        on_game: impl Fn(),
        stop: &Stop,
    ) -> Result<Shard> {
        stop.check()?;
        match self.read(id, Some(players), stop)? {
            Some(shard) => Ok(shard),
            None => self.play(id, players, on_game, stop),
        }
    }

    /// For a finished generation, which may have had other settings, and whose model may be lost.
    pub fn read_or_restore(&self, id: ShardId, players: Option<&ShardPlayers>, stop: &Stop) -> Result<Shard> {
        if let Some(shard) = self.read(id, None, stop)? {
            return Ok(shard);
        }
        if let Some(players) = players
            && id.index < self.settings.shards()
        {
            return self.play(id, players, || (), stop);
        }

        let path = self.folder.shard(id);
        self.progress.remark(format!("{} cannot be played again, so its rows are left out.", path.display()));
        Ok(Shard::default())
    }

    fn play(&self, id: ShardId, players: &ShardPlayers, on_game: impl Fn(), stop: &Stop) -> Result<Shard> {
        let path = self.folder.shard(id);
        write_shard(&self.settings, players, id, &path, on_game, stop)?;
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
                self.progress.remark(format!("A damaged shard is set aside, to be played again: {damage:#}"));
                return Ok(None);
            }
        };

        if let Some(players) = players
            && let Some(fault) = shard.fault(&self.settings, players, id, stop)?
        {
            self.folder.set_aside(&path)?;
            self.progress.remark(format!(
                "A wrong shard is set aside, to be played again: {} {fault}",
                path.display()
            ));
            return Ok(None);
        }
        Ok(Some(shard))
    }
}
