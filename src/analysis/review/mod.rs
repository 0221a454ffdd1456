//! A game move by move: what was best, what the line played cost, and where the game was lost.

mod mistakes;
mod players;
mod reviewed_move;
mod reviewer;

use anyhow::{Result, ensure};
use dotzero_core::game::{Candidates, Game, Line, Outcome, Position, Side};
use serde::Serialize;

pub use self::mistakes::mistakes_as_puzzles;
pub use self::players::{GameRow, PlayerSummaries, PlayerSummary};
use self::reviewed_move::CLEAR_ADVANTAGE;
pub use self::reviewed_move::{BestAndPlayed, Comparison, ReviewedMove};
use self::reviewer::{Assessment, PositionValue, Reviewer};
use super::explain::explain_mistake;
use crate::base::progress::Progress;
use crate::base::threads::JobOptions;
use crate::dataset::InputRow;
use crate::player::Player;

pub struct Review {
    /// In the order played.
    pub moves: Vec<ReviewedMove>,
}

/// The row that follows those of the moves.
#[derive(Serialize)]
pub struct ReviewSummary {
    /// Always true. It tells this row from the others.
    summary: bool,
    pub first_losing_move: Option<usize>,
    pub decisive_move: Option<usize>,
    pub decisive_proven: Option<bool>,
}

impl Review {
    /// The first move that is proven to lose a game that was not lost before it.
    pub fn first_losing_move(&self) -> Option<&ReviewedMove> {
        self.moves.iter().find(|reviewed| reviewed.is_outcome_proven() && reviewed.is_losing())
    }

    /// The losing move after which the game never turned again, if it ended or stands lost.
    pub fn decisive_move(&self) -> Option<&ReviewedMove> {
        let last = self.moves.last()?;
        let final_value = last.values()?.played;
        let loser = if final_value < 0.0 { last.mover } else { last.mover.other() };

        let last_losing = self.moves.iter().rfind(|reviewed| reviewed.is_losing());
        last_losing.filter(|reviewed| reviewed.mover == loser && final_value.abs() > CLEAR_ADVANTAGE)
    }

    /// The earliest move from which on every outcome is proven, and its outcome with perfect play.
    pub fn earliest_proof(&self) -> Option<(&ReviewedMove, Outcome)> {
        self.moves.iter().rev().map_while(|reviewed| Some((reviewed, reviewed.outcomes()?.best))).last()
    }

    pub fn summary(&self) -> ReviewSummary {
        let decisive = self.decisive_move();
        ReviewSummary {
            summary: true,
            first_losing_move: self.first_losing_move().map(|reviewed| reviewed.number),
            decisive_move: decisive.map(|reviewed| reviewed.number),
            decisive_proven: decisive.map(ReviewedMove::is_outcome_proven),
        }
    }
}

pub fn ensure_has_moves(games: &[InputRow]) -> Result<()> {
    ensure!(
        games.iter().any(|input| !input.row.game.moves().is_empty()),
        "there are no moves to review; give a game's lines in order, or use `dotzero analyse` on a position"
    );
    Ok(())
}

/// Compares each move with the best one, and explains the mistakes. `player` judges the positions that the solver does
/// not reach.
pub fn review(game: &Game, player: &Player, progress: &dyn Progress, job: JobOptions) -> Result<Review> {
    let Review { mut moves } = compare_moves(game, player, progress, job)?;

    let is_mistake = |reviewed: &ReviewedMove| reviewed.is_proven_mistake() || reviewed.is_losing();
    progress.begin("explaining", moves.iter().filter(|reviewed| is_mistake(reviewed)).count(), "mistakes");
    let mut solver = player.solver(job.threads);

    for ((position, _), reviewed) in game.history().zip(&mut moves) {
        if is_mistake(reviewed) {
            reviewed.explanation = Some(explain_mistake(&position, reviewed, player, &mut solver, job)?);
            progress.advance(1);
        }
    }
    Ok(Review { moves })
}

/// A review without the explanations.
pub fn compare_moves(
    game: &Game,
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<Review> {
    progress.begin("reviewing", game.moves().len(), "moves");
    let mut reviewer = Reviewer::new(player, job)?;
    let mut moves = Vec::new();

    // From the end: the transposition table then already holds much of what the solver needs.
    let mut after = reviewer.assess(game, None)?.value;
    for (index, &line) in game.moves().iter().enumerate().rev() {
        let game = game.first(index)?;
        let position = game.position();
        let played = after.outcome(position.mover()).map(|outcome| (line, outcome));
        let before = reviewer.assess(&game, played)?;

        moves.push(review_move(index + 1, position, line, before, after));
        after = before.value;
        progress.advance(1);
    }

    moves.reverse();
    Ok(Review { moves })
}

fn review_move(
    number: usize,
    position: &Position,
    line: Line,
    before: Assessment,
    after: PositionValue,
) -> ReviewedMove {
    let mover = position.mover();
    let is_best = before.best.is_none_or(|best| Candidates::of(position, true).equals(best).contains(&line));
    let comparison = compare(before.value, after, mover, is_best);

    let is_as_good = match comparison {
        Comparison::Leads(leads) => leads.best == leads.played,
        Comparison::Outcomes(outcomes) => outcomes.best == outcomes.played,
        Comparison::Estimates(_) | Comparison::Unknown => is_best,
    };
    let best = if is_as_good { line } else { before.best.unwrap_or(line) };

    ReviewedMove { number, mover, line, best, comparison, explanation: None }
}

/// Compares the values before and after a move, as exactly as both allow.
fn compare(before: PositionValue, after: PositionValue, mover: Side, is_best: bool) -> Comparison {
    if let (Some(best), Some(played)) = (before.lead(mover), after.lead(mover)) {
        Comparison::Leads(BestAndPlayed { best, played })
    } else if let (Some(best), Some(played)) = (before.outcome(mover), after.outcome(mover)) {
        Comparison::Outcomes(BestAndPlayed { best, played })
    } else if let (Some(before), Some(played)) = (before.estimate(mover), after.estimate(mover)) {
        // The later search looks further along the line played, so a gain only corrects the earlier one.
        let best = if is_best { played } else { before.max(played) };
        Comparison::Estimates(BestAndPlayed { best, played })
    } else {
        Comparison::Unknown
    }
}
