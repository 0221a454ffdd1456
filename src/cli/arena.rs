use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Board, Game, Outcome, Side};
use dotzero_core::words::{counted, joined, percent, significant};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::on_interrupt;
use super::options::{PlayerOptions, count, identities, parsed};
use super::out_file::{self, ROWS};
use super::output::{interval, remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use crate::base::in_order::InOrder;
use crate::base::progress::Progress;
use crate::dataset::{Row, RowWriter};
use crate::evaluate::arena::{Match, MatchGame, MatchResult, OPENING};
use crate::evaluate::score::ratings;
use crate::player::PlayerSpec;

/// Plays matches, with confidence intervals and Elo
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero arena net:model=runs/long hard --games 1000
  dotzero arena easy medium hard solver --out games.jsonl
  dotzero arena mcts:time=100ms 'ugi:time=100ms,cmd=./other-engine' --model runs/long")]
pub struct Args {
    /// Two players, or more for a round robin
    #[arg(value_name = "SPEC", num_args = 2.., required = true, value_parser = parsed::<PlayerSpec>)]
    players: Vec<PlayerSpec>,
    /// For each pair. Each opening is played from both sides
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = count)]
    games: usize,
    /// WxH in boxes
    #[arg(long, default_value = "5x5", value_parser = parsed::<Board>)]
    board: Board,
    /// The random safe lines that each game begins with
    #[arg(long, value_name = "LINES", default_value_t = OPENING)]
    opening: usize,
    /// Keeps every game as a position row. After a kill, the same command carries on
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

type Results = Vec<([usize; 2], MatchResult)>;

impl Args {
    pub fn run(self) -> Result<()> {
        let stop = on_interrupt();
        if let Some(path) = &self.out {
            out_file::prepare(path, &self.playing.inputs(&self.players), ROWS)?;
        }
        let players = self.playing.players(&self.players)?;
        self.playing.remark_on_board(&players, self.board);
        let mut out = self.out.as_deref().map(RowWriter::create).transpose()?;
        let command = ("arena", identities(&players), self.games, self.board.to_string(), self.opening);
        let (mut journal, seed) = match &self.out {
            Some(path) => out_file::journal(path, command, self.playing.machine.seed.seed)?,
            None => (None, self.playing.machine.seed.or_drawn()),
        };
        let job = self.playing.announce(seed, &stop)?;

        let pairs = (0..players.len()).flat_map(|a| (a + 1..players.len()).map(move |b| [a, b]));
        let mut results: Results = pairs.map(|pair| (pair, MatchResult::default())).collect();
        let all_games = results.len() * self.games;
        let pairs: Vec<[usize; 2]> = results.iter().map(|&(pair, _)| pair).collect();

        // Games are numbered through all matches.
        let mut in_order = InOrder::new();
        let mut number = 0;
        let mut count = |due: Vec<MatchGame>| {
            for bout in due {
                let (pair, tally) = &mut results[number / self.games];
                number += 1;
                tally.add(&bout);
                if let Some(out) = &mut out {
                    out.write(&game_row(&bout, number, self.labels(*pair))?)?;
                }
            }
            Ok(())
        };
        if let Some(journal) = &mut journal {
            journal.replay(|(index, saved): (usize, SavedGame)| {
                count(in_order.add(index, saved.restore(self.board)?))
            })?;
        }
        let missing = in_order.missing(all_games);
        if missing.len() < all_games {
            remark(format!("Carrying on after {}.", counted(all_games - missing.len(), "game")));
        }

        let progress = ProgressDisplay::new("arena", missing.len(), "games");
        for unplayed in missing.chunk_by(|a, b| a / self.games == b / self.games) {
            let pair = pairs[unplayed[0] / self.games];
            let first = unplayed[0] - unplayed[0] % self.games;
            let keep = |index: usize, bout: MatchGame| {
                let index = first + index;
                progress.advance(1);
                if let Some((loser, cause)) = &bout.forfeit {
                    let label = self.labels(pair)[*loser];
                    progress.aside(|| remark(format!("Game {}: {label} forfeits: {cause}", index + 1)));
                }
                if let Some(journal) = &mut journal {
                    journal.append(&(index, SavedGame::of(&bout)))?;
                }
                count(in_order.add(index, bout))
            };

            let players = pair.map(|at| &players[at]);
            let contest = Match { players, boards: &[self.board], games: self.games, opening: self.opening };
            let indices: Vec<usize> = unplayed.iter().map(|index| index - first).collect();
            contest.play_some(&indices, job, &progress, keep)?;
        }
        progress.finish();

        // After an interruption, the games that were finished still count.
        results.retain(|(_, tally)| tally.score.games() > 0);
        if !results.is_empty() {
            out.map(RowWriter::finish).transpose()?;
            out_file::close(journal, number == all_games);
            if self.json { self.print_json(&results) } else { self.print_tables(&results) }?;
        }
        Ok(stop.check()?)
    }

    fn labels(&self, pair: [usize; 2]) -> [&str; 2] {
        pair.map(|at| self.players[at].label.as_str())
    }

    fn print_json(&self, results: &Results) -> Result<()> {
        results.iter().try_for_each(|(pair, tally)| {
            let ([a, b], score) = (self.labels(*pair), &tally.score);
            let [as_first, as_second] = tally.by_side.map(|[losses, draws, wins]| json!({"wins": wins, "draws": draws, "losses": losses}));
            say_json(&json!({
                "a": a, "b": b, "games": score.games(),
                "wins": tally.count(Outcome::Win), "draws": tally.count(Outcome::Draw), "losses": tally.count(Outcome::Loss),
                "share": score.share(), "interval": score.interval(), "elo": score.elo(),
                "as_first": as_first, "as_second": as_second, "mean_margin": tally.margins.mean(),
                "seconds_a_move": tally.seconds_a_move(), "repeats": tally.repeats, "forfeits": tally.forfeits,
                "board": self.board,
            }))
        })
    }

    fn print_tables(&self, results: &Results) -> Result<()> {
        let record = |[losses, draws, wins]: [u32; 3]| format!("{wins}-{draws}-{losses}");
        let with_labels = |pair: &[usize; 2], figures: Vec<String>| {
            [self.labels(*pair).map(String::from).to_vec(), figures].concat()
        };
        let main = results.iter().map(|(pair, tally)| {
            let counts =
                [Outcome::Win, Outcome::Draw, Outcome::Loss].map(|outcome| tally.count(outcome).to_string());
            let (score, elo) =
                (&tally.score, tally.score.elo().map_or("-".into(), |elo| format!("{elo:+.0}")));
            let figures = [
                &[self.board.to_string(), score.games().to_string()][..],
                &counts,
                &[percent(score.share()), interval(score.interval()), elo],
            ];
            with_labels(pair, figures.concat())
        });
        say_table(
            &[
                "a",
                "b",
                "board",
                ">games",
                ">wins",
                ">draws",
                ">losses",
                ">a's share",
                ">95 % interval",
                ">Elo",
            ],
            main,
        )?;
        let details = results.iter().map(|(pair, tally)| {
            let margin = tally.margins.mean().map_or("-".into(), |mean| format!("{mean:+.2}"));
            let times = joined(tally.seconds_a_move().map(|seconds| significant(1000.0 * seconds)), " / ");
            let [first, second] = tally.by_side.map(record);
            with_labels(
                pair,
                vec![first, second, margin, times, tally.repeats.to_string(), joined(tally.forfeits, " / ")],
            )
        });
        say("")?;
        say_table(
            &[
                "a",
                "b",
                ">a first (w-d-l)",
                ">a second",
                ">mean margin",
                ">ms a move",
                ">repeats",
                ">forfeits",
            ],
            details,
        )?;
        let count = self.players.len();
        if count > 2 && results.len() == count * (count - 1) / 2 {
            let scores: Vec<_> = results.iter().map(|(pair, tally)| (*pair, &tally.score)).collect();
            let mut rated: Vec<_> = ratings(count, &scores).into_iter().zip(&self.players).collect();
            rated.sort_by(|a, b| b.0.total_cmp(&a.0));
            say("")?;
            say_table(
                &["player", ">Elo"],
                rated.iter().map(|(elo, spec)| vec![spec.label.clone(), format!("{elo:+.0}")]),
            )?;
        }
        Ok(())
    }
}

/// The finished game, with who played A and B and how it went for A.
fn game_row(bout: &MatchGame, number: usize, labels: [&str; 2]) -> Result<Value> {
    let [first, second] = if bout.side == Side::A { labels } else { [labels[1], labels[0]] };
    let mut row =
        serde_json::to_value(Row { game_number: Some(number as i64), ..Row::new(bout.game.clone()) })?;
    (row["first"], row["second"]) = (first.into(), second.into());
    row["first_lead"] = bout.game.position().lead_of(Side::A).into();
    if let Some((loser, cause)) = &bout.forfeit {
        row["forfeit"] = format!("{}: {cause}", labels[*loser]).into();
    }
    Ok(row)
}

/// A finished game in the journal.
#[derive(Deserialize, Serialize)]
struct SavedGame {
    lines: Vec<usize>,
    is_first: bool,
    forfeit: Option<(usize, String)>,
    moves: [u32; 2],
    time: [Duration; 2],
}

impl SavedGame {
    fn of(bout: &MatchGame) -> SavedGame {
        SavedGame {
            lines: bout.game.moves().iter().map(|line| line.index()).collect(),
            is_first: bout.side == Side::A,
            forfeit: bout.forfeit.clone(),
            moves: bout.moves,
            time: bout.time,
        }
    }

    fn restore(self, board: Board) -> Result<MatchGame> {
        let lines = self.lines.into_iter().map(|number| board.line(number)).collect::<Result<Vec<_>>>()?;
        let side = if self.is_first { Side::A } else { Side::B };
        Ok(MatchGame {
            game: Game::from_moves(board, lines)?,
            side,
            forfeit: self.forfeit,
            moves: self.moves,
            time: self.time,
        })
    }
}
