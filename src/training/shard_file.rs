//! Writes and reads a shard's file, and tells whether it is the one that its job makes.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use dotzero_core::search::SearchCost;
use dotzero_engine::host::Stop;
use dotzero_engine::rows::ShardOrigin;

use super::Settings;
use super::shard::{ShardId, ShardPlayers, play_shard};
use super::validation::ValidationSet;
use crate::dataset::{PackedRows, RowWriter, read_rows};

/// Plays a shard into its file. The first row says where the shard comes from, and what it cost.
pub fn write_shard(
    settings: &Settings,
    players: &ShardPlayers,
    id: ShardId,
    path: &Path,
    on_game: impl Fn(),
    stop: &Stop,
) -> Result<()> {
    let (mut rows, cost) = play_shard(settings, players, id, |_| on_game(), stop)?;

    let origin = players.origin(settings, id, rows.len() as u64);
    if let Some(first) = rows.first_mut() {
        first.shard_work = Some(cost);
        first.shard_job = Some(origin);
    }
    RowWriter::save(path, &rows)
}

/// A shard as it was read from its file.
#[derive(Default)]
pub struct Shard {
    /// The rows that training may see.
    pub packed: PackedRows,
    /// With those that are held out.
    pub rows: u64,
    pub cost: SearchCost,
    origin: Option<ShardOrigin>,
}

impl Shard {
    /// Reads the file, which must be whole and, if it says which shard it is, be shard `id`.
    pub fn read(path: &Path, id: ShardId, validation: &ValidationSet, stop: &Stop) -> Result<Shard> {
        let rows = read_rows(path)?;
        // Even a shard without rows has the bytes of its compression.
        ensure!(fs::metadata(path)?.len() > 0, "{} is empty", path.display());

        let mut shard = Shard::default();
        for row in rows {
            stop.check()?;
            let row = row?;

            shard.rows += 1;
            shard.cost += row.shard_work.unwrap_or_default();
            shard.origin = shard.origin.or(row.shard_job);
            if !validation.holds_out(row.position()) {
                shard.packed.push(&row);
            }
        }

        if let Some(ShardOrigin { generation, shard: index, rows, .. }) = shard.origin {
            let path = path.display();
            let claimed = ShardId { generation, index };
            ensure!(claimed == id, "{path} is a copy of shard {index} of generation {generation}");
            ensure!(rows == shard.rows, "{path} has {} rows, and was written with {rows}", shard.rows);
        }
        Ok(shard)
    }

    /// How this differs from the shard `id` that `players` make, if it does.
    pub fn fault(
        &self,
        settings: &Settings,
        players: &ShardPlayers,
        id: ShardId,
        stop: &Stop,
    ) -> Result<Option<&'static str>> {
        if let Some(origin) = self.origin {
            let expected = players.origin(settings, id, self.rows);
            if origin.settings_checksum != expected.settings_checksum {
                return Ok(Some("is from another run, or was played with other settings"));
            }
            if origin != expected {
                return Ok(Some("was played by another model than its job's"));
            }
        } else if self.rows > 0 {
            return Ok(Some("does not say which job made it"));
        } else if yields_rows(settings, players, id, stop)? {
            return Ok(Some("has no rows, though its job yields some"));
        }
        Ok(None)
    }
}

/// Whether a shard has any row. It is played only until the first.
fn yields_rows(settings: &Settings, players: &ShardPlayers, id: ShardId, stop: &Stop) -> Result<bool> {
    let found = stop.child();
    let on_game = |rows: usize| {
        if rows > 0 {
            found.request();
        }
    };

    let played = play_shard(settings, players, id, on_game, &found);
    stop.check()?;
    if found.is_due() {
        return Ok(true);
    }

    played?;
    Ok(false)
}
