//! Which model plays a generation's shards, and which of them the replay buffer needs.

use std::sync::Arc;

use anyhow::Result;
use dotzero_engine::host::{Stop, parallel_map};
use dotzero_network::Model;

use super::Trainer;
use super::orders::{Order, Orders};
use super::shard_store::ShardStore;
use crate::training::shard::{ShardId, ShardPlayers, shard_threads};
use crate::training::validation::ValidationSet;

impl<'a> Trainer<'a> {
    /// Orders the games of every generation whose model is there, as far as the run is to go.
    pub(super) fn order_games(&self, orders: &mut Orders) -> Result<()> {
        let newest = self.generation();
        let last =
            (newest + 1 + self.settings.lag).min(self.folder.state.limits.generations.unwrap_or(u32::MAX));

        for generation in newest + 1 + orders.count()..=last {
            let (played_by, model) = self.model_to_play(generation)?;
            let players = self.players(model.clone())?;
            if let Some(remark) = players.remark() {
                self.progress.remark(format!("Generation {generation}: {remark}"));
            }
            orders.place(Order { generation, played_by, model, players })?;
        }
        Ok(())
    }

    /// With its generation. The newest stands in for one that is lost.
    fn model_to_play(&self, generation: u32) -> Result<(u32, Arc<Model>)> {
        let played_by = self.settings.player_of(generation);

        if played_by < self.generation() {
            match self.folder.read_model(played_by)? {
                Ok(model) => return Ok((played_by, Arc::new(model))),
                Err(damage) => self
                    .progress
                    .remark(format!("The newest model plays generation {generation}: {damage:#}")),
            }
        }
        Ok((self.generation(), self.model.clone()))
    }

    /// Fills the replay buffer of a resumed run.
    pub(super) fn refill_replay_buffer(&mut self, validation: &ValidationSet, stop: &Stop) -> Result<()> {
        let first = self.generations_out_of_replay_buffer(self.history.len());
        let needed = &self.history[first..];
        self.begin_phase(self.generation(), "reading shards", needed.len(), "generations");

        let store = self.shard_store(validation);
        for row in needed {
            let generation = row.generation;
            let model = self.folder.read_model(self.settings.player_of(generation))?.ok();
            let players = model.map(|model| self.players(Arc::new(model))).transpose()?;

            let shards = parallel_map(row.shards, self.shard_threads(), stop, |index, stop| {
                store.read_or_restore(ShardId { generation, index }, players.as_ref(), stop)
            })?;
            for shard in shards {
                self.replay_buffer.push(shard.packed);
            }
            self.progress.advance(1);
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

    fn players(&self, model: Arc<Model>) -> Result<ShardPlayers> {
        let network = self.resources.network(model)?;
        Ok(ShardPlayers::new(&self.settings, network, &self.resources.table))
    }

    pub(super) fn shard_threads(&self) -> usize {
        shard_threads(self.resources.backend, self.resources.threads)
    }

    pub(super) fn shard_store<'s>(&self, validation: &'s ValidationSet) -> ShardStore<'s>
    where
        'a: 's,
    {
        ShardStore {
            folder: self.folder.clone(),
            settings: self.settings.clone(),
            validation,
            progress: self.progress,
        }
    }
}
