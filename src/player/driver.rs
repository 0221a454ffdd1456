//! Plays many games side by side, so that their leaves fill the network's batches.
//! Self-play, matches and puzzles all run on it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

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

/// Runs the tasks with these indices on all threads, and gives them to `done` in that order. `tick` is called
/// for each decision. The results are as if all tasks from 0 had been run.
///
/// The tasks are cut into groups that each get a fresh driver, so the results do not depend on the threads.
/// Players with a clock, whose results vary anyway, play one game at a time on each thread.
pub fn play_all<T: Task + Send>(
    players: &[&Player],
    Range { start, end: count }: Range<usize>,
    task: impl Fn(usize, &mut Rng) -> T + Sync,
    done: impl FnMut(T) -> Result<()> + Send,
    tick: &(dyn Fn() + Sync),
    Job { seed, threads, stop }: Job,
) -> Result<()> {
    let on_gpu =
        players.iter().any(|player| player.model.as_ref().is_some_and(|(_, backend)| !backend.is_cpu()));
    let (width, group) =
        (if on_gpu { 512 } else { 64 }, count.div_ceil(8).clamp(1, if on_gpu { 1024 } else { 128 }));
    let plays_alone = players.iter().any(|player| player.plays_alone());
    // The tasks of a group share their batches, so a group that was cut short is run again whole.
    let next = AtomicUsize::new(if plays_alone || start == count { start } else { start - start % group });
    let make = |index: usize| {
        let mut rng = Rng::for_part(seed, &[0, index as u64]);
        (index, task(index, &mut rng), rng)
    };
    let ordered = Mutex::new((start, BTreeMap::new(), done));
    let deliver = |index: usize, finished: T| {
        let (due, early, done) = &mut *ordered.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        if index >= start {
            early.insert(index, finished);
        }
        while let Some(finished) = early.remove(due) {
            *due += 1;
            done(finished)?;
        }
        Ok(())
    };
    let claim = |amount| Some(next.fetch_add(amount, Ordering::Relaxed)).filter(|&first| first < count);
    let driver = |width, first: usize| {
        let driver = Driver::new(players, width, &mut Rng::for_part(seed, &[1, first as u64]))?;
        anyhow::Ok(Driver { tick, ..driver })
    };
    let work = |stop: &Stop| {
        if plays_alone {
            let Some(first) = claim(1) else { return Ok(()) };
            let tasks = std::iter::once(first).chain(std::iter::from_fn(|| claim(1))).map(make);
            return driver(1, first)?.run(tasks, deliver, stop);
        }
        while let Some(first) = claim(group) {
            driver(width, first)?.run((first..count.min(first + group)).map(make), deliver, stop)?;
        }
        Ok(())
    };
    on_each(threads.min(count), stop, work).map(drop)
}
