//! What a person's earlier analyses have found: proofs, and the best search of each position. Mirrors share them.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Error, Result};
use dotzero_core::game::{Bounds, Canonical, Position, Symmetry};
use dotzero_core::search::{SavedTree, Tree};
use dotzero_solver::KeptProofs;
use serde::{Deserialize, Serialize};

use super::Progress;

/// So many simulations without the solver at the leaves count as one with it.
const WORTH_OF_THE_SOLVER: u64 = 4;
/// One node of a tree is kept for so many simulations, up to `MOST_NODES`.
const SIMS_A_NODE: usize = 100;
const MOST_NODES: usize = 400;

/// Rows of text by key, which other processes may share. It forgets the oldest, and what is damaged.
pub trait Records: Send + Sync {
    fn get(&self, key: &str) -> Option<String>;

    /// `change` gets the row that is there, and gives `None` to leave it. Nobody else writes meanwhile.
    fn update(&self, key: &str, change: &dyn Fn(Option<&str>) -> Option<String>) -> Result<()>;
}

/// They lie apart, so that searches never crowd out a proof.
#[derive(Clone)]
pub struct KeptAnalysis {
    proofs: Arc<dyn Records>,
    searches: Arc<dyn Records>,
    /// The first failure to write. A full disk is no reason to give up an analysis.
    failure: Arc<OnceLock<Error>>,
}

#[derive(Deserialize, Serialize)]
pub struct KeptSearch {
    pub tree: SavedTree,
    pub has_solver: bool,
    /// That of its last sitting.
    pub time: Duration,
}

impl KeptSearch {
    /// In simulations with the solver. Nothing is better than a proof.
    pub fn effort(&self) -> u64 {
        match (self.tree.is_proven(), self.has_solver) {
            (true, _) => u64::MAX,
            (false, true) => self.tree.sims().into(),
            (false, false) => u64::from(self.tree.sims()) / WORTH_OF_THE_SOLVER,
        }
    }
}

/// Unlike a margin, a search's values depend on the score, and on the model.
fn search_key(position: &Position, model: u32) -> (String, Symmetry) {
    let Canonical { key, symmetry } = Canonical::of(position);
    (format!("{key}:{}:{model:08x}", position.lead()), symmetry)
}

impl KeptAnalysis {
    pub fn new(proofs: Arc<dyn Records>, searches: Arc<dyn Records>) -> KeptAnalysis {
        KeptAnalysis { proofs, searches, failure: Arc::default() }
    }

    pub fn tell_of_failure(&self, progress: &dyn Progress) {
        if let Some(error) = self.failure.get() {
            progress.remark(format!("The analysis cannot be kept: {error:#}."));
        }
    }

    /// For work that has no end at which to tell of a failure.
    pub fn try_out(&self, progress: &dyn Progress) {
        self.update(&*self.proofs, "", &|_| None);
        self.tell_of_failure(progress);
    }

    fn update(&self, records: &dyn Records, key: &str, change: &dyn Fn(Option<&str>) -> Option<String>) {
        if let Err(error) = records.update(key, change) {
            _ = self.failure.set(error);
        }
    }

    /// With the symmetry that makes `position` of the one in the tree. `model` is its checksum.
    pub fn search(&self, position: &Position, model: u32) -> Option<(KeptSearch, Symmetry)> {
        let (key, symmetry) = search_key(position, model);
        Some((serde_json::from_str(&self.searches.get(&key)?).ok()?, symmetry.inverse()))
    }

    /// Unless a better one is kept.
    pub fn keep_search(&self, tree: &Tree, model: u32, time: Duration) {
        let (key, symmetry) = search_key(tree.position(), model);
        let nodes = (tree.sims() as usize / SIMS_A_NODE).min(MOST_NODES);
        let search = KeptSearch { tree: tree.saved(nodes, symmetry), has_solver: tree.options().prove, time };

        self.update(&*self.searches, &key, &|old| {
            let old = old.and_then(|old| serde_json::from_str::<KeptSearch>(old).ok());
            serde_json::to_string(&search)
                .ok()
                .filter(|_| old.is_none_or(|old| old.effort() < search.effort()))
        });
    }
}

impl KeptProofs for KeptAnalysis {
    fn recall(&self, position: &Position) -> Option<Bounds> {
        serde_json::from_str(&self.proofs.get(&Canonical::of(position).key)?).ok()
    }

    fn keep(&self, position: &Position, margin: Bounds) {
        self.update(&*self.proofs, &Canonical::of(position).key, &|old| {
            let old = old.and_then(|old| serde_json::from_str(old).ok()).unwrap_or(Bounds::widest(position));
            serde_json::to_string(&margin.and(old)).ok().filter(|_| margin.and(old) != old)
        });
    }
}
