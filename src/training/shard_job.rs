//! A shard as a job for another machine: everything that it is a function of, as one JSON row.

use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use dotzero_core::version::OtherVersion;
use dotzero_engine::host::{Progress, Stop};
use dotzero_engine::reading::JsonRows;
use dotzero_network::{Backend, Model, Network};
use dotzero_solver::TranspositionTable;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shard::{ShardId, ShardPlayers};
use super::shard_file::write_shard;
use super::{RunFolder, Settings, migrations};
use crate::dataset::open_objects;

const VERSION: u64 = 1;
const TABLE: ByteSize = ByteSize::mib(64);

const NO_JOB: &str = "this is no job; give one of the rows that `dotzero train --external` prints";
const UNREADABLE: &str = "the job cannot be read";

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
    /// `model` is that of generation `played_by`.
    pub(super) fn new(
        folder: &RunFolder,
        settings: &Settings,
        id: ShardId,
        played_by: u32,
        model: &Model,
    ) -> ShardJob {
        ShardJob {
            dotzero_job_version: VERSION,
            generation: id.generation,
            shard: id.index,
            model: folder.model(played_by).to_string_lossy().into_owned(),
            out: folder.shard(id).to_string_lossy().into_owned(),
            model_checksum: model.checksum(),
            settings: settings.clone(),
        }
    }

    /// Reads the row itself, or a file that begins with it.
    pub fn read(row_or_path: &str) -> Result<ShardJob> {
        let mut rows = if row_or_path.trim_start().starts_with('{') {
            JsonRows::new(Box::new(Cursor::new(row_or_path.to_owned())), "the job".into())
        } else {
            open_objects(Path::new(row_or_path))?
        };
        ensure!(rows.advance()?, NO_JOB);
        let mut fields: Value = rows.get()?;

        let version = fields["dotzero_job_version"].as_u64().context(NO_JOB)?;
        ensure!(version <= VERSION, OtherVersion::Newer(format!("the job's format is version {version}")));

        // This checks the settings, and adds those that an earlier version lacks.
        let settings = migrations::settings_in_json(&fields["settings"]).context(UNREADABLE)?;
        fields["settings"] = serde_json::to_value(settings)?;
        let job = ShardJob::deserialize(fields).context(UNREADABLE)?;

        let shards = job.settings.shards();
        ensure!(job.shard < shards, "there is no shard {}: the job's settings have {shards}", job.shard);
        Ok(job)
    }

    /// Plays the shard into the file `out`.
    pub fn play(
        &self,
        model: Model,
        backend: Backend,
        out: &Path,
        progress: &dyn Progress,
        stop: &Stop,
    ) -> Result<()> {
        ensure!(
            model.checksum() == self.model_checksum,
            "this is not the job's model; give --model a copy of {}",
            self.model
        );
        progress.begin("self-play", 0, "games");

        let table = TranspositionTable::new(TABLE)?;
        let players = ShardPlayers::new(&self.settings, Network::new(model, backend)?, &table);
        if let Some(remark) = players.remark() {
            progress.remark(&remark);
        }

        let id = ShardId { generation: self.generation, index: self.shard };
        write_shard(&self.settings, &players, id, out, || progress.advance(1), stop)
    }
}
