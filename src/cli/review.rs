use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_core::game::{Board, Outcome};
use dotzero_core::notation::moves::describe;
use dotzero_core::words::counted;
use serde_json::json;

use super::on_interrupt;
use super::options::{POSITION, PlayerOptions, PositionOptions, parsed};
use super::out_file::{self, ROWS};
use super::output::{remark, say, say_json, say_table};
use super::progress::ProgressDisplay;
use crate::analysis::review::{Effect, Verdict, decisive, puzzle, review};
use crate::base::progress::Progress;
use crate::dataset::RowWriter;
use crate::player::PlayerSpec;

/// Goes through a game move by move, and says where it was lost
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero review game.dbl
  dotzero review games.jsonl --row 7 --player mcts:time=1s --puzzles mistakes.jsonl")]
pub struct Args {
    #[arg(help = POSITION)]
    position: String,
    #[command(flatten)]
    choice: PositionOptions,
    /// Who judges the moves that the solver does not reach
    #[arg(long, value_name = "SPEC", default_value = "mcts", value_parser = parsed::<PlayerSpec>)]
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
    pub fn run(self) -> Result<()> {
        let game = self.choice.read(&self.position)?.game;
        ensure!(
            !game.moves().is_empty(),
            "there are no moves to review; give a game's lines in order, or use `dotzero analyse` on a position"
        );
        let inputs = [self.playing.inputs([&self.player]), vec![self.position.clone().into()]].concat();
        self.puzzles.iter().try_for_each(|out| out_file::prepare(out, &inputs, ROWS))?;
        let (stop, out) = (on_interrupt(), self.puzzles.as_deref().map(RowWriter::create).transpose()?);
        let (player, job) = self.playing.load_one(&self.player, &stop)?;
        let progress = ProgressDisplay::new("reviewing", game.moves().len(), "moves");
        let verdicts = review(&game, &player, job, || progress.advance(1))?;
        progress.finish();
        if let Some((mut out, path)) = out.zip(self.puzzles) {
            let mistakes: Vec<_> = verdicts.iter().filter(|verdict| verdict.is_proven_mistake()).collect();
            let progress = ProgressDisplay::new("solving", mistakes.len(), "puzzles");
            let mut written = 0;
            for mistake in &mistakes {
                match puzzle(&game, mistake, &player, job)? {
                    Some(row) => {
                        out.write(&row)?;
                        written += 1;
                    }
                    None => progress.aside(|| {
                        remark(format!("Move {} gives no puzzle: it is too hard to solve.", mistake.number))
                    }),
                }
                progress.advance(1);
            }
            progress.finish();
            out.finish()?;
            remark(format!("Wrote {} to {}.", counted(written, "puzzle"), path.display()));
        }
        if self.json { print_json(&verdicts) } else { print_table(&verdicts, game.board()) }
    }
}

fn first_losing(verdicts: &[Verdict]) -> Option<&Verdict> {
    verdicts.iter().find(|verdict| verdict.outcomes().is_some() && verdict.is_losing())
}

fn print_json(verdicts: &[Verdict]) -> Result<()> {
    for verdict in verdicts {
        let [best_value, value] = [0, 1].map(|at| verdict.values().map(|values| values[at]));
        say_json(&json!({
            "move": verdict.number, "mover": verdict.mover.to_string(), "line": verdict.line, "best": verdict.best,
            "value": value, "best_value": best_value, "boxes_lost": verdict.boxes_lost(),
            "proven": verdict.is_proven(), "losing": verdict.is_losing(),
            "outcome_proven": verdict.outcomes().is_some(),
        }))?;
    }
    let [first, last] = [first_losing(verdicts), decisive(verdicts)].map(|found| found.map(|v| v.number));
    let is_proven = decisive(verdicts).map(|verdict| verdict.outcomes().is_some());
    say_json(
        &json!({"summary": true, "first_losing_move": first, "decisive_move": last, "decisive_proven": is_proven}),
    )
}

fn print_table(verdicts: &[Verdict], board: Board) -> Result<()> {
    let row = |verdict: &Verdict| {
        let (value, cost) = match (verdict.effect, verdict.boxes_lost()) {
            (Effect::Proven([_, lead]), Some(lost)) => {
                let value = format!("{} {lead:+}", Outcome::of(lead).name()).replace(" +0", "");
                (value, (lost > 0).then(|| counted(lost, "box")))
            }
            (Effect::Decided([best, played]), _) => {
                (played.name().into(), (played < best).then(|| format!("the {}", best.name())))
            }
            (Effect::Estimated([best, played]), _) => {
                (format!("{played:+.2}"), (best - played >= 0.005).then(|| format!("{:.2}", best - played)))
            }
            _ => Default::default(),
        };
        let only_if = |holds: bool, text: &str| if holds { text.to_owned() } else { String::new() };
        vec![
            verdict.number.to_string(),
            verdict.mover.to_string(),
            describe(board, verdict.line),
            only_if(verdict.best != verdict.line, &describe(board, verdict.best)),
            value,
            cost.unwrap_or_default(),
            only_if(verdict.outcomes().is_some(), if verdict.is_proven() { "yes" } else { "result" }),
            only_if(
                verdict.is_losing(),
                if verdict.outcomes().is_some() { "loses" } else { "seems to lose" },
            ),
        ]
    };
    say_table(&[">move", "by", "played", "best", ">value", ">cost", "proven", ""], verdicts.iter().map(row))?;
    let tell = |verdict: &Verdict| {
        let [line, best] = [verdict.line, verdict.best].map(|line| describe(board, line));
        format!("move {}, where {} drew {line} and not {best}", verdict.number, verdict.mover)
    };
    let (first, last) = (first_losing(verdicts), decisive(verdicts));
    say(match first {
        Some(first) => format!("\nThe first losing line that is proven is {}.", tell(first)),
        None => "\nNo line is proven to lose a game that was not lost before it.".into(),
    })?;
    match last {
        Some(last) if last.outcomes().is_some() => {
            return say(format!("The game was lost at {}.", tell(last)));
        }
        Some(last) => {
            say(format!("By the search's estimate, which is no proof, the game was lost at {}.", tell(last)))?
        }
        None => {}
    }
    let earliest = verdicts.iter().rev().map_while(|verdict| Some((verdict, verdict.outcomes()?))).last();
    match earliest.filter(|(verdict, _)| verdict.number > 1) {
        Some((Verdict { number, mover, .. }, [outcome, _])) => say(format!(
            "The proofs reach back to move {number}, which perfect play makes a {} for {mover}. A larger budget reaches further.",
            outcome.name()
        )),
        None => Ok(()),
    }
}
