//! How a player comes to its move: by rule, by another program, by the solver, or by a search.

use anyhow::{Context, Result, ensure};
use dotzero_core::game::{Board, Candidates, Game, Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::search::{BatchSize, Tree};
use dotzero_solver::Solver;

use super::batching::LeafBatcher;
use super::move_search::{MoveSearch, RootKnowledge};
use super::search_threads::SearchThread;
use super::{Budget, Decision, GameMemory, Heuristic, Player, PlayerKind, traps};
use crate::host::{Clock, OutsideEngine, Stop, cores};

/// A player on one thread. It works in steps, so that many games can share each batch of evaluations.
pub struct Agent<'p> {
    pub(super) player: &'p Player,
    pub(super) solver: Solver,
    pub(super) batcher: LeafBatcher,
    /// Empty unless it may share a search out.
    pub(super) search_threads: Vec<SearchThread>,
    engine: Option<Box<dyn OutsideEngine>>,
    pub(super) clock: Clock,
}

/// A move that an agent is asked for.
#[derive(Clone, Copy)]
pub(super) struct MoveRequest<'a> {
    pub game: &'a Game,
    pub budget: Budget,
    /// Once this is due, the agent decides on what it has.
    pub hurry: &'a Stop,
    /// Which of the games that share a batch this is.
    pub slot: usize,
}

impl<'p> Agent<'p> {
    /// Unless the spec has its own number, it has `threads` for a hard root, and for a search under a clock.
    pub fn new(player: &'p Player, threads: usize, clock: Clock, rng: &mut Rng) -> Result<Agent<'p>> {
        let threads = player.spec.threads.unwrap_or(threads);
        let solver = player.solver(threads);
        let batcher = LeafBatcher::new(player, clock, rng)?;

        // One thread keeps a GPU as busy as one tree can.
        let mut search_threads = Vec::new();
        if threads > 1 && player.spec.searches() && player.batch_size() != BatchSize::Hundreds {
            // Not from `rng`, whose later numbers must not depend on the threads.
            let mut seeds = Rng::seeded(rng.clone().seed());
            // More than the processor can run would only make it late.
            for _ in 0..threads.min(cores().max(2)) {
                search_threads.push(SearchThread::new(player, &mut seeds)?);
            }
        }

        let mut agent = Agent { player, solver, batcher, search_threads, engine: None, clock };
        if player.spec.time.is_some() {
            agent.warm_up()?;
        }
        Ok(agent)
    }

    /// Threads make a search vary from run to run. So they are used on request, or where it would vary anyway.
    pub(super) fn shares_search(&self, budget: Budget) -> bool {
        let varies_anyway = budget.time.is_some() || budget.sims.is_none();
        !self.search_threads.is_empty() && (varies_anyway || self.player.spec.threads.is_some())
    }

    /// A tensor library sets itself up on first use, and again for large batches. That must not be on the clock.
    pub fn warm_up(&mut self) -> Result<()> {
        // Any other evaluator may know only the board that it plays on.
        if self.player.network().is_none() {
            return Ok(());
        }

        let sides: &[usize] = match self.player.batch_size() {
            BatchSize::Few => &[5, 5],
            _ => &[5, Board::MAX_SIDE, Board::MAX_SIDE],
        };
        for &side in sides {
            self.batcher.evaluate(&[Position::new(Board::new(side, side)?)])?;
        }
        Ok(())
    }

    /// Decides one game's move. Once `hurry` is due, it decides on what it has. `watch` sees the tree after
    /// every batch.
    pub fn decide(
        &mut self,
        memory: &mut GameMemory,
        game: &Game,
        budget: Budget,
        rng: &mut Rng,
        hurry: &Stop,
        mut watch: impl FnMut(&Tree),
    ) -> Result<Decision> {
        loop {
            if let Some(decision) = self.step(memory, MoveRequest { game, budget, hurry, slot: 0 }, rng)? {
                return Ok(decision);
            }
            self.batcher.evaluate_waiting(&mut [&mut *memory])?;
            if let Some(tree) = memory.tree(game.position()) {
                watch(tree);
            }
        }
    }

    /// Works on a move until there is a decision, or leaves that wait for their batch.
    pub(super) fn step(
        &mut self,
        memory: &mut GameMemory,
        request: MoveRequest,
        rng: &mut Rng,
    ) -> Result<Option<Decision>> {
        let began = self.clock.stopwatch();
        let mut decision = None;

        if memory.search.is_none() {
            decision = self.begin(memory, request, rng)?;
        }
        if let (Some(search), Some(tree)) = (&mut memory.search, &mut memory.tree) {
            decision = search.step(self, tree, request.slot, &mut memory.cost, rng)?;
            memory.cost.sims = search.sims(tree).into();
        }

        memory.time += began.elapsed();
        Ok(decision.map(|decision| memory.finish_move(request.game.position(), request.budget, decision)))
    }

    /// Decides at once, or else sets up a search.
    fn begin(
        &mut self,
        memory: &mut GameMemory,
        request: MoveRequest,
        rng: &mut Rng,
    ) -> Result<Option<Decision>> {
        let position = request.game.position();
        ensure!(!position.is_over(), "the game is over: every line is drawn");

        let book = self.player.book.as_ref().filter(|_| !request.budget.analyse);
        if let Some(line) = book.and_then(|book| book.choose(position, request.budget, rng)) {
            return Ok(Some(Decision::plain(line)));
        }

        match self.player.spec.kind {
            PlayerKind::Heuristic(rule) => Ok(rule.line(position, rng).map(Decision::plain)),
            PlayerKind::Ugi => self.ask_engine(memory, request).map(Some),
            _ if !request.budget.analyse && self.player.spec.handicap.prevents_thought(position, rng) => {
                Ok(Heuristic::Medium.line(position, rng).map(Decision::plain))
            }
            _ => self.solve_or_begin_search(memory, request, rng),
        }
    }

    fn ask_engine(&mut self, memory: &GameMemory, request: MoveRequest) -> Result<Decision> {
        let MoveRequest { game, budget, hurry, .. } = request;
        let board = StartingBoard::of_or_plain(game);
        let is_new_game = !memory.has_moved && self.engine.is_some();

        // After a failure it is dropped here, and the next game starts a new one.
        let mut engine = match self.engine.take() {
            Some(engine) => engine,
            None => {
                let start = self.player.start_engine.context("no other program can be run here")?;
                start(&self.player.spec.command, board, hurry)?
            }
        };
        let line = engine.line(game, is_new_game, budget.time, hurry)?;
        self.engine = Some(engine);
        Ok(Decision::plain(line))
    }

    fn solve_or_begin_search(
        &mut self,
        memory: &mut GameMemory,
        MoveRequest { game, budget, hurry, .. }: MoveRequest,
        rng: &mut Rng,
    ) -> Result<Option<Decision>> {
        let began = self.clock.stopwatch();
        let deadline = hurry.within(budget.time);
        let position = game.position();
        let spec = &self.player.spec;

        // A proof without a clock was cheap, so the positions after it are cheap to solve too.
        let guarantee = memory.guarantee(position);
        let is_solvable = self.player.solves_root(position, budget.evaluations())
            || guarantee.is_some_and(|guarantee| !guarantee.was_timed && budget.time.is_none());
        let mut known = RootKnowledge { is_solvable, drawing_line: None };

        if !budget.analyse || !spec.searches() {
            let candidates = Candidates::of(position, spec.reduces());
            if candidates.len() == 1 {
                return Ok(candidates.lines().next().map(Decision::plain));
            }

            let secured = guarantee.and_then(|guarantee| {
                guarantee.keep(position, memory.tree.as_ref(), &mut self.solver, &deadline)
            });
            if is_solvable && let Some(decision) = self.solve(position, budget, &deadline, rng)? {
                return Ok(Some(decision));
            }

            let has_no_time =
                deadline.time_left().is_some_and(|left| self.batcher.timer.is_too_slow_for(left, position));
            let cannot_search = spec.kind == PlayerKind::Solver || has_no_time;
            match secured {
                Some(decision) if cannot_search || decision.is_proven_win() => return Ok(Some(decision)),
                Some(decision) => known.drawing_line = Some(decision.line),
                None if cannot_search => return Ok(Heuristic::Hard.line(position, rng).map(Decision::plain)),
                None => {}
            }
        }

        let tree = memory.resumed.take().or_else(|| memory.reuse_tree(position, budget.time));
        let mut tree = tree.unwrap_or_else(|| Tree::new(*position, MoveSearch::options(self.player, budget)));
        tree.reserve(budget.sims.filter(|_| spec.kind != PlayerKind::Net).unwrap_or(0));
        memory.search = Some(MoveSearch::new(self.player, &tree, budget, began, deadline, known));
        memory.tree = Some(tree);
        Ok(None)
    }

    /// The solver's line, unless it takes more than three quarters of the move's time.
    fn solve(
        &mut self,
        position: &Position,
        budget: Budget,
        deadline: &Stop,
        rng: &mut Rng,
    ) -> Result<Option<Decision>> {
        let limit = deadline.within(budget.time.map(|time| time * 3 / 4));
        let Ok((best, margin)) = self.solver.best_line(position, rng, &limit) else { return Ok(None) };

        let lead = position.lead() + margin;
        let decision = if lead >= 0 {
            Decision { secures: Some(lead), ..Decision::plain(best) }
        } else {
            Decision::plain(traps::choose(self, position, budget, deadline)?.unwrap_or(best))
        };
        Ok(Some(Decision { solved: Some(margin), ..decision }))
    }
}
