//! Where batches are formed: the leaves of many games wait here, and go to the evaluator together.

use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_core::game::Position;
use dotzero_core::rng::Rng;
use dotzero_core::search::{
    Evaluation, EvaluationCache, Evaluator, Leaf, PendingEvaluations, Tree, one_for_each,
};

use super::batch_timer::BatchTimer;
use super::{GameMemory, Player};
use crate::host::Clock;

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
    clock: Clock,
}

/// Leaves that have gone to the evaluator.
pub struct SentLeaves {
    /// Each with the slot of its game.
    leaves: Vec<(usize, Leaf)>,
    batch: SentBatch,
}

struct SentBatch {
    positions: Vec<Position>,
    evaluations: PendingEvaluations,
    /// What sending it took.
    time: Duration,
}

impl LeafBatcher {
    pub fn new(player: &Player, clock: Clock, rng: &mut Rng) -> Result<LeafBatcher> {
        let factory = player.evaluators.as_ref();

        Ok(LeafBatcher {
            evaluator: factory.map(|factory| factory.new_evaluator(rng)).transpose()?,
            cache: factory.filter(|factory| !factory.is_random()).map(|_| EvaluationCache::default()),
            is_network: player.spec.needs_model(),
            waiting: Vec::new(),
            timer: BatchTimer::new(player.batch_size()),
            clock,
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
        match self.send_waiting()? {
            Some(sent) => self.back_up(sent, games),
            None => Ok(()),
        }
    }

    /// The first half of that. `None` if no leaf waits.
    pub fn send_waiting(&mut self) -> Result<Option<SentLeaves>> {
        if self.waiting.is_empty() {
            return Ok(None);
        }
        let batch = self.send(self.waiting().copied().collect())?;
        Ok(Some(SentLeaves { leaves: std::mem::take(&mut self.waiting), batch }))
    }

    /// The second half.
    pub fn back_up(
        &mut self,
        SentLeaves { leaves, batch }: SentLeaves,
        games: &mut [&mut GameMemory],
    ) -> Result<()> {
        let time = self.receive(batch, |index, evaluation| {
            let (slot, leaf) = &leaves[index];
            if let Some(tree) = &mut games[*slot].tree {
                tree.apply(leaf, evaluation);
            }
        })?;

        let time_each = time / leaves.len() as u32;
        for (slot, _) in leaves {
            games[slot].cost.evaluations += u64::from(self.is_network);
            games[slot].time += time_each;
        }
        Ok(())
    }

    /// Evaluates positions that belong to no tree.
    pub fn evaluate(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let batch = self.send(positions.to_vec())?;
        let mut evaluations = Vec::new();
        self.receive(batch, |_, evaluation| evaluations.push(evaluation.clone()))?;
        Ok(evaluations)
    }

    fn send(&mut self, positions: Vec<Position>) -> Result<SentBatch> {
        let began = self.clock.stopwatch();
        let evaluator = self.evaluator.as_deref_mut().context("a player that searches needs a model")?;
        let evaluations = evaluator.send_for_evaluation(&positions)?;
        Ok(SentBatch { positions, evaluations, time: began.elapsed() })
    }

    /// Returns all the time that this thread has spent on the batch.
    fn receive(&mut self, batch: SentBatch, mut each: impl FnMut(usize, &Evaluation)) -> Result<Duration> {
        let began = self.clock.stopwatch();
        let SentBatch { positions, evaluations, time } = batch;

        for (index, evaluation) in one_for_each(evaluations()?, &positions)?.into_iter().enumerate() {
            each(index, &evaluation);
            self.remember(&positions[index], evaluation);
        }

        let time = time + began.elapsed();
        self.timer.record(&positions[0], positions.len(), time);
        Ok(time)
    }
}
