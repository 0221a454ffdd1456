//! How a player reaches a decision, in steps that let many games share each batch of evaluations.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::outside::Outside;
use super::reach::evaluations_in;
use super::{Budget, Decision, Kind, Player, Rule};
use crate::base::stop::Stop;
use crate::dataset::Work;
use crate::game::{Candidates, Game, Outcome, Position};
use crate::network::NetworkEvaluator;
use crate::search::{Cache, Leaf, Next, Rollouts, Rules, Tree, choose};
use crate::solver::{Goal, Solver};
use crate::stats::Rng;

/// A tree may have one leaf out for every so many simulations. Virtual loss distorts a small tree most.
const SIMS_A_LEAF: u32 = 12;
const MOST_LEAVES: u32 = 24;
const MOST_LEAVES_ON_GPU: u32 = 256;
/// So that a step ends soon even when every leaf is solved or in the cache.
const SIMS_A_STEP: u32 = 256;

/// What a player keeps in mind about one game.
#[derive(Default)]
pub struct Mind {
    tree: Option<Tree>,
    thought: Option<Thought>,
    has_moved: bool,
    work: Work,
    time: Duration,
}

impl Mind {
    /// The tree of the search under way or just ended, if that was for `position`.
    pub fn tree(&self, position: &Position) -> Option<&Tree> {
        self.tree.as_ref().filter(|tree| tree.position() == position && tree.is_expanded())
    }
}

/// A search under way.
struct Thought {
    began: Instant,
    deadline: Stop,
    /// The simulations that the tree brought along.
    inherited: u32,
    needs_noise: bool,
    needs_proof: bool,
}

/// A player on one thread.
pub struct Desk<'p> {
    player: &'p Player,
    solver: Solver,
    cache: Option<Cache>,
    outside: Option<Outside>,
    /// The leaves for the next batch, each with the number of its game.
    waiting: Vec<(usize, Leaf)>,
}

impl<'p> Desk<'p> {
    /// The solver may use `threads` threads on a hard root.
    pub fn new(player: &'p Player, threads: usize, rng: &mut Rng) -> Result<Desk<'p>> {
        let cache = match (&player.model, player.spec.kind) {
            (_, Kind::Rollout) => Some(Cache::new(Box::new(Rollouts(Rng::seeded(rng.seed()))), false)),
            (Some((model, backend)), _) => {
                Some(Cache::new(Box::new(NetworkEvaluator::new(model, *backend)?), true))
            }
            (None, _) => None,
        };
        Ok(Desk {
            player,
            solver: Solver::new(player.table(), threads),
            cache,
            outside: None,
            waiting: Vec::new(),
        })
    }

    /// Thinks about one game to the end. `watch` sees the tree after every batch.
    pub fn decide(
        &mut self,
        mind: &mut Mind,
        game: &Game,
        budget: Budget,
        rng: &mut Rng,
        hurry: &Stop,
        mut watch: impl FnMut(&Tree),
    ) -> Result<Decision> {
        loop {
            if let Some(decision) = self.step(0, mind, game, budget, rng, hurry)? {
                return Ok(decision);
            }
            self.evaluate(&mut [&mut *mind])?;
            mind.tree(game.position()).map(&mut watch);
        }
    }

    /// Thinks about game `number` until there is a decision, or leaves that need [`Desk::evaluate`].
    /// Once `hurry` is due, it decides on what it has.
    pub(super) fn step(
        &mut self,
        number: usize,
        mind: &mut Mind,
        game: &Game,
        budget: Budget,
        rng: &mut Rng,
        hurry: &Stop,
    ) -> Result<Option<Decision>> {
        let began = Instant::now();
        let mut decision =
            if mind.thought.is_none() { self.begin(mind, game, budget, rng, hurry)? } else { None };
        if let (Some(tree), Some(thought)) = (&mut mind.tree, &mut mind.thought) {
            decision = self.search(number, tree, thought, budget, rng);
            mind.work.sims = (tree.sims() - thought.inherited).into();
        }
        mind.time += began.elapsed();
        Ok(decision.map(|decision| {
            (mind.thought, mind.has_moved) = (None, true);
            Decision {
                work: std::mem::take(&mut mind.work),
                time: std::mem::take(&mut mind.time),
                ..decision
            }
        }))
    }

    /// Decides at once, or else sets up a search.
    fn begin(
        &mut self,
        mind: &mut Mind,
        game: &Game,
        budget: Budget,
        rng: &mut Rng,
        hurry: &Stop,
    ) -> Result<Option<Decision>> {
        let (began, deadline) = (Instant::now(), hurry.within(budget.time));
        let (position, Player { spec, reach, .. }) = (game.position(), self.player);
        anyhow::ensure!(!position.is_over(), "the game is over: every line is drawn");
        let by_rule = |rule: Rule, rng: &mut Rng| rule.line(position, rng).map(Decision::plain);
        if let Kind::Rule(rule) = spec.kind {
            return Ok(by_rule(rule, rng));
        } else if spec.kind == Kind::Ugi {
            let mut outside = self.outside.take().map_or_else(|| Outside::start(&spec.command), Ok)?;
            // After a failure it is dropped here, and the next game starts a new one.
            let line = outside.line(game, !mind.has_moved, budget.time, hurry)?;
            self.outside = Some(outside);
            return Ok(Some(Decision::plain(line)));
        }
        let is_solvable = reach.covers_root(position, budget.evaluations());
        if !budget.analyse || !spec.searches() {
            let candidates = Candidates::of(position, spec.reduce);
            if candidates.len() == 1 {
                return Ok(candidates.lines().next().map(Decision::plain));
            }
            let limit = hurry.within(budget.time.map(|time| time * 3 / 4));
            if is_solvable && let Ok((line, margin)) = self.solver.best_line(position, rng, &limit) {
                return Ok(Some(Decision { solved: Some(margin), ..Decision::plain(line) }));
            } else if spec.kind == Kind::Solver {
                return Ok(by_rule(Rule::Hard, rng));
            }
        }
        let rules =
            Rules { cpuct: spec.cpuct, reduce: spec.reduce, prove: !reach.is_off(), try_all: budget.analyse };
        let tree =
            mind.tree.take().map_or_else(|| Tree::new(*position, rules), |old| old.advance_to(*position));
        let needs_proof =
            (is_solvable && budget.analyse) || budget.time.is_some_and(|t| reach.invites_proof(position, t));
        mind.thought =
            Some(Thought { began, deadline, inherited: tree.sims(), needs_noise: true, needs_proof });
        mind.tree = Some(tree);
        Ok(None)
    }

    fn search(
        &mut self,
        number: usize,
        tree: &mut Tree,
        thought: &mut Thought,
        budget: Budget,
        rng: &mut Rng,
    ) -> Option<Decision> {
        let Player { spec, reach, model, .. } = self.player;
        let sims = if spec.kind == Kind::Net { 0 } else { budget.sims.unwrap_or(u32::MAX) };
        let is_done =
            |tree: &Tree| tree.is_finished() || tree.sims() + tree.waiting() - thought.inherited >= sims;
        if tree.is_expanded() {
            if std::mem::take(&mut thought.needs_noise)
                && let Some(share) = spec.noise.filter(|&share| share > 0.0)
            {
                tree.add_noise(share, spec.alpha, rng);
            }
            // A quarter of the time first goes to the search, which tells the solver which lines to try.
            let is_time = |time: Duration| thought.began.elapsed() >= time / 4;
            let is_solvable = || budget.analyse && reach.covers_root(tree.position(), budget.evaluations());
            if thought.needs_proof && (budget.time.is_none_or(is_time) || is_solvable()) {
                thought.needs_proof = false;
                let goal = if is_solvable() { Goal::Margin } else { Goal::Outcome };
                self.prove(tree, goal, &thought.deadline.within(budget.time.map(|time| time / 2)));
            }
            if is_done(tree) || thought.deadline.is_due() {
                let policy = tree.policy();
                let line = choose(&policy, spec.temperature.unwrap_or(0.0), rng)?;
                return Some(Decision { policy, ..Decision::plain(line) });
            }
        }
        let on_gpu = model.as_ref().is_some_and(|(_, backend)| !backend.is_cpu());
        let most = (1 + tree.sims() / SIMS_A_LEAF).min(if on_gpu { MOST_LEAVES_ON_GPU } else { MOST_LEAVES });
        // A batch is not interrupted, so under a clock it must be small beside the time for the move.
        let affordable = |time| (evaluations_in(time) * 2.0 / tree.position().open_boxes() as f64) as u32;
        let most = budget.time.filter(|_| !on_gpu).map_or(most, |time| most.min(affordable(time).max(1)));
        for _ in 0..SIMS_A_STEP {
            let was_root = !tree.is_expanded();
            match tree.next_leaf() {
                Next::Leaf(leaf) => self.answer_or_queue(number, tree, leaf, &thought.deadline),
                Next::Known => {}
                Next::Busy => break,
            }
            if was_root
                || tree.waiting() >= most
                || is_done(tree)
                || (budget.time.is_some() && thought.deadline.is_due())
            {
                break;
            }
        }
        None
    }

    fn answer_or_queue(&mut self, number: usize, tree: &mut Tree, leaf: Leaf, deadline: &Stop) {
        let position = &leaf.position;
        if !leaf.is_root()
            && self.player.reach.covers_leaf(position)
            && let Some(margin) = self.solver.bounds(position, Goal::Margin, deadline).exact()
        {
            tree.apply_exact(&leaf, margin);
        } else if let Some(evaluation) = self.cache.as_ref().and_then(|cache| cache.get(position)) {
            tree.apply(&leaf, evaluation);
        } else {
            self.waiting.push((number, leaf));
        }
    }

    /// Has the solver try the root's lines, best first. For [`Goal::Outcome`], one that wins is enough.
    fn prove(&mut self, tree: &mut Tree, goal: Goal, limit: &Stop) {
        let position = *tree.position();
        for branch in tree.branches() {
            let margin = self.solver.line_bounds(&position, branch.line, goal, 1 - position.lead(), limit);
            let outcome = (margin + position.lead()).outcome();
            if outcome.is_some() {
                tree.prove_line(branch.line, margin);
            }
            if limit.is_due() || (goal == Goal::Outcome && outcome == Some(Outcome::Win)) {
                return;
            }
        }
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = &Position> {
        self.waiting.iter().map(|(_, leaf)| &leaf.position)
    }

    /// Evaluates the waiting leaves in one batch. `minds` are by the numbers of their games.
    pub(super) fn evaluate(&mut self, minds: &mut [&mut Mind]) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let began = Instant::now();
        let positions: Vec<Position> = self.waiting().copied().collect();
        self.cache.as_mut().context("a player that searches needs a model")?.evaluate(
            &positions,
            |at, evaluation| {
                let (number, leaf) = &self.waiting[at];
                minds[*number].tree.iter_mut().for_each(|tree| tree.apply(leaf, evaluation));
            },
        )?;
        let share = began.elapsed() / positions.len() as u32;
        let cost = u64::from(self.player.spec.needs_model());
        for (number, _) in self.waiting.drain(..) {
            minds[number].work.evaluations += cost;
            minds[number].time += share;
        }
        Ok(())
    }
}
