//! Tries a generation's network alone, with no search and no solver: on solved positions, and in matches.

use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use dotzero_core::rng::Rng;
use dotzero_engine::host::{JobOptions, Stop};
use dotzero_engine::player::{Player, PlayerKind, PlayerSpec};
use dotzero_network::Model;

use super::{MEASURING, Trainer};
use crate::training::metrics::earlier_generation;
use crate::training::rating_matches::RatingMatches;
use crate::training::validation::ValidationSet;
use crate::training::{Metrics, RunHistory, rate};

impl Trainer<'_> {
    pub(super) fn measure(
        &self,
        validation: &ValidationSet,
        model: &Arc<Model>,
        metrics: &mut Metrics,
        stop: &Stop,
    ) -> Result<()> {
        let began = Instant::now();
        self.begin_phase(metrics.generation, "measuring", 0, "");

        let seed = Rng::for_part(self.settings.seed, &[metrics.generation.into(), MEASURING]).seed();
        let job = JobOptions { seed, threads: self.resources.threads, stop };
        let network = self.network_alone(model.clone())?;
        validation.measure(&network, metrics, job)?;

        metrics.earlier_generation = earlier_generation(metrics.generation);
        if self.settings.evaluate.games > 0 {
            let earlier = self.earlier_network(metrics.earlier_generation)?;
            let matches = RatingMatches {
                settings: &self.settings,
                history: &self.history,
                table: &self.resources.table,
                job,
            };

            matches.play(&network, earlier.as_ref(), metrics)?;
            self.set_rating(metrics);
        }

        metrics.evaluate_seconds = began.elapsed().as_secs_f64();
        Ok(stop.check()?)
    }

    fn network_alone(&self, model: Arc<Model>) -> Result<Player> {
        let spec =
            PlayerSpec { reduce: Some(self.settings.selfplay.reduce), ..PlayerSpec::new(PlayerKind::Net) };
        let network = self.resources.network(model)?;
        Ok(Player::with_network(spec, network, self.resources.table.clone()))
    }

    /// `None` if its file is lost.
    fn earlier_network(&self, generation: u32) -> Result<Option<Player>> {
        match self.folder.read_model(generation)? {
            Ok(model) => self.network_alone(Arc::new(model)).map(Some),
            Err(damage) => {
                self.progress.remark(format!("This generation meets no earlier one: {damage:#}"));
                Ok(None)
            }
        }
    }

    /// From all the run's games so far.
    fn set_rating(&self, metrics: &mut Metrics) {
        let rows = [&self.history[..], std::slice::from_ref(metrics)].concat();
        let ratings = rate(&[RunHistory { settings: &self.settings, rows: &rows }]);

        let newest = ratings[0].last().copied().flatten();
        metrics.rating = newest.map(|rating| rating.elo);
        metrics.rating_interval = newest.map(|rating| rating.interval);
    }
}
