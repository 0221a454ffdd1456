//! The page's requests to draw, analyse, review and practise, and how much each may cost.

use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use dotzero_core::game::{Game, Line, Margin};
use dotzero_solver::Goal;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::board_view::BoardView;
use super::practice::PuzzleView;
use super::{GameAddress, PageEngine, PageRequest, PracticeSet, Sketch};
use crate::analysis::analyse::analyse;
use crate::analysis::explain::{Explanation, PATIENT_REACH, explain};
use crate::analysis::live::analyse_live;
use crate::analysis::review::{MoveRow, Review, ReviewSummary, review};
use crate::analysis::snapshot::Snapshot;
use crate::analysis::verdict::{Verdict, judge};
use crate::host::{Host, JobOptions, Silent};
use crate::rows::Row;

const LONGEST_ANALYSIS: Duration = Duration::from_mins(1);

#[derive(Deserialize, TS)]
pub struct ViewRequest(GameAddress);

impl PageRequest for ViewRequest {
    type Answer = BoardView;

    fn run(self, _: &PageEngine, _: Host) -> Result<BoardView> {
        Ok(BoardView::of(&self.0.game()?))
    }
}

impl PageRequest for Sketch {
    type Answer = GameAddress;

    fn run(self, _: &PageEngine, _: Host) -> Result<GameAddress> {
        GameAddress::of(&self.game()?)
    }
}

#[derive(Deserialize, TS)]
pub struct HintRequest(GameAddress);

impl PageRequest for HintRequest {
    type Answer = Line;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Line> {
        let game = self.0.game()?;
        let judge = engine.judge(game.board())?;

        let analysis = analyse(&game, &judge, &Silent, host.job(None))?;
        Ok(analysis.better_kept(&judge)?.and_then(|kept| kept.best()).unwrap_or(analysis.best))
    }
}

/// Asks for an analysis that reports as it goes.
#[derive(Deserialize, TS)]
pub struct LiveRequest(GameAddress);

impl LiveRequest {
    /// Returns the last snapshot.
    pub fn run(self, engine: &PageEngine, report: impl FnMut(Snapshot), host: Host) -> Result<Snapshot> {
        let job = JobOptions { stop: &host.stop.within(LONGEST_ANALYSIS), ..host.job(None) };
        let for_the_tree = ByteSize(engine.memory.as_u64() / 2);
        analyse_live(&self.0.game()?, &engine.analyst("mcts")?, for_the_tree, report, job)
    }
}

#[derive(Deserialize, TS)]
pub struct ExplainRequest(GameAddress);

impl PageRequest for ExplainRequest {
    type Answer = Explanation;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Explanation> {
        explain(&self.0.game()?, &mut engine.analyst("solver")?.solver(1), host.stop)
    }
}

/// Asks for every line's margin. No screen does: it is how the solver in a browser is checked and timed.
#[derive(Deserialize, TS)]
pub struct MarginsRequest(Vec<GameAddress>);

impl PageRequest for MarginsRequest {
    type Answer = Vec<Vec<(Line, Margin)>>;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Self::Answer> {
        let mut solver = engine.player("solver")?.solver(host.threads);
        let mut solved = Vec::new();

        for address in self.0 {
            let game = address.game()?;
            ensure!(solver.can_afford(game.position(), PATIENT_REACH), "that is beyond the solver's reach");
            solved.push(solver.margins(game.position(), host.stop)?);
        }
        Ok(solved)
    }
}

#[derive(Deserialize, TS)]
pub struct GameReviewRequest(GameAddress);

#[derive(Serialize, TS)]
pub struct GameReview {
    moves: Vec<MoveRow>,
    summary: ReviewSummary,
}

impl GameReview {
    pub(super) fn of(review: &Review) -> GameReview {
        GameReview {
            summary: review.summary(),
            moves: review.moves.iter().cloned().map(MoveRow::from).collect(),
        }
    }
}

impl PageEngine {
    pub(super) fn review(&self, game: &Game, host: Host) -> Result<Review> {
        ensure!(!game.moves().is_empty(), "there are no moves to review");

        let review = review(game, &self.judge(game.board())?, host.progress, host.job(None))?;
        host.stop.check()?;
        Ok(review)
    }
}

impl PageRequest for GameReviewRequest {
    type Answer = GameReview;

    fn run(self, engine: &PageEngine, host: Host) -> Result<GameReview> {
        Ok(GameReview::of(&engine.review(&self.0.game()?, host)?))
    }
}

#[derive(Deserialize, TS)]
pub struct PuzzleName {
    set: String,
    /// From 1.
    number: usize,
}

impl PageRequest for PuzzleName {
    type Answer = PuzzleView;

    fn run(self, engine: &PageEngine, _: Host) -> Result<PuzzleView> {
        PuzzleView::of(PracticeSet::find(engine.practice_sets()?, &self.set, self.number)?)
    }
}

#[derive(Deserialize, TS)]
pub struct VerdictRequest {
    game: GameAddress,
    line: usize,
    /// The line must get the best margin, and not just the best outcome.
    every_box: bool,
    /// Its stored answers then decide.
    #[ts(optional)]
    puzzle: Option<PuzzleName>,
}

impl PageRequest for VerdictRequest {
    type Answer = Verdict;

    fn run(self, engine: &PageEngine, host: Host) -> Result<Verdict> {
        let row = match self.puzzle {
            Some(PuzzleName { set, number }) => {
                let row = PracticeSet::find(engine.practice_sets()?, &set, number)?.row.clone();
                Row { game: row.game.in_notation(self.game.notation), ..row }
            }
            None => Row::new(self.game.game()?),
        };
        let board = row.game.board();
        let goal = if self.every_box { Goal::Margin } else { Goal::Outcome };

        judge(&row, board.line(self.line)?, goal, &engine.judge(board)?, host.job(None))
    }
}
