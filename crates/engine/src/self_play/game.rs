//! One game of self-play, and the rows that it gives.

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, StartingBoard};
use dotzero_core::rng::Rng;
use dotzero_core::search::SearchCost;
use dotzero_core::stop::Stopped;
use dotzero_solver::Solver;

use super::value_targets::{PendingRow, SearchValues, set_value_targets};
use super::variations::{Variations, exact_row};
use crate::host::Stop;
use crate::player::{DecidedMove, Player, PlayerKind, Task, sloppy_line};
use crate::rows::Row;

/// The driver's players.
const PLAYER: usize = 0;
const OPENER: usize = 1;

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

/// What a searched row teaches.
#[derive(Clone, Copy, Debug)]
pub struct Targets {
    /// Whether its policy is the search's improved one, and not the shares of the visits.
    pub improves_policy: bool,
    /// Of TD(λ), by which it gets a `search_value`. Without one, its value is the game's result.
    pub lambda: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct SelfPlaySetup {
    pub board: StartingBoard,
    /// Goes into its rows.
    pub number: i64,
    pub start: Start,
    /// So many lines of the opening are drawn by rule, with some random ones. The driver's opener draws the rest.
    pub lines_by_rule: usize,
    pub targets: Targets,
    /// With these, the game leaves the driver at their reach, for [`SelfPlayGame::play_variations`].
    pub variations: Option<Variations>,
}

impl SelfPlaySetup {
    /// A game for training that the player plays from the empty board.
    pub fn whole_game(board: StartingBoard) -> SelfPlaySetup {
        SelfPlaySetup {
            board,
            number: 0,
            start: Start::LinesLeft(usize::MAX),
            lines_by_rule: usize::MAX,
            targets: Targets { improves_policy: true, lambda: Some(0.8) },
            variations: None,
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
        while play.is_opening && play.game.moves().len() < plan.lines_by_rule {
            play.game.extend(sloppy_line(play.game.position(), rng));
            play.end_opening_if_due();
        }
        play
    }

    fn end_opening_if_due(&mut self) {
        match self.plan.start {
            Start::LinesLeft(lines) => self.is_opening = self.game.position().free_count() > lines,
            Start::AtReach => self.is_opening = !self.is_played_out(),
            // Where the reach lies is known only once the game is there, so it goes there and steps back.
            Start::BeforeReach { most, share } if self.is_played_out() => {
                let drawn = self.game.moves().len();
                let taken_back = (share * most.min(drawn) as f64).ceil() as usize;
                self.game = self.game.first(drawn - taken_back).unwrap_or(self.plan.board.game());
                self.is_opening = false;
            }
            Start::BeforeReach { .. } => {}
        }
    }

    /// Whether the driver has nothing more to do in it.
    fn is_played_out(&self) -> bool {
        let position = self.game.position();
        position.is_over()
            || self.plan.variations.is_some_and(|variations| variations.reach.covers_root(position, 1.0))
    }

    /// Adds a row with every line's exact margin, and returns the line to go on with.
    fn record_solved(
        &mut self,
        DecidedMove { decision, solver, stop, .. }: DecidedMove,
    ) -> Result<Line, Stopped> {
        let margins = solver.margins(self.game.position(), stop)?;
        self.rows.push(PendingRow { row: exact_row(self.game.clone(), margins), values: None });
        Ok(decision.line)
    }

    /// Adds a row with the player's policy as its policy target, and returns the line to go on with.
    fn record_searched(&mut self, candidates: &Candidates, turn: DecidedMove) -> Line {
        let DecidedMove { decision, tree, .. } = turn;
        let mut policy = decision.policy;
        let mut values = None;

        if let Some(tree) = tree {
            let Targets { improves_policy, lambda } = self.plan.targets;
            if improves_policy {
                policy = tree.improved_policy();
            }
            values = lambda.map(|_| SearchValues::of(tree, decision.line));
        }

        let row = Row { policy: Some(candidates.spread(policy)), ..Row::new(self.game.clone()) };
        self.rows.push(PendingRow { row, values });
        decision.line
    }

    /// Finishes a game that has left the driver.
    pub fn play_variations(
        &mut self,
        solver: &mut Solver,
        rng: &mut Rng,
        stop: &Stop,
    ) -> Result<(), Stopped> {
        let Some(variations) = self.plan.variations else { return Ok(()) };

        let reduce = self.player.spec.reduces();
        let rows = variations.rows(&self.game, solver, rng, reduce, stop)?;
        if rows.is_empty() {
            // There was no choice left.
            while !self.game.position().is_over() {
                self.game.extend(Candidates::of(self.game.position(), reduce).lines());
            }
        }

        self.rows.extend(rows.into_iter().map(|row| PendingRow { row, values: None }));
        Ok(())
    }

    /// The rows of the finished game.
    pub fn into_rows(mut self) -> Vec<Row> {
        let lambda = self.plan.targets.lambda.unwrap_or(1.0);
        set_value_targets(&mut self.rows, self.game.position(), lambda, self.player.spec.search.worth());

        let game_number = Some(self.plan.number);
        self.rows.into_iter().map(|pending| Row { game_number, ..pending.row }).collect()
    }
}

impl Task for SelfPlayGame<'_> {
    fn game(&self) -> &Game {
        &self.game
    }

    fn player(&self) -> Option<usize> {
        if self.is_played_out() {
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

        let candidates = Candidates::of(self.game.position(), self.player.spec.reduces());
        let line = if turn.decision.solved.is_some() {
            self.record_solved(turn)?
        } else if candidates.len() > 1 && self.player.spec.kind != PlayerKind::Solver {
            self.record_searched(&candidates, turn)
        } else {
            turn.decision.line
        };

        self.game.play(line)?;
        Ok(())
    }
}
