//! Reading a shard, and telling whether it is the one that its job makes.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use dotzero_core::search::SearchCost;

use super::shard::{game_numbers, yields_rows};
use super::validation::ValidationSet;
use super::{Settings, ShardPlayers};
use crate::base::stop::Stop;
use crate::dataset::{PackedRows, ShardOrigin, read_rows};

#[derive(Default)]
pub struct Shard {
    pub packed: PackedRows,
    /// With those that are held out.
    pub rows: u64,
    pub work: SearchCost,
    origin: Option<ShardOrigin>,
    first_game: Option<i64>,
}

impl Shard {
    /// Reads the file, which must be whole and, if it says where it belongs, belong in `place`.
    pub fn read(path: &Path, place: (u32, usize), validation: &ValidationSet, stop: &Stop) -> Result<Shard> {
        let rows = read_rows(path)?;
        // Even a shard without rows has the bytes of its compression.
        ensure!(fs::metadata(path)?.len() > 0, "{} is empty", path.display());

        let mut shard = Shard::default();
        for row in rows {
            stop.check()?;
            let row = row?;
            shard.rows += 1;
            shard.work += row.shard_work.unwrap_or_default();
            shard.origin = shard.origin.or(row.shard_job);
            shard.first_game = shard.first_game.or(row.game_number);
            if !validation.holds_out(row.position()) {
                shard.packed.push(&row);
            }
        }

        if let Some(ShardOrigin { generation, shard: number, rows, .. }) = shard.origin {
            ensure!(
                (generation, number) == place,
                "{} is a copy of shard {number} of generation {generation}",
                path.display()
            );
            ensure!(
                rows == shard.rows,
                "{} has {} rows, and was written with {rows}",
                path.display(),
                shard.rows
            );
        }
        Ok(shard)
    }

    /// How this differs from the shard that `players` make in `place`, if it does.
    pub fn fault(
        &self,
        settings: &Settings,
        players: &ShardPlayers,
        place: (u32, usize),
        stop: &Stop,
    ) -> Result<Option<&'static str>> {
        let expected = players.origin(settings, place, self.rows);
        let (is_wrong, fault) = match self.origin {
            Some(origin) if origin.settings_checksum != expected.settings_checksum => {
                (true, "is from another run, or was played with other settings")
            }
            Some(origin) => (origin != expected, "was played by another model than its job's"),
            None if self.rows == 0 => {
                (yields_rows(settings, players, place, stop)?, "has no rows, though its job yields some")
            }
            // The first release wrote no origin.
            None => {
                let is_in_place =
                    self.first_game.is_some_and(|game| game_numbers(settings, place).contains(&game));
                (!is_in_place, "does not hold its job's games")
            }
        };
        Ok(is_wrong.then_some(fault))
    }
}
