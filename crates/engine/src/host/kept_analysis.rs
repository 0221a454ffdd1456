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
            merge_searches(old.unwrap_or_default(), &serde_json::to_string(&search).ok()?)
        });
    }
}

impl KeptProofs for KeptAnalysis {
    fn recall(&self, position: &Position) -> Option<Bounds> {
        serde_json::from_str(&self.proofs.get(&Canonical::of(position).key)?).ok()
    }

    fn keep(&self, position: &Position, margin: Bounds) {
        if margin != Bounds::widest(position) {
            let merge = |old: Option<&str>| {
                merge_proofs(old.unwrap_or_default(), &serde_json::to_string(&margin).ok()?)
            };
            self.update(&*self.proofs, &Canonical::of(position).key, &merge);
        }
    }
}

/// The row that has what both rows prove, unless that is the `old` one.
pub fn merge_proofs(old: &str, new: &str) -> Option<String> {
    let Ok(old) = serde_json::from_str::<Bounds>(old) else { return Some(new.into()) };
    let both = old.and(serde_json::from_str(new).ok()?);
    serde_json::to_string(&both).ok().filter(|_| both != old)
}

/// The `new` row, if its search is better than that of the `old` one.
pub fn merge_searches(old: &str, new: &str) -> Option<String> {
    let effort = |row| serde_json::from_str::<KeptSearch>(row).ok().map(|search| search.effort());
    (effort(old) < effort(new)).then(|| new.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_proof_never_replaces_a_better_one() {
        let row = |low, high| serde_json::to_string(&Bounds { low, high }).unwrap();

        assert_eq!(merge_proofs(&row(3, 3), &row(1, 9)), None);
        assert_eq!(merge_proofs(&row(-5, 3), &row(1, 9)), Some(row(1, 3)));
        assert_eq!(merge_proofs("damaged", &row(1, 9)), Some(row(1, 9)));
        assert_eq!(merge_proofs(&row(1, 9), "damaged"), None);
    }
}
