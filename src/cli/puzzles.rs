use std::path::Path;

use anyhow::{Result, bail, ensure};
use dotzero_core::game::Line;
use dotzero_core::notation::moves::describe;
use dotzero_core::notation::picture::Picture;
use dotzero_core::words::{counted, joined, nearest, percent, printable, quoted, unknown};
use serde_json::json;

use super::on_interrupt;
use super::options::{PlayerOptions, parsed};
use super::output::{interval, remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use crate::base::progress::Progress;
use crate::base::threads::JobOptions;
use crate::dataset::{PositionSource, SUITES, Suite};
use crate::evaluate::puzzles::{Attempt, Puzzle, attempt};
use crate::evaluate::score::wilson;
use crate::network::Backend;
use crate::player::{Player, PlayerSpec};

/// The solver would settle every puzzle whatever the model, so it stays off.
const DEFAULT_PLAYERS: [&str; 2] = ["net", "mcts:solve=0"];
/// With more puzzles than this, the table shows only the totals.
const LISTED: usize = 40;

/// Scores players on positions with known answers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero puzzles --model runs/long
  dotzero puzzles 5x5-late my-puzzles.jsonl --player hard --player mcts:sims=400,solve=0,model=runs/long")]
pub struct Args {
    /// Built-in suites, or files of position rows
    #[arg(value_name = "SUITE|FILE", default_value = "berlekamp")]
    sources: Vec<String>,
    /// May be given several times
    #[arg(long, value_name = "SPEC", default_values = DEFAULT_PLAYERS, value_parser = parsed::<PlayerSpec>)]
    player: Vec<PlayerSpec>,
    /// Only the puzzle with this name. May be given several times
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Lists the puzzles and the built-in suites, and plays nothing
    #[arg(long)]
    list: bool,
    /// Draws each puzzle with the expected and the chosen lines
    #[arg(long)]
    show: bool,
    /// Fails if a player solves fewer than this many
    #[arg(long, value_name = "N")]
    require: Option<usize>,
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut set = Set::read(&self.sources)?;
        if self.show && (self.json || self.list) {
            remark("--show has no effect with --json or --list.");
        }
        if self.require.is_some() && self.list {
            remark("--require has no effect with --list.");
        }
        set.keep_only(&self.only)?;
        if self.list {
            return set.list(self.json);
        }
        let stop = on_interrupt();
        let (players, job) = self.playing.load(&self.player, &stop)?;
        let results = set.attempt(&players, job)?;
        if self.show && !self.json {
            set.draw(&results)?;
        }
        set.report(&results, self.json)?;
        for (label, attempts) in &results {
            let (solved, required) = (solved(attempts), self.require.unwrap_or(0));
            ensure!(
                solved >= required,
                "{label} solved {solved} of {}, and {required} are required",
                attempts.len()
            );
        }
        Ok(())
    }
}

/// The table that ends a training run.
pub fn berlekamp_table(model: &Path, backend: Backend, job: JobOptions, json: bool) -> Result<()> {
    let set = Set::read(&["berlekamp".into()])?;
    let players = DEFAULT_PLAYERS.iter().map(|spec| Player::load(spec.parse()?, Some(model), backend));
    set.report(&set.attempt(&players.collect::<Result<Vec<_>>>()?, job)?, json)
}

/// Each player's label, and its attempt at each puzzle.
type Results = Vec<(String, Vec<Attempt>)>;

fn solved<'a>(attempts: impl IntoIterator<Item = &'a Attempt>) -> usize {
    attempts.into_iter().filter(|attempt| attempt.correct).count()
}

#[derive(Default)]
struct Set {
    puzzles: Vec<Puzzle>,
    /// Each puzzle's suite and name.
    names: Vec<(String, String)>,
    skipped: usize,
}

impl Set {
    fn read(sources: &[String]) -> Result<Set> {
        let mut set = Set::default();
        let progress = ProgressDisplay::new("reading", 0, "rows");
        for typed in sources {
            let (suite, mut source) = (
                Suite::named(typed).map_or(typed.as_str(), |suite| suite.name),
                PositionSource::open_set(typed)?,
            );
            let stem = Path::new(suite).file_prefix().unwrap_or_default().to_string_lossy();
            for number in 1.. {
                let Some(found) = source.next()? else { break };
                progress.advance(1);
                let name = found.row.name.clone().unwrap_or_else(|| format!("{stem}-{number}"));
                match Puzzle::from_row(found.row) {
                    Some(puzzle) => {
                        set.puzzles.push(puzzle);
                        set.names.push((suite.into(), name));
                    }
                    None => set.skipped += 1,
                }
            }
        }
        progress.finish();
        if set.puzzles.is_empty() {
            remark(
                "There is no puzzle here: a row needs `answers`, or `margins` whose lines differ in result.",
            );
        }
        Ok(set)
    }

    fn keep_only(&mut self, wanted: &[String]) -> Result<()> {
        // `Berlekamp-003` is `berlekamp-3`.
        let plain = |name: &str| match name.trim().to_lowercase().rsplit_once('-') {
            Some((stem, number)) => format!("{stem}-{}", number.trim_start_matches('0')),
            None => name.trim().to_lowercase(),
        };
        let names: Vec<&str> = self.names.iter().map(|(_, name)| name.as_str()).collect();
        if let Some(missing) =
            wanted.iter().find(|wanted| !names.iter().any(|name| plain(name) == plain(wanted)))
        {
            match nearest(missing, &names) {
                Some(name) => return Err(unknown("puzzle", missing, &[name])),
                None => bail!("unknown puzzle {}; --list shows the names", quoted(missing)),
            }
        } else if !wanted.is_empty() {
            let all = self.puzzles.drain(..).zip(self.names.drain(..));
            (self.puzzles, self.names) =
                all.filter(|(_, (_, name))| wanted.iter().any(|w| plain(w) == plain(name))).unzip();
            self.skipped = 0;
        }
        Ok(())
    }

    fn list(&self, json: bool) -> Result<()> {
        let all = self.puzzles.iter().zip(&self.names);
        if json {
            return all.into_iter().try_for_each(|(puzzle, (suite, name))| {
                say_json(&json!({"suite": suite, "name": name, "board": puzzle.row.game.board(), "answers": puzzle.answers}))
            });
        }
        let row = |(puzzle, (_, name)): (&Puzzle, &(String, String))| {
            let position = puzzle.row.position();
            vec![
                name.clone(),
                position.board().to_string(),
                position.free_count().to_string(),
                answers(puzzle),
            ]
        };
        say_table(&["puzzle", "board", ">free", "answers"], all.map(row))?;
        say("")?;
        say_table(
            &["built-in suite", ""],
            SUITES.iter().map(|suite| vec![suite.name.into(), suite.about.into()]),
        )
    }

    fn attempt(&self, players: &[Player], job: JobOptions) -> Result<Results> {
        let of_player = |player: &Player| {
            let progress = ProgressDisplay::new(&player.spec.label, self.puzzles.len(), "puzzles");
            Ok((player.spec.label.clone(), attempt(player, &self.puzzles, job, || progress.advance(1))?))
        };
        players.iter().map(of_player).collect()
    }

    fn draw(&self, results: &Results) -> Result<()> {
        for (at, (puzzle, (_, name))) in self.puzzles.iter().zip(&self.names).enumerate() {
            let game = &puzzle.row.game;
            let panel = |title: String, marked: &[Line]| {
                [vec![title], Picture { marked, coordinates: true, ..Picture::default() }.rows(game)].concat()
            };
            let mut panels = vec![
                panel(format!("{} to move", game.position().mover()), &[]),
                panel("expected".into(), &puzzle.answers),
            ];
            panels.extend(results.iter().map(|(label, attempts)| {
                panel(
                    format!("{label}: {}", if attempts[at].correct { "right" } else { "wrong" }),
                    &[attempts[at].line],
                )
            }));
            say(printable(name))?;
            let row = |row: usize| panels.iter().map(|panel| format!("{}  ", panel[row])).collect::<Vec<_>>();
            say_table(&row(0), (1..panels[0].len()).map(row))?;
            say("")?;
        }
        Ok(())
    }

    fn report(&self, results: &Results, json: bool) -> Result<()> {
        if json {
            return results.iter().try_for_each(|(label, attempts)| self.report_json(label, attempts));
        }
        if self.puzzles.len() <= LISTED {
            let labels = results.iter().map(|(label, _)| label.as_str());
            let row = |(at, puzzle): (usize, &Puzzle)| {
                let chosen = results.iter().map(|(_, attempts)| {
                    let verdict = if attempts[at].correct { "ok   " } else { "WRONG" };
                    format!("{verdict} {}", describe(puzzle.row.game.board(), attempts[at].line))
                });
                [self.names[at].1.clone(), answers(puzzle)].into_iter().chain(chosen).collect()
            };
            say_table(
                &["puzzle", "answers"].into_iter().chain(labels).collect::<Vec<_>>(),
                self.puzzles.iter().enumerate().map(row),
            )?;
            say("")?;
        }
        let mut rows = Vec::new();
        for (label, attempts) in results {
            let named: Vec<_> = self.names.iter().map(|(suite, _)| suite).zip(attempts).collect();
            for suite in named.chunk_by(|a, b| a.0 == b.0) {
                let (attempts, total) = (suite.iter().map(|(_, attempt)| *attempt), suite.len());
                let share = solved(attempts.clone()) as f64 / total as f64;
                rows.push(vec![
                    label.clone(),
                    suite[0].0.clone(),
                    format!("{} of {total}", solved(attempts.clone())),
                    percent(share),
                    interval(wilson(share, total as f64)),
                    attempts.map(|attempt| attempt.boxes_lost).sum::<u32>().to_string(),
                ]);
            }
        }
        say_table(&["player", "suite", ">solved", ">share", ">95 % interval", ">boxes lost"], rows)?;
        if self.skipped > 0 {
            say(format!(
                "Skipped: {} with no answers, and no lines that differ in result.",
                counted(self.skipped, "row")
            ))?;
        }
        Ok(())
    }

    fn report_json(&self, player: &str, attempts: &[Attempt]) -> Result<()> {
        for ((puzzle, (suite, name)), attempt) in self.puzzles.iter().zip(&self.names).zip(attempts) {
            say_json(&json!({
                "player": player, "suite": suite, "name": name, "line": attempt.line,
                "answers": puzzle.answers, "correct": attempt.correct, "seconds": attempt.time.as_secs_f64(),
            }))?;
        }
        say_json(&json!({
            "summary": true, "player": player, "solved": solved(attempts), "total": attempts.len(),
            "skipped": self.skipped, "boxes_lost": attempts.iter().map(|attempt| attempt.boxes_lost).sum::<u32>(),
        }))
    }
}

fn answers(puzzle: &Puzzle) -> String {
    const SHOWN: usize = 4;
    let shown = puzzle.answers.iter().take(SHOWN).map(|&line| describe(puzzle.row.game.board(), line));
    joined(shown, ", ") + if puzzle.answers.len() > SHOWN { ", …" } else { "" }
}
