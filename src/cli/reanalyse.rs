//! `dotzero reanalyse`: rows, labelled again by a player.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::words::counted;
use dotzero_engine::host::InputRows;
use dotzero_engine::player::PlayerSpec;
use dotzero_engine::self_play::ReanalyseRequest;

use super::on_interrupt;
use super::options::{PlayerOptions, parsed};
use super::output::{say, say_json};
use super::progress::ProgressDisplay;
use crate::dataset::open_dataset;

/// Labels files of position rows again, with a player's policy and value
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero reanalyse runs/long/datasets/000005-* --model runs/long --player mcts:sims=400 --out better.jsonl.zst")]
pub struct Args {
    /// Files of position rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Who labels them
    #[arg(long, value_name = "SPEC", default_value_t = ReanalyseRequest::default().player, value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// The file to write. After a kill, the same command carries on
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player])
    }

    pub fn run(self) -> Result<()> {
        let request = ReanalyseRequest {
            player: self.player,
            out: Some(self.out.clone()),
            sources: self.files.clone(),
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        let rows_of = |path: &PathBuf| -> InputRows {
            match open_dataset(path) {
                Ok(source) => Box::new(source.into_rows()),
                Err(error) => Box::new(std::iter::once(Err(error))),
            }
        };

        let stop = on_interrupt();
        let summary = request.run(
            self.files.iter().flat_map(rows_of),
            self.playing.machine.host(&ProgressDisplay::idle(), &stop)?,
        )?;

        if self.json {
            return say_json(&summary);
        }
        say(format!("Labelled {} again, and wrote {}.", counted(summary.rows, "row"), self.out.display()))
    }
}
