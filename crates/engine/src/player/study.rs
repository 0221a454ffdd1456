//! A player that a person studies with builds on the analysis that is kept, and adds to it.

use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Position, Symmetry};
use dotzero_core::search::{SearchOptions, SearchParams, Tree};
use dotzero_network::Model;

use super::move_search::MoveSearch;
use super::{Agent, Budget, GameMemory, Player, PlayerKind};
use crate::host::{KeptAnalysis, KeptSearch, Stopwatch};

/// How much of a search a kill may cost.
const BETWEEN_KEEPS: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Study {
    pub analysis: KeptAnalysis,
    /// Its checksum. `None` if the player's searches are of another kind than those that are kept.
    model: Option<u32>,
}

impl Player {
    /// It uses `analysis` if its spec says that it reads what is kept.
    pub fn studying(self, analysis: Option<KeptAnalysis>) -> Player {
        let model = self.model().filter(|_| analysis.is_some()).map(Model::checksum);
        self.studying_with(analysis, model)
    }

    /// The same, where its model's checksum is known.
    pub fn studying_with(self, analysis: Option<KeptAnalysis>, model: Option<u32>) -> Player {
        let spec = &self.spec;
        let is_usual = spec.kind == PlayerKind::Mcts && spec.search == SearchParams::USUAL && spec.reduces();
        let model = model.filter(|_| is_usual);

        let analysis = analysis.filter(|_| spec.tables == Some(true));
        Player { study: analysis.map(|analysis| Study { analysis, model }), ..self }
    }

    pub fn keep_search(&self, tree: &Tree, time: Duration) {
        if let Some(Study { analysis, model: Some(model) }) = &self.study {
            analysis.keep_search(tree, *model, time);
        }
    }

    /// For a search that is under way, to be called with its tree after each batch.
    pub fn keeping_now_and_then(&self, began: Stopwatch) -> impl FnMut(&Tree) {
        let mut next = BETWEEN_KEEPS;

        move |tree| {
            if self.study.is_some() && began.elapsed() >= next {
                next = began.elapsed() + BETWEEN_KEEPS;
                self.keep_search(tree, began.elapsed());
            }
        }
    }

    /// The root and the lines of the best search that is kept.
    pub fn kept_root(&self, position: &Position) -> Option<(KeptSearch, Tree)> {
        let (search, image) = self.kept_search(position)?;
        let root = search.tree.root(*position, image, self.options_for_analysis()).ok()?;
        Some((search, root))
    }

    /// The same, if a search with `budget` would find no more.
    pub fn kept_root_for(&self, position: &Position, budget: Budget) -> Option<Tree> {
        let (search, root) = self.kept_root(position).filter(|_| !self.reach.is_off())?;
        let has_sims = search.effort() >= budget.sims.map_or(u64::MAX, u64::from);
        let has_time = search.has_solver && budget.time.is_some_and(|time| search.time >= time);
        (has_sims || has_time).then_some(root)
    }

    fn kept_search(&self, position: &Position) -> Option<(KeptSearch, Symmetry)> {
        let Study { analysis, model } = self.study.as_ref()?;
        analysis.search(position, (*model)?)
    }

    fn options_for_analysis(&self) -> SearchOptions {
        MoveSearch::options(self, Budget { analyse: true, ..Budget::default() })
    }
}

impl Agent<'_> {
    /// With this, an analysis of `position` goes on from the search that is kept.
    pub fn memory_of(&mut self, position: &Position) -> Result<GameMemory> {
        let mut memory = GameMemory::default();

        if let Some((search, image)) = self.player.kept_search(position) {
            let evaluate = &mut |position: &Position| Ok(self.batcher.evaluate(&[*position])?.remove(0));
            memory.resumed =
                Some(search.tree.tree(*position, image, self.player.options_for_analysis(), evaluate)?);
        }
        Ok(memory)
    }
}
