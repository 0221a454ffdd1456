//! Everything that plays: a [`Spec`] names a [`Player`], and the [`Driver`] has players play many games at once.

mod decision;
mod desk;
mod driver;
mod guarantee;
mod outside;
mod pace;
mod reach;
mod rules;
mod spec;
mod traps;

#[cfg(test)]
pub mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use bytesize::ByteSize;

pub use self::decision::{Budget, Decision};
pub use self::desk::{Desk, Mind};
pub use self::driver::{Driver, Task, Turn, play_all};
pub use self::outside::Forfeit;
pub use self::reach::Reach;
pub use self::rules::{Rule, opening, sloppy_line};
pub use self::spec::{Kind, MOST_SIMS, Spec};
use crate::network::{Backend, Model};
use crate::solver::Table;

/// Pages that are never touched cost nothing, and a search touches few of them.
const TABLE: ByteSize = ByteSize::mib(128);

/// A spec with what it needs loaded. Threads share it.
#[derive(Clone)]
pub struct Player {
    pub spec: Spec,
    pub reach: Reach,
    model: Option<(Arc<Model>, Backend)>,
    table: Arc<Table>,
}

impl Player {
    /// If the player needs a model, loads the spec's, or else `default_model`, or else the built-in one.
    pub fn load(spec: Spec, default_model: Option<&Path>, backend: Backend) -> Result<Player> {
        let model = match spec.model.clone().or(default_model.map(PathBuf::from)) {
            _ if !spec.needs_model() => None,
            Some(path) => Some(Model::load(&path)?),
            None => Some(Model::built_in()?),
        };
        let player = Player::new(spec, model.map(|model| (Arc::new(model), backend)), Table::new(TABLE)?);
        if player.spec.time.is_some() {
            player.get_ready_for_a_clock();
        }
        Ok(player)
    }

    pub fn get_ready_for_a_clock(&self) {
        if !self.reach.is_off() {
            self.table.touch();
        }
    }

    pub fn new(spec: Spec, model: Option<(Arc<Model>, Backend)>, table: Arc<Table>) -> Player {
        Player { reach: Reach::of(&spec), spec, model, table }
    }

    pub fn model(&self) -> Option<&Model> {
        self.model.as_ref().map(|(model, _)| &**model)
    }

    pub fn table(&self) -> Arc<Table> {
        self.table.clone()
    }

    /// Whether it must have a thread to itself while it thinks, for its clock to be fair.
    fn plays_alone(&self) -> bool {
        self.spec.time.is_some() || self.spec.kind == Kind::Ugi
    }
}
