use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use serde_json::json;

use super::options::{Playing, count, parsed};
use super::output::{remark, say, say_json};
use super::progress::Progress;
use super::{Usage, on_interrupt};
use crate::base::stop::Stopped;
use crate::base::words::counted;
use crate::dataset::{RowWriter, Work};
use crate::evaluate::arena::fingerprint;
use crate::game::Board;
use crate::player::{Kind, Spec, Task, play_all};
use crate::stats::{MovesLeft, Rng};
use crate::training::{Plan, SelfPlay, Settings, Start};

/// The solver writes rows only within its reach. Up to here, that follows the range that is asked for.
const QUICK_TO_SOLVE: usize = 42;

/// Writes position rows from a player's games against itself
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero selfplay --player solver --games 1000 --moves-left 28..32 --out exact.jsonl.zst
  dotzero selfplay --player mcts:sims=200 --model runs/long --games 100 --out games.jsonl")]
pub struct Args {
    /// Here mcts has training's noise and temperature, unless the spec says otherwise
    #[arg(long, value_name = "SPEC", value_parser = parsed::<Spec>)]
    player: Spec,
    /// How many games to play
    #[arg(long, value_name = "N", value_parser = count)]
    games: usize,
    /// JSON Lines, compressed if the name ends in .zst
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The lines that are left when the player takes over: all, normal, or A..B
    #[arg(long, value_name = "RANGE", default_value = "all", value_parser = parsed::<MovesLeft>)]
    moves_left: MovesLeft,
    /// Who plays until then
    #[arg(long, value_name = "SPEC", default_value = "hard", value_parser = parsed::<Spec>)]
    opener: Spec,
    /// WxH in boxes
    #[arg(long, default_value = "5x5", value_parser = parsed::<Board>)]
    board: Board,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: Playing,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        let lines = self.board.line_count();
        if matches!(self.moves_left, MovesLeft::Between(_, most) if most > lines) {
            return Err(Usage(anyhow!(
                "--moves-left must be within 1..{lines}, since {} has {lines} lines",
                self.board
            ))
            .into());
        }
        if self.player.kind == Kind::Mcts {
            let training = Settings::default().spec();
            self.player.noise = self.player.noise.or(training.noise);
            self.player.temperature = self.player.temperature.or(training.temperature);
        }
        if let (Kind::Solver, MovesLeft::Between(_, most @ 33..=QUICK_TO_SOLVE)) =
            (self.player.kind, self.moves_left)
        {
            self.player.solve = self.player.solve.or(Some(most));
        }
        let stop = on_interrupt();
        let (players, job) = self.playing.load(&[self.player.clone(), self.opener.clone()], &stop)?;
        let mut out = RowWriter::create(&self.out)?;
        let (began, progress) = (Instant::now(), Progress::new("self-play", self.games, "games"));

        let start_game = |index: usize, rng: &mut Rng| {
            let start = Start::Left(self.moves_left.draw(self.board, rng));
            let plan = Plan {
                board: self.board,
                number: index as i64 + 1,
                start,
                sloppy_opening: false,
                for_training: false,
            };
            SelfPlay::new(plan, &players[0], rng)
        };
        let (mut games, mut rows, mut work, mut distinct) = (0, 0, Work::default(), HashSet::new());
        let write = |game: SelfPlay| {
            games += 1;
            work += game.work;
            distinct.insert(fingerprint((), game.game().moves()));
            progress.advance(1);
            game.into_rows().iter().try_for_each(|row| out.write(row).inspect(|()| rows += 1))
        };
        let played = play_all(&[&players[0], &players[1]], self.games, start_game, write, job);
        progress.finish();
        match played {
            // The games that were finished are worth keeping.
            Err(error) if !error.is::<Stopped>() || games == 0 => return Err(error),
            _ => out.finish()?,
        }

        let (repeats, seconds) = (games - distinct.len(), began.elapsed().as_secs_f64());
        if rows == 0 {
            remark("No position had a choice to learn from, or was within the solver's reach.");
        }
        if self.json {
            let Work { sims, evaluations } = work;
            say_json(
                &json!({"games": games, "repeats": repeats, "rows": rows, "sims": sims, "evaluations": evaluations, "seconds": seconds}),
            )?;
        } else {
            let (rows, games, out) = (counted(rows, "row"), counted(games, "game"), self.out.display());
            say(format!("Wrote {rows} from {games} ({repeats} repeated) to {out} in {seconds:.1} s."))?;
            let [sims, evaluations] = [work.sims, work.evaluations].map(|count| count as f64 / seconds);
            if sims > 0.0 {
                say(format!("{sims:.0} simulations and {evaluations:.0} network evaluations a second."))?;
            }
        }
        Ok(stop.check()?)
    }
}
