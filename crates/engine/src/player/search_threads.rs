//! One search on several threads, as in Chaslot, Winands and van den Herik, "Parallel Monte-Carlo Tree Search", 2008.
//!
//! The threads share the tree and the cache under one lock, and virtual loss sends them to different leaves. They
//! spend nearly all their time outside it, on the network and the solver.

use std::panic::resume_unwind;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_core::game::Position;
use dotzero_core::message::cannot_start_thread;
use dotzero_core::rng::Rng;
use dotzero_core::search::{Evaluator, Leaf, Next, Tree, evaluate_checked};
use dotzero_solver::Solver;

use super::Player;
use super::batching::LeafBatcher;
use super::move_search::{MoveSearch, SIMS_A_STEP, most_leaves_out};
use crate::host::Stop;

/// After this long the threads return, so that the search can report, prove or end.
const ROUND: Duration = Duration::from_millis(25);

/// What each thread has for itself.
pub struct SearchThread {
    evaluator: Box<dyn Evaluator + Send>,
    solver: Solver,
}

struct Shared<'a> {
    tree: &'a mut Tree,
    /// For its cache and its timer.
    batcher: &'a mut LeafBatcher,
    /// Of positions that were not evaluated before.
    evaluations: u64,
}

struct Round<'a> {
    shared: Mutex<Shared<'a>>,
    search: &'a MoveSearch,
    player: &'a Player,
    threads: u32,
    /// Whether the tree was too small for all of them.
    has_idle_threads: bool,
    end: Stop,
}

/// Searches for one round, and returns how many new positions were evaluated. It leaves no leaf waiting.
pub fn search_round(
    threads: &mut [SearchThread],
    player: &Player,
    batcher: &mut LeafBatcher,
    search: &MoveSearch,
    tree: &mut Tree,
) -> Result<u64> {
    let most_threads = threads.len();
    let threads = &mut threads[..most_leaves_out(tree).min(most_threads as u32) as usize];
    let round = Round {
        shared: Mutex::new(Shared { tree, batcher, evaluations: 0 }),
        search,
        player,
        threads: threads.len() as u32,
        has_idle_threads: threads.len() < most_threads,
        end: search.deadline.within(search.time_until_proof().map_or(ROUND, |time| time.min(ROUND))),
    };
    let (own, others) = threads.split_first_mut().context("a search needs a thread")?;

    thread::scope(|scope| {
        let mut started = Vec::new();
        for other in others.iter_mut().take_while(|_| !round.end.is_due()) {
            let thread = thread::Builder::new().spawn_scoped(scope, || other.work(&round));
            started.push(thread.map_err(cannot_start_thread)?);
        }

        own.work(&round)?;
        started.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)))
    })?;
    Ok(round.lock().evaluations)
}

impl<'a> Round<'a> {
    fn lock(&self) -> MutexGuard<'_, Shared<'a>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A thread's next batch, or `None` when it has no more to do. The batch is empty if it met another's leaf.
    fn gather(&self) -> Option<Vec<Leaf>> {
        let mut shared = self.lock();
        let Shared { tree, batcher, .. } = &mut *shared;

        let most = self.search.most_leaves(self.player, &batcher.timer, tree, self.threads) as usize;
        let is_outgrown = self.has_idle_threads && most_leaves_out(tree) >= 2 * self.threads;
        if most == 0 || is_outgrown || self.end.is_due() || self.search.is_done(tree) {
            return None;
        }

        let mut leaves = Vec::new();
        for _ in 0..SIMS_A_STEP {
            match tree.next_leaf() {
                Next::Leaf(leaf) => match batcher.cached(&leaf.position) {
                    Some(evaluation) => tree.apply(&leaf, evaluation),
                    None => leaves.push(leaf),
                },
                Next::Known => {}
                Next::Collision => break,
            }

            if leaves.len() == most || self.search.is_done(tree) {
                break;
            }
        }
        Some(leaves)
    }
}

impl SearchThread {
    pub fn new(player: &Player, rng: &mut Rng) -> Result<SearchThread> {
        let factory = player.evaluators.as_ref().context("a player that searches needs a model")?;
        Ok(SearchThread { evaluator: factory.new_evaluator(rng)?, solver: player.solver(1) })
    }

    fn work(&mut self, round: &Round) -> Result<()> {
        while let Some(leaves) = round.gather() {
            let mut unsolved = Vec::new();
            for leaf in leaves {
                match round.search.solve_leaf(round.player, &mut self.solver, &leaf) {
                    Some(margin) => round.lock().tree.apply_exact(&leaf, margin),
                    None => unsolved.push(leaf),
                }
            }

            if unsolved.is_empty() {
                thread::yield_now();
            } else {
                self.evaluate(round, &unsolved).inspect_err(|_| round.end.request())?;
            }
        }
        Ok(())
    }

    fn evaluate(&mut self, round: &Round, leaves: &[Leaf]) -> Result<()> {
        let began = round.end.clock.stopwatch();
        let positions: Vec<Position> = leaves.iter().map(|leaf| leaf.position).collect();
        let evaluations = evaluate_checked(self.evaluator.as_mut(), &positions)?;
        let time = began.elapsed();

        let mut shared = round.lock();
        shared.batcher.timer.record(&positions[0], positions.len(), time);

        for (leaf, evaluation) in leaves.iter().zip(evaluations) {
            shared.tree.apply(leaf, &evaluation);
            if shared.batcher.cached(&leaf.position).is_none() {
                shared.evaluations += 1;
                shared.batcher.remember(&leaf.position, evaluation);
            }
        }
        Ok(())
    }
}
