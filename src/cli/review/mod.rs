//! `dotzero review`: a game move by move, and where it was lost.

mod many_games;
mod one_game;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_core::words::counted;

use self::many_games::ManyGames;
use super::on_interrupt;
use super::options::{PlayerOptions, parsed};
use super::out_file::{self, ROWS};
use super::output::remark;
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::analysis::review::{compare_moves, ensure_has_moves, mistakes_as_puzzles, review};
use crate::dataset::{InputRow, RowWriter};
use crate::player::PlayerSpec;

/// Reviewing so many takes days.
const MOST_GAMES: usize = 100_000;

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
    pub fn wants_libtorch(&self) -> bool {
        self.playing.wants_libtorch([&self.player])
    }

    pub fn run(self) -> Result<()> {
        let games = self.read_games()?;
        if let Some(path) = &self.puzzles {
            let mut inputs = self.playing.inputs([&self.player]);
            inputs.push(PathBuf::from(&self.position));
            out_file::prepare(path, &inputs, ROWS)?;
        }

        let stop = on_interrupt();
        let out = self.puzzles.as_deref().map(RowWriter::create).transpose()?;
        let (player, job) = self.playing.load_one(&self.player, &stop)?;

        // A summary shows no explanations.
        let review_one = if games.len() == 1 { review } else { compare_moves };
        let mut many = ManyGames::new(self.json);
        let mut puzzles = Vec::new();

        let reviewed: Result<()> = (1..).zip(&games).try_for_each(|(number, input)| {
            let game = &input.row.game;
            let review = review_one(game, &player, &ProgressDisplay::idle(), job)?;

            match games.len() {
                1 if self.json => one_game::print_json(&review)?,
                1 => one_game::print_review(&review, game.board())?,
                _ => many.add(number, input, &review)?,
            }
            stop.check()?;

            if out.is_some() {
                for mut puzzle in mistakes_as_puzzles(game, &review, &player, &ProgressDisplay::idle(), job)?
                {
                    puzzle.name = puzzle
                        .name
                        .map(|name| if games.len() > 1 { format!("row-{number}-{name}") } else { name });
                    puzzles.push(puzzle);
                }
            }
            Ok(())
        });

        // After an interruption, the games that were finished still count.
        many.conclude()?;
        if let Some((mut out, path)) =
            out.zip(self.puzzles).filter(|_| reviewed.is_ok() || !puzzles.is_empty())
        {
            puzzles.iter().try_for_each(|puzzle| out.write(puzzle))?;
            out.finish()?;
            remark(format!("Wrote {} to {}.", counted(puzzles.len(), "puzzle"), path.display()));
        }
        reviewed
    }

    fn read_games(&self) -> Result<Vec<InputRow>> {
        let mut games = Vec::new();
        for input in self.choice.read_all(&self.position)? {
            let input = input?;
            ensure!(games.len() < MOST_GAMES, "there are more than the limit of {MOST_GAMES} games here");
            games.push(input);
        }

        ensure_has_moves(&games)?;
        Ok(games)
    }
}
