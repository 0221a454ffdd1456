//! The use case `reanalyse`: rows are labelled again by a player, as in MuZero Reanalyze (Schrittwieser et al., 2020).

use std::hash::{BuildHasher, BuildHasherDefault};
use std::path::PathBuf;

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, StartingBoard};
use dotzero_core::rng::Rng;
use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};

use super::variations::exact_row;
use crate::host::{Host, JobOptions, Silent};
use crate::output::{Output, Work};
use crate::player::{
    DecidedMove, ModelSource, Player, PlayerKind, PlayerSpec, Task, inputs_of, load_players, play_all,
    start_job,
};
use crate::rows::{InputRow, Row};

/// So many rows are in memory at a time, and a kill costs no more.
const CHUNK: usize = 512;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReanalyseRequest {
    pub player: PlayerSpec,
    /// A file for the rows. With one, the same request carries on after a kill.
    pub out: Option<PathBuf>,
    /// The files that the rows come from, which `out` must not replace.
    pub sources: Vec<PathBuf>,
    /// For a player that names none.
    pub model: Option<ModelSource>,
    pub seed: Option<u64>,
}

impl Default for ReanalyseRequest {
    fn default() -> ReanalyseRequest {
        ReanalyseRequest {
            player: PlayerSpec::new(PlayerKind::Mcts),
            out: None,
            sources: Vec::new(),
            model: None,
            seed: None,
        }
    }
}

#[derive(Default, Serialize)]
pub struct ReanalyseSummary {
    pub rows: usize,
    /// The rows as JSON Lines, if the request names no file.
    #[serde(skip)]
    pub text: String,
}

/// A chunk as it goes into the journal.
#[derive(Deserialize, Serialize)]
struct LabelledChunk {
    /// Of the rows as they came.
    checksum: u64,
    /// As JSON Lines.
    rows: String,
}

impl ReanalyseRequest {
    /// Its file appears only once every row is done.
    pub fn run(
        &self,
        mut inputs: impl Iterator<Item = Result<InputRow>>,
        host: Host,
    ) -> Result<ReanalyseSummary> {
        let specs = std::slice::from_ref(&self.player);
        let players = &load_players(specs, self.model.as_ref(), host)?;

        let request = &ReanalyseRequest { out: None, model: None, ..self.clone() };
        let work = Work { request, players, board: StartingBoard::default(), seed: self.seed };
        let read = [inputs_of(specs, self.model.as_ref()), self.sources.clone()].concat();
        let mut output = Output::open(self.out.as_deref(), &read, work, host)?;

        let job = start_job(players, output.seed(self.seed), host);
        let mut summary = ReanalyseSummary::default();
        host.progress.begin("reanalysing", 0, "rows");

        loop {
            let chunk: Vec<InputRow> = inputs.by_ref().take(CHUNK).collect::<Result<_>>()?;
            if chunk.is_empty() {
                output.finish(true, host.progress)?;
                return Ok(summary);
            }

            let checksum = BuildHasherDefault::<FxHasher>::default().hash_one(as_text(chunk.clone())?);
            let mut saved = saved_chunk(&mut output)?;
            if saved.take_if(|saved| saved.checksum != checksum).is_some()
                && let Some(path) = &self.out
            {
                host.progress
                    .remark("The rows have changed since the work was saved, so the rest is labelled anew.");
                output.start_again(path, host)?;
            }

            let rows = match saved {
                Some(saved) => saved.rows,
                None => {
                    let seed = Rng::for_part(job.seed, &[summary.rows as u64]).seed();
                    let labelled = LabelledChunk {
                        checksum,
                        rows: as_text(label(&chunk, &players[0], JobOptions { seed, ..job })?)?,
                    };
                    output.journal.as_mut().map_or(Ok(()), |journal| journal.append(&labelled))?;
                    labelled.rows
                }
            };

            match &mut output.file {
                Some(file) => file.write_text(rows.as_bytes())?,
                None => summary.text += &rows,
            }
            summary.rows += chunk.len();
            host.progress.advance(chunk.len());
        }
    }
}

/// What an earlier process made of the next chunk, if it got that far.
fn saved_chunk(output: &mut Output) -> Result<Option<LabelledChunk>> {
    let record = output.journal.as_mut().map_or(Ok(None), |journal| journal.read_record())?;
    Ok(record.map(|record| serde_json::from_slice(&record)).transpose()?)
}

fn as_text(inputs: Vec<InputRow>) -> Result<String> {
    inputs
        .into_iter()
        .map(|input| Ok(serde_json::to_string(&input.row.written_over(input.fields)?)? + "\n"))
        .collect()
}

fn label(chunk: &[InputRow], player: &Player, job: JobOptions) -> Result<Vec<InputRow>> {
    let mut labelled = chunk.to_vec();
    let new_task = |index: usize, _: &mut Rng| {
        // The file is no longer the shard that its job made.
        let row = Row { shard_job: None, shard_work: None, ..chunk[index].row.clone() };
        Relabelling { is_done: row.position().is_over(), row, player }
    };
    let done = |index: usize, task: Relabelling| {
        // The old one would be passed on as it was written.
        if let Some(policy) = serde_json::to_value(&task.row)?.get_mut("policy") {
            labelled[index].fields.insert("policy".into(), policy.take());
        }
        labelled[index].row = task.row;
        labelled[index].fields.retain(|name, _| {
            !["shard_job", "shard_work", "search_value", "bounds"].contains(&name.as_str())
        });
        Ok(())
    };

    play_all(&[player], &Vec::from_iter(0..chunk.len()), new_task, done, &Silent, job)?;
    Ok(labelled)
}

/// A row as a task for the driver. It ends after one decision.
struct Relabelling<'a> {
    row: Row,
    player: &'a Player,
    is_done: bool,
}

impl Task for Relabelling<'_> {
    fn game(&self) -> &Game {
        &self.row.game
    }

    fn player(&self) -> Option<usize> {
        (!self.is_done).then_some(0)
    }

    fn decided(&mut self, DecidedMove { decision, tree, solver, stop }: DecidedMove) -> Result<()> {
        let position = *self.row.position();
        let spec = &self.player.spec;
        self.is_done = true;

        if decision.solved.is_some() {
            let margins = solver.margins(&position, stop)?;
            self.row.policy = exact_row(self.row.game.clone(), margins.clone()).policy;
            self.row.search_value = None;
            self.row.set_margins(margins);
            return Ok(());
        }

        let policy =
            tree.filter(|_| spec.search.gumbel > 0).map_or(decision.policy, |tree| tree.improved_policy());
        self.row.policy = Some(Candidates::of(&position, spec.reduces()).spread(policy));
        self.row.search_value = tree.map(|tree| tree.value()).or(self.row.search_value);
        Ok(())
    }
}
