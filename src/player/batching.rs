//! Where batches are formed: the leaves of many games wait here, and go to the evaluator together.

use std::time::Instant;

use anyhow::{Context, Result};
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluation, EvaluationCache, Evaluator, Leaf, Tree, evaluate_checked};

use super::batch_timer::BatchTimer;
use super::{GameMemory, Player};

/// One player's evaluator on one thread, and the leaves that wait for it.
pub struct LeafBatcher {
    /// Absent for a player that does not search.
    evaluator: Option<Box<dyn Evaluator + Send>>,
    /// Absent for an evaluator that is random.
    cache: Option<EvaluationCache>,
    /// Whether its evaluations count as the network's.
    is_network: bool,
    /// Each with the slot of its game.
    waiting: Vec<(usize, Leaf)>,
    pub timer: BatchTimer,
}

impl LeafBatcher {
    pub fn new(player: &Player, rng: &mut Rng) -> Result<LeafBatcher> {
        let factory = player.evaluators.as_ref();

        Ok(LeafBatcher {
            evaluator: factory.map(|factory| factory.new_evaluator(rng)).transpose()?,
            cache: factory.filter(|factory| !factory.is_random()).map(|_| EvaluationCache::default()),
            is_network: player.spec.needs_model(),
            waiting: Vec::new(),
            timer: BatchTimer::new(player.batch_size()),
        })
    }

    /// Answers a leaf from the cache, or else adds it to the next batch.
    pub fn submit(&mut self, slot: usize, tree: &mut Tree, leaf: Leaf) {
        match self.cached(&leaf.position) {
            Some(evaluation) => tree.apply(&leaf, evaluation),
            None => self.waiting.push((slot, leaf)),
        }
    }

    pub fn cached(&self, position: &Position) -> Option<&Evaluation> {
        self.cache.as_ref()?.get(position)
    }

    pub fn remember(&mut self, position: &Position, evaluation: Evaluation) {
        if let Some(cache) = &mut self.cache {
            cache.insert(position, evaluation);
        }
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Position> {
        self.waiting.iter().map(|(_, leaf)| &leaf.position)
    }

    /// Evaluates the waiting leaves as one batch, and backs each up in its game's tree. `games` are by slot.
    pub fn evaluate_waiting(&mut self, games: &mut [&mut GameMemory]) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        let positions: Vec<Position> = self.waiting().copied().collect();
        let leaves = std::mem::take(&mut self.waiting);

        self.run(&positions, |index, evaluation| {
            let (slot, leaf) = &leaves[index];
            if let Some(tree) = &mut games[*slot].tree {
                tree.apply(leaf, evaluation);
            }
        })?;

        let time_each = began.elapsed() / leaves.len() as u32;
        for (slot, _) in leaves {
            games[slot].cost.evaluations += u64::from(self.is_network);
            games[slot].time += time_each;
        }
        Ok(())
    }

    /// Evaluates positions that belong to no tree.
    pub fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let mut evaluations = Vec::new();
        self.run(positions, |_, evaluation| evaluations.push(evaluation.clone()))?;
        Ok(evaluations)
    }

    fn run(&mut self, positions: &[Position], mut each: impl FnMut(usize, &Evaluation)) -> Result<()> {
        let began = Instant::now();
        let evaluator = self.evaluator.as_deref_mut().context("a player that searches needs a model")?;

        for (index, evaluation) in evaluate_checked(evaluator, positions)?.into_iter().enumerate() {
            each(index, &evaluation);
            self.remember(&positions[index], evaluation);
        }

        self.timer.record(&positions[0], positions.len(), began.elapsed());
        Ok(())
    }
}
