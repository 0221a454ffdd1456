//! `dotzero engine`: a player that other programs can run, through UGI.

use std::io;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_engine::player::PlayerSpec;

use super::options::{PlayerOptions, parsed};
use super::output::say;
use crate::base::system::new_stop;
use crate::ugi::serve;

/// Speaks UGI on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero engine --model runs/long --threads 1
  printf 'position fen 3x3:0,1\\ngo\\n' | dotzero engine --player solver")]
pub struct Args {
    /// Who thinks
    #[arg(long, value_name = "SPEC", default_value = "mcts", value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// The board until the option Board is set
    #[arg(long, default_value_t, value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player])
    }

    pub fn run(self) -> Result<()> {
        let stop = new_stop();
        let (players, job) = self.playing.load(&[self.player], self.board, &stop)?;

        serve(&players[0], self.board, io::stdin().lock(), &|row| say(row), job)
    }
}
