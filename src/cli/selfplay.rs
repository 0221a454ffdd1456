use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use dotzero_core::game::Board;
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::stop::Stopped;
use dotzero_core::words::counted;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::options::{PlayerOptions, count, identities, parsed};
use super::out_file::{self, ROWS};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use super::{Usage, on_interrupt};
use crate::base::in_order::InOrder;
use crate::base::progress::Progress;
use crate::dataset::RowWriter;
use crate::evaluate::arena::fingerprint;
use crate::player::{PlayerKind, PlayerSpec, Task, play_all};
use crate::stats::MovesLeft;
use crate::training::{GamePlan, SelfPlay, Settings, Start};

/// The solver writes rows only within its reach. Up to here, that follows the range that is asked for.
const QUICK_TO_SOLVE: usize = 42;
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
    /// WxH in boxes
    #[arg(long, default_value = "5x5", value_parser = parsed::<Board>)]
    board: Board,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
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
        if self.player.kind == PlayerKind::Mcts {
            let training = Settings::default().spec();
            self.player.noise = self.player.noise.or(training.noise);
            self.player.temperature = self.player.temperature.or(training.temperature);
        }
        if let (PlayerKind::Solver, MovesLeft::Between(_, most @ 33..=QUICK_TO_SOLVE)) =
            (self.player.kind, self.moves_left)
        {
            self.player.solve = self.player.solve.or(Some(most));
        }
        if matches!(self.moves_left, MovesLeft::All) && self.opener.label != OPENER {
            remark("--opener has no effect without --moves-left.");
        }
        let stop = on_interrupt();
        let specs = [self.player.clone(), self.opener.clone()];
        out_file::prepare(&self.out, &self.playing.inputs(&specs), ROWS)?;
        let players = self.playing.players(&specs)?;
        self.playing.remark_on_board(&players, self.board);
        let mut output = Output { file: RowWriter::create(&self.out)?, totals: Totals::default() };
        let command = ("selfplay", identities(&players), self.games, self.moves_left, self.board.to_string());
        let (mut journal, seed) = out_file::journal(&self.out, command, self.playing.machine.seed.seed)?;
        let job = self.playing.announce(seed, &stop)?;

        let mut in_order = InOrder::new();
        let mut saved_seconds = 0.0;
        if let Some(journal) = &mut journal {
            journal.replay(|(index, game): (usize, FinishedGame)| {
                saved_seconds = game.seconds;
                output.add(in_order.add(index, game))
            })?;
        }
        let unplayed = in_order.missing(self.games);
        let saved_games = self.games - unplayed.len();
        if saved_games > 0 {
            remark(format!("Carrying on after {}.", counted(saved_games, "game")));
        }
        let began = Instant::now();
        let seconds = || saved_seconds + began.elapsed().as_secs_f64();
        let progress = ProgressDisplay::new("self-play", self.games - saved_games, "games");

        let start_game = |index: usize, rng: &mut Rng| {
            let start = Start::Left(self.moves_left.draw(self.board, rng));
            let plan = GamePlan {
                board: self.board,
                number: index as i64 + 1,
                start,
                sloppy_opening: false,
                for_training: false,
            };
            SelfPlay::new(plan, &players[0], rng)
        };
        let write = |index, game: SelfPlay| {
            progress.advance(1);
            let game = FinishedGame::of(game, seconds())?;
            journal.iter_mut().try_for_each(|journal| journal.append(&(index, &game)))?;
            output.add(in_order.add(index, game))
        };
        let played = play_all(&[&players[0], &players[1]], &unplayed, start_game, write, &progress, job);
        progress.finish();
        let Totals { games, rows, work, distinct, .. } = output.totals;
        match played {
            // The games that were finished are worth keeping.
            Err(error) if !error.is::<Stopped>() || games == 0 => return Err(error),
            _ => output.file.finish()?,
        }
        out_file::close(journal, games == self.games);

        let (repeats, seconds) = (games - distinct.len(), seconds());
        if rows == 0 {
            remark("No position had a choice to learn from, or was within the solver's reach.");
        }
        if self.json {
            let SearchCost { sims, evaluations } = work;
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

/// A game as it goes into the journal.
#[derive(Deserialize, Serialize)]
struct FinishedGame {
    /// As JSON Lines.
    rows: String,
    work: SearchCost,
    fingerprint: u64,
    /// The command's time so far.
    seconds: f64,
}

impl FinishedGame {
    fn of(game: SelfPlay, seconds: f64) -> Result<FinishedGame> {
        let work = game.work;
        let fingerprint = fingerprint((), game.game().moves());
        let mut rows = String::new();
        for row in game.into_rows() {
            rows += &serde_json::to_string(&row)?;
            rows.push('\n');
        }
        Ok(FinishedGame { rows, work, fingerprint, seconds })
    }
}

#[derive(Default)]
struct Totals {
    games: usize,
    rows: usize,
    work: SearchCost,
    distinct: HashSet<u64>,
}

struct Output {
    file: RowWriter,
    totals: Totals,
}

impl Output {
    fn add(&mut self, games: Vec<FinishedGame>) -> Result<()> {
        for game in games {
            self.totals.games += 1;
            self.totals.rows += game.rows.lines().count();
            self.totals.work += game.work;
            self.totals.distinct.insert(game.fingerprint);
            self.file.write_text(game.rows.as_bytes())?;
        }
        Ok(())
    }
}
