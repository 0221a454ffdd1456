//! How a player reaches a decision, in steps that let many games share each batch of evaluations.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::guarantee::Guarantee;
use super::outside::Outside;
use super::pace::Pace;
use super::reach::{affordable_replies, evaluations_in};
use super::traps::{self, Trap};
use super::{Budget, Decision, Kind, Player, Rule};
use crate::base::stop::Stop;
use crate::dataset::Work;
use crate::game::{Board, Candidates, Game, Line, Outcome, Position};
use crate::network::NetworkEvaluator;
use crate::search::{Cache, Evaluation, Leaf, Next, Rollouts, Rules, Tree, choose};
use crate::solver::{Goal, Solver};
use crate::stats::Rng;

/// A tree may have one leaf out for every so many simulations. Virtual loss distorts a small tree most.
const SIMS_A_LEAF: u32 = 12;
const MOST_LEAVES: u32 = 24;
const MOST_LEAVES_ON_GPU: u32 = 256;
/// So that a step ends soon even when every leaf is solved or in the cache.
const SIMS_A_STEP: u32 = 256;
/// How fast a tree is copied for the next move.
const TREE_BYTES_A_SECOND: f64 = 5e8;

/// What a player keeps in mind about one game.
#[derive(Default)]
pub struct Mind {
    tree: Option<Tree>,
    thought: Option<Thought>,
    /// Of both sides, which an engine may be asked for, and of all moves, which may be taken back.
    guarantees: Vec<Guarantee>,
    has_moved: bool,
    work: Work,
    time: Duration,
}

impl Mind {
    /// The tree of the search under way or just ended, if that was for `position`.
    pub fn tree(&self, position: &Position) -> Option<&Tree> {
        self.tree.as_ref().filter(|tree| tree.position() == position && tree.is_expanded())
    }

    fn guarantee(&self, position: &Position) -> Option<Guarantee> {
        self.guarantees.iter().rfind(|guarantee| guarantee.applies_to(position)).copied()
    }

    /// Forgets the game. Freeing a large tree takes long, so another thread does it.
    pub fn clear(&mut self) {
        let old = std::mem::take(self);
        _ = std::thread::Builder::new().spawn(move || drop(old));
    }

    /// What the last search knows about `position`, unless copying it would take much of the move's time.
    fn kept_tree(&mut self, position: &Position, time: Option<Duration>) -> Option<Tree> {
        let old = self.tree.take()?;
        if time.is_some_and(|time| old.bytes() as f64 > TREE_BYTES_A_SECOND * time.as_secs_f64() / 2.0) {
            Mind { tree: Some(old), ..Mind::default() }.clear();
            return None;
        }
        Some(old.advance_to(*position))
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
    /// A line that keeps a proven draw. It is played unless the search proves a win.
    drawing_line: Option<Line>,
}

/// A player on one thread.
pub struct Desk<'p> {
    player: &'p Player,
    solver: Solver,
    cache: Option<Cache>,
    pace: Pace,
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
        let mut desk = Desk {
            player,
            solver: Solver::new(player.table(), threads),
            cache,
            pace: Pace::default(),
            outside: None,
            waiting: Vec::new(),
        };
        if player.spec.time.is_some() {
            desk.warm_up()?;
        }
        Ok(desk)
    }

    /// libtorch sets itself up on first use, and again for large batches. That must not be on the clock.
    pub fn warm_up(&mut self) -> Result<()> {
        if self.player.spec.needs_model() {
            for side in [5, Board::MAX_SIDE, Board::MAX_SIDE] {
                self.evaluations(&[Position::new(Board::new(side, side)?)])?;
            }
        }
        Ok(())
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
            decision = self.search(number, tree, thought, budget, rng)?;
            mind.work.sims = (tree.sims() - thought.inherited).into();
        }
        mind.time += began.elapsed();
        Ok(decision.map(|decision| {
            if let Some(lead) = decision.secures.filter(|_| budget.has_opponent) {
                let position = *game.position();
                let was_timed =
                    budget.time.is_some() || mind.guarantee(&position).is_some_and(|old| old.was_timed);
                mind.guarantees.push(Guarantee { position, lead, was_timed });
            }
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
            let is_new = !mind.has_moved && self.outside.is_some();
            let start = || Outside::start(&spec.command, game.board(), hurry);
            let mut outside = self.outside.take().map_or_else(start, Ok)?;
            // After a failure it is dropped here, and the next game starts a new one.
            let line = outside.line(game, is_new, budget.time, hurry)?;
            self.outside = Some(outside);
            return Ok(Some(Decision::plain(line)));
        }
        let guarantee = mind.guarantee(position);
        // What a search has proven without a clock is close to the solver's reach.
        let is_solvable = reach.covers_root(position, budget.evaluations())
            || guarantee.is_some_and(|old| !old.was_timed && budget.time.is_none());
        let mut drawing_line = None;

        if !budget.analyse || !spec.searches() {
            let candidates = Candidates::of(position, spec.reduce);
            if candidates.len() == 1 {
                return Ok(candidates.lines().next().map(Decision::plain));
            }
            let secured = guarantee.and_then(|Guarantee { lead, .. }| {
                let in_tree = mind.tree.as_ref().and_then(|tree| tree.line_securing(position, lead));
                let line = in_tree
                    .or_else(|| self.solver.line_reaching(position, lead - position.lead(), &deadline))?;
                Some(Decision { secures: Some(lead), ..Decision::plain(line) })
            });
            let limit = deadline.within(budget.time.map(|time| time * 3 / 4));
            if is_solvable && let Ok((line, margin)) = self.solver.best_line(position, rng, &limit) {
                let lead = position.lead() + margin;
                let line =
                    if lead < 0 { self.trap(position, budget, &deadline)?.unwrap_or(line) } else { line };
                let secures = Some(lead).filter(|&lead| lead >= 0);
                return Ok(Some(Decision { solved: Some(margin), secures, ..Decision::plain(line) }));
            }
            let has_no_time =
                deadline.time_left().is_some_and(|left| self.pace.is_too_slow_for(left, position));
            let cannot_search = spec.kind == Kind::Solver || has_no_time;
            match secured {
                Some(decision) if cannot_search || decision.secures > Some(0) => return Ok(Some(decision)),
                Some(decision) => drawing_line = Some(decision.line),
                None if cannot_search => return Ok(by_rule(Rule::Hard, rng)),
                None => {}
            }
        }
        let rules =
            Rules { cpuct: spec.cpuct, reduce: spec.reduce, prove: !reach.is_off(), try_all: budget.analyse };
        let tree = mind.kept_tree(position, budget.time).unwrap_or_else(|| Tree::new(*position, rules));
        let needs_proof = (is_solvable && budget.analyse)
            || budget.time.is_some_and(|t| reach.invites_proof(position, evaluations_in(t)));
        let inherited = tree.sims();
        mind.thought =
            Some(Thought { began, deadline, inherited, needs_noise: true, needs_proof, drawing_line });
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
    ) -> Result<Option<Decision>> {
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
        }
        let affordable = match thought.deadline.time_left() {
            // A move always gets one evaluation, which also corrects the pace after a stall.
            Some(_) if tree.sims() == thought.inherited => 1,
            Some(left) => self.pace.batch_within(left, tree.position()),
            None => usize::MAX,
        };
        if tree.is_expanded() && (is_done(tree) || thought.deadline.is_due() || affordable == 0) {
            return self.conclude(tree, thought, budget, rng).map(Some);
        }
        let on_gpu = model.as_ref().is_some_and(|(_, backend)| !backend.is_cpu());
        let most = (1 + tree.sims() / SIMS_A_LEAF).min(if on_gpu { MOST_LEAVES_ON_GPU } else { MOST_LEAVES });
        let most = affordable.min(most as usize) as u32;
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
        Ok(None)
    }

    /// The decision at the end of a search.
    fn conclude(
        &mut self,
        tree: &Tree,
        thought: &Thought,
        budget: Budget,
        rng: &mut Rng,
    ) -> Result<Decision> {
        let policy = tree.policy();
        let temperature = self.player.spec.temperature.unwrap_or(0.0);
        let line = choose(&policy, temperature, rng).context("there is no line to draw")?;

        let (line, secures) = match (tree.ending().outcome(), thought.drawing_line) {
            (Some(Outcome::Win | Outcome::Draw), _) => (line, Some(tree.ending().low)),
            (Some(Outcome::Loss), _) => {
                (self.trap(tree.position(), budget, &thought.deadline)?.unwrap_or(line), None)
            }
            (None, Some(drawing_line)) => (drawing_line, Some(0)),
            (None, None) => (line, None),
        };
        Ok(Decision { policy, secures, ..Decision::plain(line) })
    }

    /// In a position that is proven lost, the line that gives the most hope, if there is time to find one.
    fn trap(&mut self, position: &Position, budget: Budget, deadline: &Stop) -> Result<Option<Line>> {
        if !budget.has_opponent || self.player.spec.kind != Kind::Mcts {
            return Ok(None);
        }
        let is_perfect = position.free_count() <= self.player.reach.always;
        let mut allows = |position: &Position, line| {
            !is_perfect || self.solver.keeps_margin(position, line, deadline) == Ok(true)
        };
        let candidates = Candidates::of(position, true);
        let traps: Vec<Trap> =
            candidates.lines().flat_map(|line| Trap::after(position, line, &mut allows)).collect();

        let time_left = deadline.time_left();
        if traps.len() < 2
            || time_left.is_some_and(|left| self.pace.batch_within(left, position) < traps.len())
        {
            return Ok(None);
        }
        let evaluations = self.evaluations(&traps.iter().map(|trap| trap.position).collect::<Vec<_>>())?;
        let tests = match budget.sims {
            Some(_) => affordable_replies(position, budget.evaluations()),
            None => usize::MAX,
        };
        Ok(traps::best(&traps, &evaluations, &mut self.solver, tests, deadline))
    }

    /// Evaluates positions that belong to no tree.
    fn evaluations(&mut self, positions: &[Position]) -> Result<Vec<Evaluation>> {
        let began = Instant::now();
        let mut evaluations = Vec::new();
        let cache = self.cache.as_mut().context("a player that searches needs a model")?;
        cache.evaluate(positions, |_, evaluation| evaluations.push(evaluation.clone()))?;
        self.pace.record(&positions[0], positions.len(), began.elapsed());
        Ok(evaluations)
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
        self.pace.record(&positions[0], positions.len(), began.elapsed());
        let share = began.elapsed() / positions.len() as u32;
        let cost = u64::from(self.player.spec.needs_model());
        for (number, _) in self.waiting.drain(..) {
            minds[number].work.evaluations += cost;
            minds[number].time += share;
        }
        Ok(())
    }
}
