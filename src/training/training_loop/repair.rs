//! Counts the lost rows of `metrics.jsonl` again, from the run's shards.

use std::collections::BTreeMap;

use anyhow::Result;
use dotzero_core::words::counted;
use dotzero_engine::host::Stop;

use super::Trainer;
use crate::training::Metrics;
use crate::training::shard::ShardId;
use crate::training::validation::ValidationSet;

impl Trainer<'_> {
    /// Fills the history up to generation `last`, from the `logged` rows and else from the shards.
    pub(super) fn restore_history(
        &mut self,
        mut logged: BTreeMap<u32, Metrics>,
        last: u32,
        stop: &Stop,
    ) -> Result<()> {
        let lost = (1..=last).filter(|generation| !logged.contains_key(generation)).count();
        if lost == 0 {
            self.history = (1..=last).filter_map(|generation| logged.remove(&generation)).collect();
            return Ok(());
        }

        self.progress.remark(format!(
            "metrics.jsonl has lost {}. The counts are made again from the shards; times, losses and scores stay \
             empty.",
            counted(lost, "generation")
        ));
        let validation = self.validation_set(stop)?;
        self.progress.begin("counting shards", lost, "generations");

        for generation in 1..=last {
            let row = match logged.remove(&generation) {
                Some(row) => row,
                None => self.count_next_generation(&validation, stop)?,
            };
            self.history.push(row);
        }
        Ok(())
    }

    /// The row that follows the history so far.
    fn count_next_generation(&self, validation: &ValidationSet, stop: &Stop) -> Result<Metrics> {
        let store = self.shard_store(validation);
        let mut row = Metrics::following(self.history.last());
        row.games += self.settings.selfplay.games as u64;

        for index in 0.. {
            // The generation may have had more shards than the settings say.
            let id = ShardId { generation: row.generation, index };
            if index >= self.settings.shards() && !self.folder.shard(id).exists() {
                break;
            }
            row.count_shard(&store.read(id, None, stop)?.unwrap_or_default());
        }

        self.progress.advance(1);
        Ok(row)
    }
}
