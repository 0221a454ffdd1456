//! `dotzero selfplay`: a file of rows from a player's own games.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::counted;
use dotzero_engine::player::PlayerSpec;
use dotzero_engine::self_play::{MovesLeft, SelfPlayRequest, SelfPlaySummary};

use super::on_interrupt;
use super::options::{PlayerOptions, count, parsed};
use super::output::{say, say_json};
use super::progress::ProgressDisplay;

/// Writes position rows from a player's games against itself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero selfplay --player solver --games 1000 --moves-left 28..32 --out exact.jsonl.zst
  dotzero selfplay --player mcts:sims=200 --model runs/long --games 100 --out games.jsonl")]
pub struct Args {
    /// Here mcts has training's noise and temperature, unless the spec says otherwise
    #[arg(long, value_name = "SPEC", value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// How many games to play
    #[arg(long, value_name = "N", value_parser = count)]
    games: usize,
    /// JSON Lines, compressed if the name ends in .zst. After a kill, the same command carries on
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The lines that are left when the player takes over: all, normal, or A..B
    #[arg(long, value_name = "RANGE", default_value_t = SelfPlayRequest::default().moves_left, value_parser = parsed::<MovesLeft>)]
    moves_left: MovesLeft,
    /// Who plays until then
    #[arg(long, value_name = "SPEC", default_value_t = SelfPlayRequest::default().opener, value_parser = parsed::<PlayerSpec>)]
    opener: PlayerSpec,
    /// WxH in boxes, alone or with -swedish or -icelandic
    #[arg(long, default_value_t = SelfPlayRequest::default().board, value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player, &self.opener])
            || (self.player.may_use_gpu() && self.playing.machine.device.may_mean_a_card())
    }

    pub fn run(self) -> Result<()> {
        let request = SelfPlayRequest {
            player: self.player.clone(),
            games: self.games,
            board: self.board,
            moves_left: self.moves_left,
            opener: self.opener.clone(),
            out: Some(self.out.clone()),
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        if self.player.may_use_gpu() {
            self.playing.machine.device.warn_of_unused_gpu(false)?;
        }

        let stop = on_interrupt();
        let summary = request.run(self.playing.machine.host(&ProgressDisplay::idle(), &stop)?)?;

        self.print(&summary)?;
        Ok(stop.check()?)
    }

    fn print(&self, summary: &SelfPlaySummary) -> Result<()> {
        if self.json {
            return say_json(summary);
        }

        let SelfPlaySummary { repeats, seconds, .. } = *summary;
        let rows = counted(summary.rows, "row");
        let games = counted(summary.games, "game");
        let out = self.out.display();
        say(format!("Wrote {rows} from {games} ({repeats} repeated) to {out} in {seconds:.1} s."))?;

        if summary.sims > 0 {
            let sims = summary.sims as f64 / seconds;
            let evaluations = summary.evaluations as f64 / seconds;
            say(format!("{sims:.0} simulations and {evaluations:.0} network evaluations a second."))?;
        }
        Ok(())
    }
}
