//! `dotzero selfplay`: a file of rows from a player's own games.

use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::counted;

use super::options::{PlayerOptions, count, identities, parsed};
use super::out_file::{self, ROWS};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use super::{Usage, on_interrupt};
use crate::dataset::RowWriter;
use crate::player::PlayerSpec;
use crate::stats::MovesLeft;
use crate::training::{PlayerAndOpener, SelfPlayOptions, SelfPlaySummary, self_play_rows};

const OPENER: &str = "hard";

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
    #[arg(long, value_name = "RANGE", default_value = "all", value_parser = parsed::<MovesLeft>)]
    moves_left: MovesLeft,
    /// Who plays until then
    #[arg(long, value_name = "SPEC", default_value = OPENER, value_parser = parsed::<PlayerSpec>)]
    opener: PlayerSpec,
    /// WxH in boxes, alone or with -swedish or -icelandic
    #[arg(long, default_value = "5x5", value_parser = parsed::<StartingBoard>)]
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
        let options = SelfPlayOptions { board: self.board, games: self.games, moves_left: self.moves_left };
        options.check().map_err(Usage)?;
        if matches!(self.moves_left, MovesLeft::All) && self.opener.label != OPENER {
            remark("--opener has no effect without --moves-left.");
        }

        let specs = [options.complete_spec(self.player.clone()), self.opener.clone()];

        let stop = on_interrupt();
        out_file::prepare(&self.out, &self.playing.inputs(&specs), ROWS)?;
        let players = self.playing.players(&specs)?;
        self.playing.remark_on_board(&players, self.board);
        if self.player.may_use_gpu() {
            self.playing.machine.device.warn_of_unused_gpu(false)?;
        }
        let mut out = RowWriter::create(&self.out)?;

        let command = ("selfplay", identities(&players), self.games, self.moves_left, self.board.to_string());
        let (mut journal, seed) = out_file::journal(&self.out, command, self.playing.machine.seed.seed)?;
        let job = self.playing.announce(&players, seed, &stop)?;

        let players = PlayerAndOpener { player: &players[0], opener: &players[1] };
        let write = |rows: &str| out.write_text(rows.as_bytes());
        let summary =
            self_play_rows(options, players, write, journal.as_mut(), &ProgressDisplay::idle(), job)?;
        out.finish()?;
        out_file::close(journal, summary.games == self.games);

        self.print(&summary)?;
        Ok(stop.check()?)
    }

    fn print(&self, summary: &SelfPlaySummary) -> Result<()> {
        if summary.rows == 0 {
            remark("No position had a choice to learn from, or was within the solver's reach.");
        }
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
