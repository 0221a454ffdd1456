//! Plays many games side by side on one thread, so that their leaves fill the network's batches.
//! Self-play, matches and puzzles all run on it.

use anyhow::Result;
use dotzero_core::game::{Game, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Tree};
use dotzero_solver::Solver;

use super::agent::MoveRequest;
use super::batching::SentLeaves;
use super::{Agent, Budget, Decision, GameMemory, Player};
use crate::host::{Clock, Event, Forfeit, Progress, Silent, Stop};

/// With a device, one cohort is searched while the leaves of the others are in its queue or its batch.
const COHORTS_FOR_A_DEVICE: usize = 3;

/// What a task is told when a player has decided.
pub struct DecidedMove<'a> {
    pub decision: Decision,
    /// The search behind it, if there was one.
    pub tree: Option<&'a Tree>,
    /// The player's, which still has the tables of a position that it solved.
    pub solver: &'a mut Solver,
    pub stop: &'a Stop,
}

/// A game, or a single question, for the driver's players.
pub trait Task {
    /// Whether the players are out to beat each other, and not asked for the best line.
    const IS_CONTEST: bool = false;

    fn game(&self) -> &Game;

    /// The index of the player who must decide next, or `None` when the task is done.
    fn player(&self) -> Option<usize>;

    fn decided(&mut self, turn: DecidedMove) -> Result<()>;

    /// The player to move has failed. Unless the task can live with that, everything stops.
    fn forfeited(&mut self, cause: Forfeit) -> Result<()> {
        Err(cause.into())
    }
}

struct RunningTask<T> {
    index: usize,
    task: T,
    rng: Rng,
    /// By player.
    memories: Vec<GameMemory>,
}

/// Tasks whose leaves are evaluated together.
struct Cohort<T> {
    width: usize,
    /// By slot.
    running: Vec<RunningTask<T>>,
    /// Each with its player.
    sent: Vec<(usize, SentLeaves)>,
}

/// The players on one thread.
pub struct Driver<'p> {
    agents: Vec<Agent<'p>>,
    /// How many tasks run side by side.
    width: usize,
    /// Is shown every position that goes to an evaluator.
    pub watch: Option<&'p mut dyn FnMut(&Position)>,
    /// Is told of each line.
    pub progress: &'p dyn Progress,
}

impl<'p> Driver<'p> {
    pub fn new(players: &[&'p Player], width: usize, clock: Clock, rng: &mut Rng) -> Result<Driver<'p>> {
        let agents = players.iter().map(|player| Agent::new(player, 1, clock, rng)).collect::<Result<_>>()?;
        Ok(Driver { agents, width, watch: None, progress: &Silent })
    }

    /// Runs tasks to their ends, and starts a new one whenever one ends. Each comes with its index and its
    /// own generator, and goes to `done` with that index.
    pub fn run<T: Task>(
        &mut self,
        mut tasks: impl Iterator<Item = (usize, T, Rng)>,
        mut done: impl FnMut(usize, T) -> Result<()>,
        stop: &Stop,
    ) -> Result<()> {
        let mut cohorts = self.cohorts();

        loop {
            for cohort in &mut cohorts {
                self.back_up_leaves(cohort)?;
                self.advance_all(cohort, &mut tasks, &mut done, stop)?;
                self.send_leaves(cohort)?;
            }

            if cohorts.iter().all(|cohort| cohort.running.is_empty()) {
                return Ok(());
            }
        }
    }

    fn cohorts<T>(&self) -> Vec<Cohort<T>> {
        let has_device = self.agents.iter().any(|agent| agent.player.batch_size() == BatchSize::Hundreds);
        let count = if has_device { COHORTS_FOR_A_DEVICE } else { 1 };

        let widths = (0..count).map(|index| (self.width + index) / count);
        widths.map(|width| Cohort { width, running: Vec::new(), sent: Vec::new() }).collect()
    }

    /// Plays on in every slot, until its task needs evaluations or there is none left.
    fn advance_all<T: Task>(
        &mut self,
        Cohort { width, running, .. }: &mut Cohort<T>,
        tasks: &mut impl Iterator<Item = (usize, T, Rng)>,
        done: &mut impl FnMut(usize, T) -> Result<()>,
        stop: &Stop,
    ) -> Result<()> {
        let mut slot = 0;

        while slot < *width {
            stop.check()?;
            if slot == running.len() {
                let Some((index, task, rng)) = tasks.next() else { break };
                let memories = self.agents.iter().map(|_| GameMemory::default()).collect();
                running.push(RunningTask { index, task, rng, memories });
            }

            if self.advance(slot, &mut running[slot], stop)? {
                slot += 1;
            } else {
                // Leaves know their task by its slot, and the one that moves here has none out yet.
                let RunningTask { index, task, .. } = running.swap_remove(slot);
                done(index, task)?;
            }
        }
        Ok(())
    }

    /// Plays on in one task until it needs evaluations. Returns false when it is done.
    fn advance<T: Task>(&mut self, slot: usize, running: &mut RunningTask<T>, stop: &Stop) -> Result<bool> {
        let RunningTask { task, rng, memories, .. } = running;

        while let Some(player) = task.player() {
            let agent = &mut self.agents[player];
            let memory = &mut memories[player];
            let budget = Budget { has_opponent: T::IS_CONTEST, ..Budget::of(&agent.player.spec) };
            let step = agent.step(memory, MoveRequest { game: task.game(), budget, hurry: stop, slot }, rng);

            // A decision that was hurried must not count.
            stop.check()?;
            match step {
                Ok(None) => return Ok(true),
                Ok(Some(decision)) => {
                    let tree = memory.tree(task.game().position());
                    task.decided(DecidedMove { decision, tree, solver: &mut agent.solver, stop })?;
                    self.progress.show(Event::LineDrawn);
                }
                Err(error) => task.forfeited(error.downcast()?)?,
            }
        }
        Ok(false)
    }

    /// One batch for each player, of its leaves in all the cohort's games.
    fn send_leaves<T>(&mut self, cohort: &mut Cohort<T>) -> Result<()> {
        for (player, agent) in self.agents.iter_mut().enumerate() {
            if let Some(watch) = &mut self.watch {
                for position in agent.batcher.waiting() {
                    watch(position);
                }
            }
            cohort.sent.extend(agent.batcher.send_waiting()?.map(|leaves| (player, leaves)));
        }
        Ok(())
    }

    fn back_up_leaves<T>(&mut self, Cohort { running, sent, .. }: &mut Cohort<T>) -> Result<()> {
        for (player, leaves) in sent.drain(..) {
            let mut games: Vec<_> = running.iter_mut().map(|task| &mut task.memories[player]).collect();
            self.agents[player].batcher.back_up(leaves, &mut games)?;
        }
        Ok(())
    }
}
