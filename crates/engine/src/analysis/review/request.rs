//! The use case `review`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use dotzero_core::game::Board;
use dotzero_core::words::counted;
use serde::Deserialize;
use serde_json::{Value, json};

use super::mistakes::mistakes_as_puzzles;
use super::players::PlayerSummaries;
use super::{GameRow, PlayerSummary, Review, compare_moves, review};
use crate::host::{Host, RowFile, Stop};
use crate::player::{ModelSource, PlayerKind, PlayerSpec, inputs_of, load_players, start_job};
use crate::rows::{InputRow, Row};

/// Reviewing so many takes days.
const MOST_GAMES: usize = 100_000;

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewRequest {
    /// Who judges the moves that the solver does not reach.
    pub player: PlayerSpec,
    /// Whether even a single game gets just its summary, as each of many does.
    pub summarise: bool,
    /// A file for the proven mistakes, as puzzles.
    pub puzzles: Option<PathBuf>,
    /// The file that the games come from, which `puzzles` must not replace.
    pub source: Option<PathBuf>,
    /// For a player that names none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for ReviewRequest {
    fn default() -> ReviewRequest {
        ReviewRequest {
            player: PlayerSpec::new(PlayerKind::Mcts),
            summarise: false,
            puzzles: None,
            source: None,
            model: None,
            seed: None,
        }
    }
}

/// A part of the answer. Each is given as soon as it is done, so that a later failure loses none.
pub enum ReviewPart<'a> {
    /// The only game, move by move.
    OneGame(&'a Review, Board),
    /// One of many games.
    Game(GameRow),
    /// The last part, after many games.
    Players(Vec<PlayerSummary>),
}

impl ReviewPart<'_> {
    pub fn rows(&self) -> Vec<Value> {
        match self {
            ReviewPart::OneGame(review, _) => {
                let summary = review.is_whole().then(|| json!(review.summary()));
                review.moves.iter().map(|reviewed| json!(reviewed)).chain(summary).collect()
            }
            ReviewPart::Game(game) => vec![json!(game)],
            ReviewPart::Players(players) => players.iter().map(|player| json!(player)).collect(),
        }
    }
}

impl ReviewRequest {
    /// If it fails or is stopped, `show` and the file of puzzles still get what was found until then.
    pub fn run(
        &self,
        games: impl Iterator<Item = Result<InputRow>>,
        mut show: impl FnMut(ReviewPart) -> Result<()>,
        host: Host,
    ) -> Result<()> {
        let games = read_games(games, host.stop)?;
        let specs = &[self.player.for_a_person()];
        let players = load_players(specs, self.model.as_ref(), host)?;

        let mut inputs = inputs_of(specs, self.model.as_ref());
        inputs.extend(self.source.clone());
        let file = self
            .puzzles
            .as_ref()
            .map(|path| host.storage.create(path, &inputs, host.progress))
            .transpose()?;

        let job = start_job(&players, self.seed, host);
        let is_one = games.len() == 1 && !self.summarise;
        let mut summaries = PlayerSummaries::default();
        let mut puzzles = Vec::new();

        let mut reviewed = (1..).zip(&games).try_for_each(|(number, input)| {
            let game = &input.row.game;
            // A summary shows no explanations.
            let review_one = if is_one { review } else { compare_moves };
            let review = &review_one(game, &players[0], host.progress, job)?;

            if is_one {
                show(ReviewPart::OneGame(review, game.board()))?;
            } else {
                show(ReviewPart::Game(summaries.add(number, input, review)))?;
            }
            job.stop.check()?;

            if file.is_some() {
                let prefix = if games.len() > 1 { format!("row-{number}-") } else { String::new() };
                for row in mistakes_as_puzzles(game, review, &players[0], host.progress, job)? {
                    puzzles.push(Row { name: row.name.map(|name| format!("{prefix}{name}")), ..row });
                }
            }
            anyhow::Ok(())
        });

        if !is_one {
            reviewed = reviewed.and(show(ReviewPart::Players(summaries.0)));
        }
        if let Some((file, path)) = file.zip(self.puzzles.as_ref())
            && (reviewed.is_ok() || !puzzles.is_empty())
        {
            write_puzzles(file, &puzzles)?;
            host.progress.remark(format!(
                "Wrote {} to {}.",
                counted(puzzles.len(), "puzzle"),
                path.display()
            ));
        }
        reviewed
    }
}

fn read_games(games: impl Iterator<Item = Result<InputRow>>, stop: &Stop) -> Result<Vec<InputRow>> {
    let games: Vec<InputRow> =
        games.take(MOST_GAMES + 1).take_while(|_| !stop.is_due()).collect::<Result<_>>()?;
    stop.check()?;

    ensure!(games.len() <= MOST_GAMES, "there are more than the limit of {MOST_GAMES} games here");
    ensure!(
        games.iter().any(|input| !input.row.game.moves().is_empty()),
        "there are no moves to review; give a game's lines in order, or analyse the position"
    );
    Ok(games)
}

fn write_puzzles(mut file: Box<dyn RowFile>, puzzles: &[Row]) -> Result<()> {
    puzzles.iter().try_for_each(|puzzle| file.write(puzzle))?;
    file.finish()
}
