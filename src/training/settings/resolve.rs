//! Chooses what a user's settings are laid over, and refuses what a run or a model cannot change.

use anyhow::{Result, ensure};
use dotzero_network::{Architecture, Model, NetworkShape, Optimiser};

use super::gpu::GPU_NETWORK;
use super::recorded::boards_of;
use super::{Change, Overrides, Settings, defaults_for};

/// What a run cannot change once it has begun.
const FIXED: [&str; 9] = [
    "seed",
    "fit.optimiser",
    "pure",
    "network.architecture",
    "network.width",
    "network.layers",
    "network.features",
    "network.gated",
    "network.option_states",
];

impl Overrides {
    /// The settings of a run that has `stored` ones, or else of a new one, which may start `from` a model.
    pub fn resolve(&self, stored: Option<&Settings>, from: Option<&Model>) -> Result<Settings> {
        let settings = match (stored, from) {
            (Some(stored), _) => self.for_resuming(stored),
            (None, Some(model)) => self.for_going_on(model),
            (None, None) => self.for_new_run(),
        }?;

        ensure!(
            !settings.network.is_graph() || settings.fit.optimiser == Optimiser::Muon,
            "the graph network is fitted only with Muon; set fit.optimiser=muon"
        );
        ensure!(
            settings.network.architecture != Architecture::Module
                || settings.fit.optimiser != Optimiser::Muon,
            "a module is fitted with adamw or sgd, or with an optimiser of your own"
        );
        Ok(settings)
    }

    /// The shape that these settings make of `network`.
    pub fn shape_over(&self, network: NetworkShape) -> Result<NetworkShape> {
        let base = Settings { network, ..Settings::default() };
        Ok(self.over(&base)?.network)
    }

    fn for_new_run(&self) -> Result<Settings> {
        // The defaults follow the boards and the method, so those are settled first.
        let asked = self.over(&Settings::default())?;
        let mut defaults = defaults_for(&asked);
        if self.gpu.is_some() && asked.network.is_graph() {
            defaults.network = GPU_NETWORK;
        }
        self.over_tuned(defaults)
    }

    fn over_tuned(&self, base: Settings) -> Result<Settings> {
        let asked = self.over(&base)?;
        self.gpu.map_or(Ok(asked.clone()), |machine| self.over(&machine.tune(base, &asked)))
    }

    /// What the model's run chose carries over. What it left to its default follows the boards and the method.
    fn for_going_on(&self, model: &Model) -> Result<Settings> {
        let left_off = Settings::of_model(model)?;
        let mut chosen = Overrides::default();
        for Change { key, to, .. } in defaults_for(&left_off).changes_to(&left_off) {
            chosen.set(&key, to)?;
        }

        let asked = self.over(&Settings { boards: boards_of(model)?, ..left_off.clone() })?;
        let defaults = defaults_for(&asked);
        let settings = self.over_tuned(chosen.over(&defaults)?)?;

        for Change { key, from, .. } in left_off.changes_to(&settings) {
            ensure!(
                !key.starts_with("network."),
                "{key} cannot change: the model to start from has {from}; `train --grow` can enlarge it"
            );
        }
        Ok(settings)
    }

    fn for_resuming(&self, stored: &Settings) -> Result<Settings> {
        let boards = self.over(stored)?.boards;
        let old_defaults = defaults_for(stored);
        let new_defaults = defaults_for(&Settings { boards, ..stored.clone() });

        // What was left to its default follows the boards, as it does in a new run.
        let mut base = stored.clone();
        if stored.selfplay.games == old_defaults.selfplay.games {
            base.selfplay.games = new_defaults.selfplay.games;
        }
        if stored.evaluate.games == old_defaults.evaluate.games {
            base.evaluate.games = new_defaults.evaluate.games;
        }
        let settings = self.over_tuned(base)?;

        for Change { key, from, to } in stored.changes_to(&settings) {
            ensure!(
                !FIXED.contains(&key.as_str()),
                "{key} cannot change from {from} to {to} in a run that has begun; leave it out, or start a new run"
            );
        }
        Ok(settings)
    }
}
