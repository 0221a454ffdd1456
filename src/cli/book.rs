//! `dotzero book`: an opening book, by deep searches.

use std::path::PathBuf;

use anyhow::{Context, Result};
use dotzero_core::game::StartingBoard;
use dotzero_core::words::counted;
use dotzero_engine::analysis::book::BookRequest;
use dotzero_engine::player::{Book, PlayerSpec};

use super::options::{PlayerOptions, count, parsed};
use super::output::remark;
use super::progress::ProgressDisplay;
use crate::base::files;
use crate::dataset::open_dataset;
use crate::host::new_stop;

/// Builds an opening book, or extends one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero book book.jsonl --positions 500
  dotzero play --player mcts:book=book.jsonl")]
pub struct Args {
    /// The book. If it is there already, it is extended
    #[arg(value_name = "FILE")]
    out: PathBuf,
    /// How many it is to have in all
    #[arg(long, value_name = "N", default_value = "100", value_parser = count)]
    positions: usize,
    /// The board that its games begin on
    #[arg(long, default_value_t, value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
    /// Who searches each position
    #[arg(long, value_name = "SPEC", default_value = "mcts:sims=50000", value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player])
    }

    pub fn run(self) -> Result<()> {
        let mut rows = Vec::new();
        if files::exists(&self.out)? {
            rows = open_dataset(&self.out)?.into_rows().collect::<Result<_>>()?;
            Book::of(&rows).with_context(|| self.out.display().to_string())?;
        }

        let request = BookRequest {
            out: self.out,
            board: self.board,
            positions: self.positions,
            player: self.player,
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        let stop = new_stop();
        let progress = ProgressDisplay::interruptible_once_started(&stop);
        let positions = request.run(rows, self.playing.machine.host(&progress, &stop)?)?;

        progress.finish();
        remark(format!("{} has {}.", request.out.display(), counted(positions, "position")));
        Ok(())
    }
}
