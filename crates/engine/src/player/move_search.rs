//! The search for one move: how many leaves go into each batch, when the solver helps, and when it is enough.

use std::time::Duration;

use anyhow::{Context, Result};
use dotzero_core::game::{Line, Margin, Outcome, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Leaf, Next, SearchCost, SearchOptions, SearchParams, Tree, choose};
use dotzero_solver::cost::evaluations_in;
use dotzero_solver::{Goal, Solver};

use super::batch_timer::BatchTimer;
use super::decision::DEFAULT_SIMS;
use super::search_threads::search_round;
use super::{Agent, Budget, Decision, Player, PlayerKind, traps};
use crate::host::{Stop, Stopwatch};

/// So that a step ends soon even when every leaf is solved or in the cache.
pub const SIMS_A_STEP: u32 = 256;

/// What is known of a root before it is searched.
pub struct RootKnowledge {
    /// Whether it is within the solver's reach.
    pub is_solvable: bool,
    /// A line that keeps a proven draw. It is played unless the search proves a win.
    pub drawing_line: Option<Line>,
}

/// A search under way.
pub struct MoveSearch {
    budget: Budget,
    most_sims: u32,
    began: Stopwatch,
    pub deadline: Stop,
    /// The simulations that the tree brought along.
    inherited: u32,
    needs_noise: bool,
    needs_proof: bool,
    drawing_line: Option<Line>,
}

impl MoveSearch {
    pub fn options(Player { spec, reach, .. }: &Player, budget: Budget) -> SearchOptions {
        SearchOptions {
            params: spec.search,
            reduce: spec.reduces(),
            prove: !reach.is_off(),
            for_analysis: budget.analyse,
        }
    }

    pub fn new(
        player: &Player,
        tree: &Tree,
        budget: Budget,
        began: Stopwatch,
        deadline: Stop,
        known: RootKnowledge,
    ) -> MoveSearch {
        let invites_proof = |time| player.reach.invites_proof(tree.position(), evaluations_in(time));
        MoveSearch {
            budget,
            most_sims: if player.spec.kind == PlayerKind::Net { 0 } else { budget.sims.unwrap_or(u32::MAX) },
            began,
            deadline,
            inherited: tree.sims(),
            needs_noise: true,
            needs_proof: (known.is_solvable && budget.analyse) || budget.time.is_some_and(invites_proof),
            drawing_line: known.drawing_line,
        }
    }

    /// The finished simulations of this move.
    pub fn sims(&self, tree: &Tree) -> u32 {
        tree.sims() - self.inherited
    }

    /// Gathers this tree's leaves for the next batch, or else ends the search.
    pub fn step(
        &mut self,
        agent: &mut Agent,
        tree: &mut Tree,
        slot: usize,
        cost: &mut SearchCost,
        rng: &mut Rng,
    ) -> Result<Option<Decision>> {
        if tree.is_expanded() {
            self.add_noise_once(agent.player, tree, rng);
            self.prove_once(agent, tree);
        }

        let most_leaves = self.most_leaves(agent.player, &agent.batcher.timer, tree, 1);
        if tree.is_expanded() && (self.is_done(tree) || self.deadline.is_due() || most_leaves == 0) {
            return self.conclude(agent, tree, rng).map(Some);
        }

        if tree.is_expanded() && agent.shares_search(self.budget) {
            let Agent { search_threads, player, batcher, .. } = agent;
            let evaluations = search_round(search_threads, player, batcher, self, tree)?;
            cost.evaluations += if player.spec.needs_model() { evaluations } else { 0 };
            return Ok(None);
        }

        for _ in 0..SIMS_A_STEP {
            let was_root = !tree.is_expanded();
            match tree.next_leaf() {
                Next::Leaf(leaf) => self.solve_or_submit(agent, tree, slot, leaf),
                Next::Known => {}
                Next::Collision => break,
            }

            let is_late = self.budget.time.is_some() && self.deadline.is_due();
            if was_root || tree.waiting() >= most_leaves || self.is_done(tree) || is_late {
                break;
            }
        }
        Ok(None)
    }

    pub fn is_done(&self, tree: &Tree) -> bool {
        tree.is_finished() || self.sims(tree) + tree.waiting() >= self.most_sims
    }

    /// How many leaves each of so many threads may take from the tree for its next batch.
    pub fn most_leaves(&self, player: &Player, timer: &BatchTimer, tree: &Tree, threads: u32) -> u32 {
        let limit = match player.batch_size() {
            BatchSize::Few => 4,
            BatchSize::Dozens => 24,
            BatchSize::Hundreds => 256,
        };
        let most = (most_leaves_out(tree) / threads).clamp(1, limit);

        match self.deadline.time_left() {
            None => most,
            // A move always gets one evaluation, which also corrects the pace after a stall.
            Some(_) if self.sims(tree) == 0 => 1,
            Some(left) => timer.batch_within(left, tree.position()).min(most as usize) as u32,
        }
    }

    fn add_noise_once(&mut self, Player { spec, .. }: &Player, tree: &mut Tree, rng: &mut Rng) {
        if !std::mem::take(&mut self.needs_noise) {
            return;
        }

        if spec.search.gumbel > 0 {
            // UGI's `go infinite` has no number, and goes on by PUCT after these.
            tree.start_gumbel(self.budget.sims.unwrap_or(DEFAULT_SIMS), rng);
        } else if let Some(share) = spec.search.noise.filter(|&share| share > 0.0) {
            tree.add_noise(share, spec.search.alpha, rng);
        }
    }

    /// A quarter of the time first goes to the search, which tells the solver which lines to try.
    pub fn time_until_proof(&self) -> Option<Duration> {
        let time = self.budget.time.filter(|_| self.needs_proof)?;
        Some((time / 4).saturating_sub(self.began.elapsed()))
    }

    fn prove_once(&mut self, agent: &mut Agent, tree: &mut Tree) {
        if !self.needs_proof {
            return;
        }
        let budget = self.budget;
        let wants_margins = budget.analyse && agent.player.solves_root(tree.position(), budget.evaluations());

        if wants_margins || self.time_until_proof().is_none_or(|time| time.is_zero()) {
            self.needs_proof = false;
            let goal = if wants_margins { Goal::Margin } else { Goal::Outcome };
            prove_lines(
                &mut agent.solver,
                tree,
                goal,
                &self.deadline.within(budget.time.map(|time| time / 2)),
            );
        }
    }

    fn solve_or_submit(&self, agent: &mut Agent, tree: &mut Tree, slot: usize, leaf: Leaf) {
        match self.solve_leaf(agent.player, &mut agent.solver, &leaf) {
            Some(margin) => tree.apply_exact(&leaf, margin),
            None => agent.batcher.submit(slot, tree, leaf),
        }
    }

    /// The leaf's margin, if that costs no more than an evaluation.
    pub fn solve_leaf(&self, player: &Player, solver: &mut Solver, leaf: &Leaf) -> Option<Margin> {
        if leaf.is_root() || !player.reach.covers_leaf(&leaf.position) {
            return None;
        }
        solver.bounds(&leaf.position, Goal::Margin, &self.deadline).exact()
    }

    fn conclude(&self, agent: &mut Agent, tree: &Tree, rng: &mut Rng) -> Result<Decision> {
        let policy = tree.policy();
        let temperature = temperature_at(tree.position(), &agent.player.spec.search);
        let line = choose(&policy, temperature, rng).context("there is no line to draw")?;

        let (line, secures) = match (tree.ending().outcome(), self.drawing_line) {
            (Some(Outcome::Win | Outcome::Draw), _) => (line, Some(tree.ending().low)),
            (Some(Outcome::Loss), _) => {
                let trap = traps::choose(agent, tree.position(), self.budget, &self.deadline)?;
                (trap.unwrap_or(line), None)
            }
            (None, Some(drawing_line)) => (drawing_line, Some(0)),
            (None, None) => (line, None),
        };
        Ok(Decision { policy, secures, ..Decision::plain(line) })
    }
}

/// A Gumbel search needs none, since its noise is in its choice.
fn temperature_at(position: &Position, params: &SearchParams) -> f32 {
    let share_drawn = 1.0 - position.free_count() as f64 / position.board().line_count() as f64;
    params.temperature.filter(|_| params.gumbel == 0 && share_drawn < params.temperature_until).unwrap_or(0.0)
}

/// Virtual loss distorts a small tree most.
pub fn most_leaves_out(tree: &Tree) -> u32 {
    1 + tree.sims() / tree.options().params.sims_a_leaf
}

/// Has the solver try the root's lines, best first. For [`Goal::Outcome`], one that wins is enough.
fn prove_lines(solver: &mut Solver, tree: &mut Tree, goal: Goal, limit: &Stop) {
    let position = *tree.position();

    for branch in tree.branches() {
        let margin = solver.line_bounds(&position, branch.line, goal, 1 - position.lead(), limit);
        let outcome = (margin + position.lead()).outcome();
        if outcome.is_some() {
            tree.prove_line(branch.line, margin);
        }
        if limit.is_due() || (goal == Goal::Outcome && outcome == Some(Outcome::Win)) {
            return;
        }
    }
}
