//! The use case `puzzles`.

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Breakdown, ClassScore, PairedDifference, PlayerResults, PuzzleSet, score_player};
use crate::host::Host;
use crate::player::{ModelSource, PlayerKind, PlayerSpec, load_players, start_job};
use crate::rows::InputRow;

/// The suite of rows that come from no file.
const UNNAMED_SUITE: &str = "rows";

/// Scores players on positions with known answers.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PuzzlesRequest {
    /// With none, it is Berlekamp's problems.
    pub sources: Vec<PuzzleSource>,
    /// With none, it is the network alone, and its search without the solver.
    pub players: Option<Vec<PlayerSpec>>,
    /// Only the puzzles with these names, if there are any.
    pub only: Vec<String>,
    /// Adds a score for each class of puzzles, by each of these.
    pub by: Vec<Breakdown>,
    /// Adds the paired difference between every two players.
    pub paired: bool,
    /// For the players that name none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub enum PuzzleSource {
    /// A built-in suite, or a file.
    Named(String),
    Rows(Vec<InputRow>),
}

impl From<String> for PuzzleSource {
    fn from(name: String) -> PuzzleSource {
        PuzzleSource::Named(name)
    }
}

pub struct PuzzleScores {
    pub set: PuzzleSet,
    pub players: Vec<PlayerResults>,
    pub classes: Vec<ClassScore>,
    pub differences: Vec<PairedDifference>,
    /// Why the other players have no score, if one failed or the work was stopped.
    pub failure: Option<anyhow::Error>,
}

impl PuzzleScores {
    /// For each player, a row a puzzle and then a summary. Then the classes and the differences.
    pub fn rows(&self) -> impl Iterator<Item = Value> {
        let of_players = self.players.iter().flat_map(|PlayerResults { attempts, summary }| {
            attempts.iter().map(|attempt| json!(attempt)).chain([json!(summary)])
        });
        of_players
            .chain(self.classes.iter().map(|row| json!(row)))
            .chain(self.differences.iter().map(|row| json!(row)))
    }
}

impl PuzzlesRequest {
    pub fn players(&self) -> Vec<PlayerSpec> {
        self.players
            .clone()
            .unwrap_or_else(|| vec![PlayerSpec::new(PlayerKind::Net), PlayerSpec::search_alone()])
    }

    /// The puzzles alone.
    pub fn read(&self, host: Host) -> Result<PuzzleSet> {
        let berlekamp = [PuzzleSource::Named("berlekamp".into())];
        let mut set = PuzzleSet::default();
        host.progress.begin("reading", 0, "rows");

        for source in if self.sources.is_empty() { &berlekamp[..] } else { &self.sources } {
            match source {
                PuzzleSource::Named(name) => {
                    let (suite, rows) = host.storage.suite(name)?;
                    set.add_rows(&suite, rows, host)?;
                }
                PuzzleSource::Rows(rows) => {
                    set.add_rows(UNNAMED_SUITE, rows.iter().cloned().map(Ok), host)?
                }
            }
        }

        if set.puzzles.is_empty() {
            host.progress.remark(
                "There is no puzzle here: a row needs `answers`, or `margins` whose lines differ in result.",
            );
        }
        if !self.only.is_empty() {
            set.keep_only(&self.only)?;
        }
        Ok(set)
    }

    pub fn run(&self, host: Host) -> Result<PuzzleScores> {
        let set = self.read(host)?;
        let players = load_players(&self.players(), self.model.as_ref(), host)?;
        let job = start_job(&players, self.seed, host);

        let mut results = Vec::new();
        let score =
            |player| score_player(&set, player, host.progress, job).map(|scored| results.push(scored));
        let failure = players.iter().try_for_each(score).err();

        let mut classes = Vec::new();
        for by in &self.by {
            classes.extend(results.iter().flat_map(|scored| by.scores(&set, scored)));
        }
        let mut differences = Vec::new();
        for (index, a) in results.iter().enumerate().filter(|_| self.paired) {
            differences.extend(results[index + 1..].iter().map(|b| PairedDifference::new(a, b)));
        }
        Ok(PuzzleScores { set, players: results, classes, differences, failure })
    }
}
