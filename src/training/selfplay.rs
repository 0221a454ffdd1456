//! One game of self-play, and the rows that it gives.

use anyhow::Result;
use dotzero_core::game::{Board, Candidates, Game, Line};
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::search::Tree;
use dotzero_core::solver::Solver;
use dotzero_core::stop::Stopped;
use rand::RngExt;
use rand::seq::IteratorRandom;

use super::value_targets::{Opinion, look_back};
use crate::dataset::Row;
use crate::player::{Player, PlayerKind, Task, Turn, sloppy_line};

/// The driver's players.
const PLAYER: usize = 0;
const OPENER: usize = 1;

/// In training, how often the solver draws any candidate instead of the best, to see more of the game.
const STRAY: f64 = 0.25;

/// Where the opener hands over to the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    /// When this many lines are free.
    Left(usize),
    /// As soon as the solver can take over.
    AtReach,
    /// Before the solver's reach: `share` of the way back to the empty board, or of `most` lines if that is less.
    BeforeReach { most: usize, share: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct GamePlan {
    pub board: Board,
    /// Goes into its rows.
    pub number: i64,
    pub start: Start,
    /// Open by rule, with stray lines, instead of by the driver's opener.
    pub sloppy_opening: bool,
    /// Stray from the solver's lines, thin out easy rows, and give searched rows their best targets.
    pub for_training: bool,
}

pub struct SelfPlay<'p> {
    plan: GamePlan,
    player: &'p Player,
    game: Game,
    is_opening: bool,
    rows: Vec<(Row, Option<Opinion>)>,
    pub work: SearchCost,
}

impl<'p> SelfPlay<'p> {
    /// `player` must be the driver's first, and the opener its second.
    pub fn new(plan: GamePlan, player: &'p Player, rng: &mut Rng) -> SelfPlay<'p> {
        let game = Game::new(plan.board);
        let mut play =
            SelfPlay { plan, player, game, is_opening: true, rows: Vec::new(), work: SearchCost::default() };
        play.end_opening_if_due();
        while play.is_opening && plan.sloppy_opening {
            play.game.extend(sloppy_line(play.game.position(), rng));
            play.end_opening_if_due();
        }
        play
    }

    fn end_opening_if_due(&mut self) {
        let position = self.game.position();
        let is_in_reach = || position.is_over() || self.player.reach.covers_root(position, 1.0);
        match self.plan.start {
            Start::Left(lines) => self.is_opening = position.free_count() > lines,
            Start::AtReach => self.is_opening = !is_in_reach(),
            // Where the reach lies is known only once the game is there, so it goes there and steps back.
            Start::BeforeReach { most, share } if is_in_reach() => {
                self.is_opening = false;
                let drawn = self.game.moves().len();
                let kept = drawn - (share * most.min(drawn) as f64).ceil() as usize;
                self.game = self.game.first(kept).unwrap_or(Game::new(self.plan.board));
            }
            Start::BeforeReach { .. } => {}
        }
    }

    /// Adds a row with every line's exact margin, and returns the line to go on with.
    fn solve(
        &mut self,
        candidates: &Candidates,
        Turn { decision, rng, stop, .. }: Turn,
    ) -> Result<Line, Stopped> {
        let position = *self.game.position();
        let below_reach = Solver::difficulty(&position).zip(self.player.reach.difficulty);
        let share =
            below_reach.map_or(1.0, |(difficulty, reach)| kept_share(reach.saturating_sub(difficulty)));
        // The first exact row always stays, since the rows before it get their margins from it.
        let is_first = self.rows.last().is_none_or(|(row, _)| !row.exact);
        if !self.plan.for_training || is_first || rng.random_bool(share) {
            let mut row = Row::new(self.game.clone());
            row.set_margins(Solver::new(self.player.table(), 1).margins(&position, stop)?);
            let best = row.best_lines();
            row.policy = Some(best.iter().map(|&line| (line, 1.0 / best.len() as f32)).collect());
            self.rows.push((row, None));
        }
        let strays = self.plan.for_training && rng.random_bool(STRAY);
        Ok(candidates.lines().choose(rng).filter(|_| strays).unwrap_or(decision.line))
    }

    fn record(&mut self, candidates: &Candidates, Turn { decision, tree, .. }: Turn) -> Line {
        let tree = tree.filter(|_| self.plan.for_training);
        let opinion = tree.map(|tree| Opinion::of(tree, decision.line));
        let policy = candidates.spread(tree.map_or(decision.policy, Tree::improved_policy));
        self.rows.push((Row { policy: Some(policy), ..Row::new(self.game.clone()) }, opinion));
        decision.line
    }

    /// The rows of the finished game.
    pub fn into_rows(mut self) -> Vec<Row> {
        look_back(&mut self.rows, self.game.position());
        self.rows.into_iter().map(|(row, _)| Row { game_number: Some(self.plan.number), ..row }).collect()
    }
}

/// The share that training keeps of the exact rows this many steps of difficulty below the reach.
/// The network soon has the easy ones right, and then fitting them is time lost.
fn kept_share(steps: usize) -> f64 {
    0.65f64.powi(steps.saturating_sub(4) as i32).max(0.05)
}

impl Task for SelfPlay<'_> {
    fn game(&self) -> &Game {
        &self.game
    }

    fn player(&self) -> Option<usize> {
        (!self.game.position().is_over()).then_some(if self.is_opening { OPENER } else { PLAYER })
    }

    fn decided(&mut self, turn: Turn) -> Result<()> {
        self.work += turn.decision.cost;
        if self.is_opening {
            self.game.play(turn.decision.line)?;
            self.end_opening_if_due();
            return Ok(());
        }
        let candidates = Candidates::of(self.game.position(), self.player.spec.reduce);
        let line = if turn.decision.solved.is_some() {
            self.solve(&candidates, turn)?
        } else if candidates.len() > 1 && self.player.spec.kind != PlayerKind::Solver {
            self.record(&candidates, turn)
        } else {
            turn.decision.line
        };
        self.game.play(line).map(drop)
    }
}
