//! One game of self-play, and the rows that it gives.

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Position, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::solver::Solver;
use dotzero_core::stop::Stopped;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::value_targets::{PendingRow, SearchValues, set_value_targets};
use crate::dataset::Row;
use crate::player::{DecidedMove, Player, PlayerKind, Task, sloppy_line};

/// The driver's players.
const PLAYER: usize = 0;
const OPENER: usize = 1;

/// In training, how often the solver draws any candidate instead of the best, to see more of the game.
const SOLVER_EXPLORATION: f64 = 0.25;

/// Where the opener hands over to the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// When this many lines are free.
    LinesLeft(usize),
    /// As soon as the solver can take over.
    AtReach,
    /// Before the solver's reach: `share` of the way back to the empty board, or of `most` lines if that is less.
    BeforeReach { most: usize, share: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct SelfPlaySetup {
    pub board: StartingBoard,
    /// Goes into its rows.
    pub number: i64,
    pub start: Start,
    /// Open by rule, with some random lines, instead of by the driver's opener.
    pub opens_by_rule: bool,
    /// Explore beside the solver's lines, thin out easy rows, and give searched rows their best targets.
    pub for_training: bool,
}

impl SelfPlaySetup {
    /// A game for training that the player plays from the empty board.
    pub fn whole_game(board: StartingBoard) -> SelfPlaySetup {
        SelfPlaySetup {
            board,
            number: 0,
            start: Start::LinesLeft(usize::MAX),
            opens_by_rule: true,
            for_training: true,
        }
    }
}

/// A game under way, as a task for the driver.
pub struct SelfPlayGame<'p> {
    plan: SelfPlaySetup,
    player: &'p Player,
    game: Game,
    is_opening: bool,
    rows: Vec<PendingRow>,
    pub cost: SearchCost,
}

impl<'p> SelfPlayGame<'p> {
    /// `player` must be the driver's first, and the opener its second.
    pub fn new(plan: SelfPlaySetup, player: &'p Player, rng: &mut Rng) -> SelfPlayGame<'p> {
        let mut play = SelfPlayGame {
            plan,
            player,
            game: plan.board.game(),
            is_opening: true,
            rows: Vec::new(),
            cost: SearchCost::default(),
        };

        play.end_opening_if_due();
        while play.is_opening && plan.opens_by_rule {
            play.game.extend(sloppy_line(play.game.position(), rng));
            play.end_opening_if_due();
        }
        play
    }

    fn end_opening_if_due(&mut self) {
        let position = self.game.position();
        let is_in_reach = || position.is_over() || self.player.reach.covers_root(position, 1.0);

        match self.plan.start {
            Start::LinesLeft(lines) => self.is_opening = position.free_count() > lines,
            Start::AtReach => self.is_opening = !is_in_reach(),
            // Where the reach lies is known only once the game is there, so it goes there and steps back.
            Start::BeforeReach { most, share } if is_in_reach() => {
                let drawn = self.game.moves().len();
                let taken_back = (share * most.min(drawn) as f64).ceil() as usize;
                self.game = self.game.first(drawn - taken_back).unwrap_or(self.plan.board.game());
                self.is_opening = false;
            }
            Start::BeforeReach { .. } => {}
        }
    }

    /// Adds a row with every line's exact margin, and returns the line to go on with.
    fn record_solved(&mut self, candidates: &Candidates, turn: DecidedMove) -> Result<Line, Stopped> {
        let DecidedMove { decision, solver, rng, stop, .. } = turn;
        let position = *self.game.position();

        // The first exact row always stays, since the rows before it get their margins from it.
        let is_first = self.rows.last().is_none_or(|pending| !pending.row.exact);
        if !self.plan.for_training || is_first || rng.random_bool(self.kept_share(&position)) {
            let mut row = Row::new(self.game.clone());
            row.set_margins(solver.margins(&position, stop)?);

            let best = row.best_lines();
            row.policy = Some(best.iter().map(|&line| (line, 1.0 / best.len() as f32)).collect());
            self.rows.push(PendingRow { row, values: None });
        }

        let explores = self.plan.for_training && rng.random_bool(SOLVER_EXPLORATION);
        match candidates.lines().choose(rng) {
            Some(random_line) if explores => Ok(random_line),
            _ => Ok(decision.line),
        }
    }

    /// The share that training keeps of the exact rows of this difficulty. The network soon has the easy ones
    /// right, and then fitting them is time lost.
    fn kept_share(&self, position: &Position) -> f64 {
        let Some(difficulty) = Solver::difficulty(position) else { return 1.0 };
        let Some(reach) = self.player.reach.difficulty else { return 1.0 };

        let steps_below = reach.saturating_sub(difficulty);
        0.65f64.powi(steps_below.saturating_sub(4) as i32).max(0.05)
    }

    /// Adds a row with the player's policy as its policy target, and returns the line to go on with.
    fn record_searched(&mut self, candidates: &Candidates, turn: DecidedMove) -> Line {
        let DecidedMove { decision, tree, .. } = turn;
        let mut policy = decision.policy;
        let mut values = None;

        if let Some(tree) = tree
            && self.plan.for_training
        {
            policy = tree.improved_policy();
            values = Some(SearchValues::of(tree, decision.line));
        }

        let row = Row { policy: Some(candidates.spread(policy)), ..Row::new(self.game.clone()) };
        self.rows.push(PendingRow { row, values });
        decision.line
    }

    /// The rows of the finished game.
    pub fn into_rows(mut self) -> Vec<Row> {
        set_value_targets(&mut self.rows, self.game.position());

        let game_number = Some(self.plan.number);
        self.rows.into_iter().map(|pending| Row { game_number, ..pending.row }).collect()
    }
}

impl Task for SelfPlayGame<'_> {
    fn game(&self) -> &Game {
        &self.game
    }

    fn player(&self) -> Option<usize> {
        if self.game.position().is_over() {
            return None;
        }
        Some(if self.is_opening { OPENER } else { PLAYER })
    }

    fn decided(&mut self, turn: DecidedMove) -> Result<()> {
        self.cost += turn.decision.cost;

        if self.is_opening {
            self.game.play(turn.decision.line)?;
            self.end_opening_if_due();
            return Ok(());
        }

        let candidates = Candidates::of(self.game.position(), self.player.spec.reduce);
        let line = if turn.decision.solved.is_some() {
            self.record_solved(&candidates, turn)?
        } else if candidates.len() > 1 && self.player.spec.kind != PlayerKind::Solver {
            self.record_searched(&candidates, turn)
        } else {
            turn.decision.line
        };

        self.game.play(line)?;
        Ok(())
    }
}
