//! `dotzero review`: a game move by move, and where it was lost.

mod many_games;
mod one_game;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_engine::analysis::review::{GameHeading, ReviewPart, ReviewRequest, owner_of};
use dotzero_engine::host::Progress;
use dotzero_engine::page::Replay;
use dotzero_engine::player::{PlayerSpec, inputs_of};

use super::options::{PlayerOptions, parsed};
use super::output::{remark, say_json};
use super::position_options::{POSITION, PositionOptions};
use super::progress::ProgressDisplay;
use crate::base::files::NewFile;
use crate::host::new_stop;
use crate::host::out_file::{self, FileKind};
use crate::server::replay_file;

/// Goes through games move by move, and says where they were lost
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero review game.dbl --html game.html
  dotzero review archive.txt more-games.txt --name Ada --puzzles mistakes.jsonl
  dotzero review games.jsonl --row 7 --player mcts:time=1s")]
pub struct Args {
    #[arg(value_name = "POSITION", required = true, help = POSITION)]
    positions: Vec<String>,
    #[command(flatten)]
    choice: PositionOptions,
    /// Who judges the moves that the solver does not reach
    #[arg(long, value_name = "SPEC", default_value_t = ReviewRequest::default().player, value_parser = parsed::<PlayerSpec>)]
    player: PlayerSpec,
    /// Saves the proven mistakes as puzzles
    #[arg(long, value_name = "FILE")]
    puzzles: Option<PathBuf>,
    /// Only the games and the mistakes of the player with this name
    #[arg(long)]
    name: Option<String>,
    /// Saves one game's review as a page that needs nothing else
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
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
            player: self.player.clone(),
            summarise: false,
            puzzles: self.puzzles.clone(),
            name: self.name.clone(),
            sources: self.positions.iter().map(PathBuf::from).collect(),
            model: self.playing.model(),
            seed: self.playing.seed(),
        };
        let games = self.choice.read_all(&self.positions)?.enumerate().map(|(index, game)| {
            ensure!(index == 0 || self.html.is_none(), "--html is for one game; choose it with --row");
            game
        });

        let stop = new_stop();
        let progress = ProgressDisplay::interruptible_once_started(&stop);
        let mut html = self.create_html_file(&request, &progress)?;

        let mut take = |part: ReviewPart| {
            if let ReviewPart::OneGame(review, input) = part
                && let Some((file, path)) = html.take().zip(self.html.as_ref()).filter(|_| !stop.is_due())
            {
                let players = GameHeading::of(input).players;
                let replay = Replay::of(&input.row.game, review, input.row.name.clone(), players)?;
                file.finish(replay_file(&replay)?.as_bytes())?;
                remark(format!("Wrote {}.", path.display()));
            }
            self.print(part, &request)
        };

        let host = self.playing.machine.host(&progress, &stop)?;
        request.run(games, |part| progress.aside(|| take(part)), host)
    }

    fn create_html_file(&self, request: &ReviewRequest, progress: &dyn Progress) -> Result<Option<NewFile>> {
        let Some(path) = &self.html else { return Ok(None) };
        ensure!(self.html != self.puzzles, "--html and --puzzles name the same file");

        let models = inputs_of(std::slice::from_ref(&request.player), request.model.as_ref());
        out_file::prepare(
            path,
            &[models, request.sources.clone()].concat(),
            FileKind("HTML", &["html", "htm"]),
            progress,
        )?;
        NewFile::create(path).map(Some)
    }

    fn print(&self, part: ReviewPart, request: &ReviewRequest) -> Result<()> {
        match part {
            _ if self.json => part.rows().iter().try_for_each(say_json),
            ReviewPart::OneGame(review, input) => one_game::print_review(review, &input.row.game),
            ReviewPart::Game(row, game) => many_games::print_game(&row, game),
            ReviewPart::Players(players) => {
                let named =
                    players.iter().find(|summary| self.name.is_some() && request.is_about(&summary.player));
                many_games::print_players(&players, named.or(owner_of(&players)))
            }
        }
    }
}
