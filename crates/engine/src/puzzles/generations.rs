//! How each generation of a run does on a set of puzzles.

use anyhow::{Result, bail};
use dotzero_core::message::{BadRequest, Message};
use serde::Serialize;

use super::{PuzzlesRequest, score_player};
use crate::host::{Host, Silent};
use crate::player::{ModelSource, Player, PlayerKind, PlayerSpec, load_players, start_job};
use crate::typed::check_count;

/// One player's score on one suite, with one generation's model.
#[derive(Serialize)]
pub struct GenerationScore {
    pub generation: u32,
    pub player: String,
    pub suite: String,
    pub solved: usize,
    pub total: usize,
    pub share: f64,
    pub interval: [f64; 2],
    pub boxes_lost: u32,
}

impl PuzzlesRequest {
    /// Scores each generation of the run in `model` that is a multiple of `every`, and the last. The default player is the
    /// network alone. `on_generation` gets the scores of each, oldest first, as soon as they are known.
    pub fn run_on_generations(
        &self,
        every: usize,
        mut on_generation: impl FnMut(Vec<GenerationScore>) -> Result<()>,
        host: Host,
    ) -> Result<()> {
        check_count("every", every)?;
        let specs = self.players.clone().unwrap_or_else(|| vec![PlayerSpec::new(PlayerKind::Net)]);
        if let Some(fixed) = specs.iter().find(|spec| !spec.lacks_model()) {
            let why = format!(" is for `net` and `mcts` with no model of their own, and not for {fixed}");
            bail!(BadRequest(Message::about("generations").then(why)));
        }
        let Some(run) = self.model.as_ref().and_then(ModelSource::path) else {
            bail!(BadRequest(Message::about("generations").then(" needs a run in ").field("model")));
        };

        let set = self.read(host)?;
        let job = start_job(&load_players(&specs, self.model.as_ref(), host)?, self.seed, host);
        let progress = host.progress;

        let mut models = host.storage.models_of_run(run)?;
        let last = models.last().map(|&(generation, _)| generation);
        models.retain(|&(generation, _)| {
            (generation as usize).is_multiple_of(every) || Some(generation) == last
        });
        progress.begin("scoring", models.len(), "generations");

        for (generation, model) in models {
            let model = ModelSource::Path(model);
            let mut scores = Vec::new();

            for spec in &specs {
                let results =
                    score_player(&set, &Player::load(spec.clone(), Some(&model), host)?, &Silent, job)?;
                scores.extend(results.by_suite().map(|score| GenerationScore {
                    generation,
                    player: results.summary.player.clone(),
                    suite: score.suite.into(),
                    solved: score.solved,
                    total: score.total,
                    share: score.share(),
                    interval: score.interval(),
                    boxes_lost: score.boxes_lost,
                }));
            }

            on_generation(scores)?;
            progress.advance(1);
        }
        Ok(())
    }
}
