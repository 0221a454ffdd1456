//! A shard as a job for another machine: everything that it is a function of, as one JSON row.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use dotzero_core::solver::TranspositionTable;
use dotzero_core::version::OtherVersion;
use dotzero_network::Model;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shard::write_shard;
use super::{Overrides, Settings, ShardPlayers};
use crate::base::stop::Stop;
use crate::dataset::JsonRows;
use crate::network::Backend;

const VERSION: u64 = 1;
const TABLE: ByteSize = ByteSize::mib(64);

#[derive(Deserialize, Serialize)]
pub struct ShardJob {
    dotzero_job_version: u64,
    pub generation: u32,
    pub shard: usize,
    /// Where the trainer has the model, and where it waits for the shard. Only its side reads these.
    model: String,
    out: String,
    model_checksum: u32,
    pub settings: Settings,
}

impl ShardJob {
    pub(super) fn new(
        settings: &Settings,
        (generation, shard): (u32, usize),
        model: &Model,
        paths: [PathBuf; 2],
    ) -> ShardJob {
        let (settings, model_checksum) = (settings.clone(), model.checksum());
        let [model, out] = paths.map(|path| path.to_string_lossy().into_owned());
        ShardJob { dotzero_job_version: VERSION, generation, shard, model, out, model_checksum, settings }
    }

    /// Reads the row itself, or a file that begins with it.
    pub fn read(argument: &str) -> Result<ShardJob> {
        let mut rows = match argument.trim_start().starts_with('{') {
            true => JsonRows::new(Box::new(std::io::Cursor::new(argument.to_owned())), "the job".into()),
            false => JsonRows::open(Path::new(argument))?,
        };
        let no_job = "this is no job; give one of the rows that `dotzero train --external` prints";
        ensure!(rows.advance()?, no_job);
        let mut fields: Value = rows.get()?;
        let version = fields["dotzero_job_version"].as_u64().context(no_job)?;
        ensure!(version <= VERSION, OtherVersion::Newer(format!("the job's format is version {version}")));
        let cannot = "the job cannot be read";
        fields["settings"] =
            serde_json::to_value(Overrides::from_json(&fields["settings"]).context(cannot)?)?;
        let job = ShardJob::deserialize(fields).context(cannot)?;
        let shards = job.settings.shards();
        ensure!(job.shard < shards, "there is no shard {}: the job's settings have {shards}", job.shard);
        Ok(job)
    }

    /// `tick` is called for each game.
    pub fn play(
        &self,
        model: Model,
        backend: Backend,
        out: &Path,
        tick: impl Fn(),
        stop: &Stop,
    ) -> Result<()> {
        ensure!(
            model.checksum() == self.model_checksum,
            "this is not the job's model; give --model a copy of {}",
            self.model
        );
        let players =
            ShardPlayers::new(&self.settings, &Arc::new(model), backend, &TranspositionTable::new(TABLE)?);
        write_shard(&self.settings, &players, (self.generation, self.shard), out, tick, stop)
    }
}
