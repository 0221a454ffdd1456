//! `dotzero review`: a game move by move, and where it was lost.

mod many_games;
mod one_game;

use std::path::PathBuf;

use anyhow::Result;
use dotzero_engine::analysis::review::{ReviewPart, ReviewRequest};
use dotzero_engine::player::PlayerSpec;

use super::options::{PlayerOptions, parsed};
use super::output::say_json;
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::host::new_stop;

/// Goes through a game move by move, and says where it was lost
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero review game.dbl
  dotzero review games.jsonl
  dotzero review games.jsonl --row 7 --player mcts:time=1s --puzzles mistakes.jsonl")]
pub struct Args {
    #[arg(help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// Who judges the moves that the solver does not reach
    #[arg(long, value_name = "SPEC", default_value_t = ReviewRequest::default().player, value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// Saves the proven mistakes as puzzles
    #[arg(long, value_name = "FILE")]
    puzzles: Option<PathBuf>,
    /// Prints JSON Lines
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
        let request = ReviewRequest {
            player: self.player,
            summarise: false,
            puzzles: self.puzzles,
            source: Some(PathBuf::from(&self.position)),
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        let games = self.choice.read_all(&self.position)?;

        let stop = new_stop();
        let progress = ProgressDisplay::interruptible_once_started(&stop);
        let print = |part: ReviewPart| match part {
            _ if self.json => part.rows().iter().try_for_each(say_json),
            ReviewPart::OneGame(review, board) => one_game::print_review(review, board),
            ReviewPart::Game(game) => many_games::print_game(&game),
            ReviewPart::Players(players) => many_games::print_players(&players),
        };

        let host = self.playing.machine.host(&progress, &stop)?;
        request.run(games, |part| progress.aside(|| print(part)), host)
    }
}
