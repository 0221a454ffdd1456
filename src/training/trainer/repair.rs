//! Saving what can be saved of a run's logs, and counting the rest again from its shards.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use dotzero_core::words::counted;
use serde::de::DeserializeOwned;

use super::Trainer;
use crate::base::files;
use crate::base::stop::Stop;
use crate::training::run_folder::{damage, read_log};
use crate::training::validation::ValidationSet;
use crate::training::{Event, Metrics, Report, RunFolder};

/// The rows of a log that can be read. If it has others, the file is set aside and written again.
pub fn salvage<T: DeserializeOwned>(folder: &RunFolder, name: &str, report: Report) -> Result<Vec<T>> {
    let path = folder.file(name);
    let error = match read_log(&path) {
        Ok(rows) => return Ok(rows),
        Err(error) => damage(error)?,
    };
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    let rows = bytes.split_inclusive(|&byte| byte == b'\n');
    let whole: Vec<&[u8]> =
        rows.filter(|row| row.starts_with(b"{") && serde_json::from_slice::<T>(row).is_ok()).collect();

    folder.set_aside(&path)?;
    files::write(&path, whole.concat())?;
    report(Event::Remark(format!(
        "A damaged log is set aside, and {} of it kept: {error:#}",
        counted(whole.len(), "row")
    )));
    read_log(&path)
}

impl Trainer<'_> {
    /// Fills the history up to generation `last`, from the `known` rows and else from the shards.
    pub(super) fn restore_history(
        &mut self,
        mut known: BTreeMap<u32, Metrics>,
        last: u32,
        stop: &Stop,
    ) -> Result<()> {
        let lost = (1..=last).filter(|generation| !known.contains_key(generation)).count();
        if lost == 0 {
            self.history = (1..=last).filter_map(|generation| known.remove(&generation)).collect();
            return Ok(());
        }
        self.remark(format!(
            "metrics.jsonl has lost {}. The counts are made again from the shards; times, losses and scores stay \
             empty, and an Elo that rests on one of those starts again from 0.",
            counted(lost, "generation")
        ));
        let validation = self.validation(stop)?;
        self.begin_phase(0, "counting shards", lost, "generations");
        for generation in 1..=last {
            let row = known
                .remove(&generation)
                .map_or_else(|| self.count_again(generation, &validation, stop), Ok)?;
            self.history.push(row);
        }
        Ok(())
    }

    /// The row that follows the history so far.
    fn count_again(&self, generation: u32, validation: &ValidationSet, stop: &Stop) -> Result<Metrics> {
        let Metrics { seconds, games, rows, sims, evaluations, .. } =
            self.history.last().cloned().unwrap_or_default();
        let games = games + self.settings.selfplay.games as u64;
        let mut row = Metrics { generation, seconds, games, rows, sims, evaluations, ..Metrics::default() };

        // The generation may have had more shards than the settings now say.
        while row.shards < self.settings.shards() || self.folder.shard((generation, row.shards)).exists() {
            let shard =
                self.shard_store(validation).read((generation, row.shards), None, stop)?.unwrap_or_default();
            row.shards += 1;
            row.rows += shard.rows;
            row.new_rows += shard.packed.len();
            row.sims += shard.work.sims;
            row.evaluations += shard.work.evaluations;
        }
        (self.report)(Event::Steps(1));
        Ok(row)
    }
}
