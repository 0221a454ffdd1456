//! Deletes the files that a run no longer needs. One that cannot be deleted does no harm.

use std::fs;

use super::Trainer;
use crate::training::shard::ShardId;

impl Trainer<'_> {
    pub(super) fn prune(&self) {
        self.prune_checkpoints();
        if self.settings.keep > 0 {
            self.prune_shards_and_models();
        }
    }

    /// The one before the newest stays, to fall back on.
    fn prune_checkpoints(&self) {
        for generation in self.folder.checkpoints().unwrap_or_default() {
            if generation + 1 < self.generation() {
                _ = fs::remove_file(self.folder.checkpoint(generation));
            }
        }
    }

    /// What either checkpoint needs stays, and so do the models that later generations are compared with.
    fn prune_shards_and_models(&self) {
        let too_old = self.generation().saturating_sub(self.settings.keep) as usize;
        let not_needed = self.generations_out_of_replay_buffer(self.history.len() - 1);

        for row in &self.history[..too_old.min(not_needed)] {
            for index in 0..row.shards {
                _ = fs::remove_file(self.folder.shard(ShardId { generation: row.generation, index }));
            }

            let played_by = self.settings.player_of(row.generation);
            if played_by > 0 && !played_by.is_power_of_two() {
                _ = fs::remove_file(self.folder.model(played_by));
            }
        }
    }
}
