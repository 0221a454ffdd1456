//! Plays many games side by side, so that their leaves fill the network's batches.
//! Self-play, matches and puzzles all run on it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::decision::DEFAULT_SIMS;
use super::{Budget, Decision, Desk, Forfeit, Mind, Player};
use crate::base::stop::Stop;
use crate::base::threads::{Job, on_each};
use crate::game::{Game, Position};
use crate::search::Tree;
use crate::stats::Rng;

/// What a task is told when a player has decided.
pub struct Turn<'a> {
    pub decision: Decision,
    /// The search behind it, if there was one.
    pub tree: Option<&'a Tree>,
    pub rng: &'a mut Rng,
    pub stop: &'a Stop,
}

/// A game, or a single question, for the driver's players.
pub trait Task {
    /// Whether the players are out to beat each other, and not asked for the best line.
    const IS_CONTEST: bool = false;

    fn game(&self) -> &Game;

    /// The index of the player who must decide next, or `None` when the task is done.
    fn player(&self) -> Option<usize>;

    fn decided(&mut self, turn: Turn) -> Result<()>;

    /// The player to move has failed. Unless the task can live with that, everything stops.
    fn forfeited(&mut self, cause: Forfeit) -> Result<()> {
        Err(cause.into())
    }
}

struct Seat<T> {
    index: usize,
    task: T,
    rng: Rng,
    /// By player.
    minds: Vec<Mind>,
}

/// The players on one thread.
pub struct Driver<'p> {
    desks: Vec<(Desk<'p>, Budget)>,
    /// How many tasks run side by side.
    width: usize,
    /// Is shown every position that goes to an evaluator.
    pub watch: Option<&'p mut dyn FnMut(&Position)>,
    /// Is called for each decision.
    tick: &'p (dyn Fn() + Sync),
}

impl<'p> Driver<'p> {
    pub fn new(players: &[&'p Player], width: usize, rng: &mut Rng) -> Result<Driver<'p>> {
        let desk = |&player: &&'p Player| Ok((Desk::new(player, 1, rng)?, Budget::of(&player.spec)));
        Ok(Driver {
            desks: players.iter().map(desk).collect::<Result<_>>()?,
            width,
            watch: None,
            tick: &|| (),
        })
    }

    /// Runs tasks to their ends, and starts a new one whenever one ends. Each comes with its index and its
    /// own generator, and goes to `done` with that index.
    pub fn run<T: Task>(
        &mut self,
        mut tasks: impl Iterator<Item = (usize, T, Rng)>,
        mut done: impl FnMut(usize, T) -> Result<()>,
        stop: &Stop,
    ) -> Result<()> {
        let mut seats: Vec<Seat<T>> = Vec::new();
        loop {
            let mut at = 0;
            while at < self.width {
                stop.check()?;
                if at == seats.len() {
                    let Some((index, task, rng)) = tasks.next() else { break };
                    seats.push(Seat {
                        index,
                        task,
                        rng,
                        minds: self.desks.iter().map(|_| Mind::default()).collect(),
                    });
                }
                if self.advance(at, &mut seats[at], stop)? {
                    at += 1;
                } else {
                    // Leaves know their seat by its place, and the one that moves here has none out yet.
                    let Seat { index, task, .. } = seats.swap_remove(at);
                    done(index, task)?;
                }
            }
            if seats.is_empty() {
                return Ok(());
            }
            for (player, (desk, _)) in self.desks.iter_mut().enumerate() {
                self.watch.iter_mut().for_each(|watch| desk.waiting().for_each(watch));
                desk.evaluate(&mut seats.iter_mut().map(|seat| &mut seat.minds[player]).collect::<Vec<_>>())?;
            }
        }
    }

    /// Plays on at one seat until it needs evaluations. Returns false when its task is done.
    fn advance<T: Task>(&mut self, at: usize, seat: &mut Seat<T>, stop: &Stop) -> Result<bool> {
        let Seat { task, rng, minds, .. } = seat;
        while let Some(player) = task.player() {
            let ((desk, budget), mind) = (&mut self.desks[player], &mut minds[player]);
            let budget = Budget { has_opponent: T::IS_CONTEST, ..*budget };
            let step = desk.step(at, mind, task.game(), budget, rng, stop);
            // A decision that was hurried must not count.
            stop.check()?;
            match step {
                Ok(None) => return Ok(true),
                Ok(Some(decision)) => {
                    let tree = mind.tree(task.game().position());
                    task.decided(Turn { decision, tree, rng, stop })?;
                    (self.tick)();
                }
                Err(error) => task.forfeited(error.downcast()?)?,
            }
        }
        Ok(false)
    }
}

/// Runs the tasks with these indices on all threads, and gives each to `done` as soon as it ends. `tick` is
/// called for each decision.
///
/// The tasks are cut into groups that each get a fresh driver, so the results do not depend on the threads.
/// Players with a clock, whose results vary anyway, play one game at a time on each thread.
pub fn play_all<T: Task + Send>(
    players: &[&Player],
    indices: &[usize],
    task: impl Fn(usize, &mut Rng) -> T + Sync,
    done: impl FnMut(usize, T) -> Result<()> + Send,
    tick: &(dyn Fn() + Sync),
    Job { seed, threads, stop }: Job,
) -> Result<()> {
    let on_gpu =
        players.iter().any(|player| player.model.as_ref().is_some_and(|(_, backend)| !backend.is_cpu()));
    let plays_alone = players.iter().any(|player| player.plays_alone());

    // Long searches fill a batch by themselves, and a kill costs all the games under way.
    let sims = players.iter().filter_map(|player| player.spec.sims).fold(DEFAULT_SIMS, u32::max);
    let width = (if on_gpu { 512 } else { 64 } * DEFAULT_SIMS).div_ceil(sims) as usize;
    let group = indices.len().div_ceil(8).clamp(1, if on_gpu { 1024 } else { 128 });

    let next = AtomicUsize::new(0);
    let claim = |amount| indices.get(next.fetch_add(amount, Ordering::Relaxed)..)?.chunks(amount).next();
    let make = |&index: &usize| {
        let mut rng = Rng::for_part(seed, &[0, index as u64]);
        (index, task(index, &mut rng), rng)
    };
    let done = Mutex::new(done);
    let deliver = |index, finished| done.lock().unwrap_or_else(PoisonError::into_inner)(index, finished);
    let driver = |width, first: usize| {
        let driver = Driver::new(players, width, &mut Rng::for_part(seed, &[1, first as u64]))?;
        anyhow::Ok(Driver { tick, ..driver })
    };

    let work = |stop: &Stop| {
        if plays_alone {
            let Some(first) = claim(1) else { return Ok(()) };
            let tasks = first.iter().chain(std::iter::from_fn(|| claim(1)).flatten()).map(make);
            return driver(1, first[0])?.run(tasks, deliver, stop);
        }
        while let Some(claimed) = claim(group) {
            driver(width, claimed[0])?.run(claimed.iter().map(make), deliver, stop)?;
        }
        Ok(())
    };
    on_each(threads.min(indices.len()), stop, work).map(drop)
}
