//! A game move by move: what was best, what the line played cost, and where the game was lost.

mod explanation;
mod game_facts;
mod mistake_kind;
mod mistakes;
mod players;
mod request;
mod reviewed_move;
mod reviewer;

use anyhow::Result;
use dotzero_core::game::{Candidates, Game, Line, Outcome, Position, Side};
use dotzero_core::stop::Stopped;
use serde::Serialize;
use ts_rs::TS;

pub use self::explanation::explain_mistake;
pub use self::game_facts::{GameFacts, GameHeading};
pub use self::mistake_kind::MistakeKind;
pub use self::players::{PlayerSummary, Results, owner_of, summaries};
pub use self::request::{GameRow, ReviewPart, ReviewRequest};
use self::reviewed_move::CLEAR_ADVANTAGE;
pub use self::reviewed_move::{BestAndPlayed, Comparison, MoveRow, ReviewedMove};
use self::reviewer::{Assessment, PositionValue, Reviewer};
use crate::host::{JobOptions, Progress};
use crate::player::Player;

pub struct Review {
    /// In the order played. If the review was stopped, they are only the last ones.
    pub moves: Vec<ReviewedMove>,
}

/// The row that follows those of the moves.
#[derive(Serialize, TS)]
pub struct ReviewSummary {
    /// Always true. It tells this row from the others.
    summary: bool,
    pub first_losing_move: Option<usize>,
    pub decisive_move: Option<usize>,
    pub decisive_proven: Option<bool>,
    pub loser: Option<Side>,
    pub proven_lost_from: Option<usize>,
}

impl Review {
    /// Whether it was not stopped before the first move.
    pub fn is_whole(&self) -> bool {
        self.moves.first().is_some_and(|first| first.number == 1)
    }

    /// The first move that is proven to lose a game that was not lost before it.
    pub fn first_losing_move(&self) -> Option<&ReviewedMove> {
        self.moves.iter().find(|reviewed| reviewed.is_outcome_proven() && reviewed.is_losing())
    }

    /// Who has lost, or stands to lose after the last move.
    pub fn loser(&self) -> Option<Side> {
        let last = self.moves.last()?;
        let final_value = last.values()?.played;

        let loser = if final_value < 0.0 { last.mover } else { last.mover.other() };
        (final_value.abs() > CLEAR_ADVANTAGE).then_some(loser)
    }

    /// The losing move after which the game never turned again, if it ended or stands lost.
    pub fn decisive_move(&self) -> Option<&ReviewedMove> {
        let last_losing = self.moves.iter().rfind(|reviewed| reviewed.is_losing());
        last_losing.filter(|reviewed| Some(reviewed.mover) == self.loser())
    }

    /// The number of the earliest move before which the game is proven lost for its loser, and stays so.
    pub fn proven_lost_from(&self) -> Option<usize> {
        let loser = self.loser()?;
        let was_lost = |reviewed: &&ReviewedMove| {
            let lost = if reviewed.mover == loser { Outcome::Loss } else { Outcome::Win };
            reviewed.outcomes().is_some_and(|outcomes| outcomes.best == lost && outcomes.played == lost)
        };
        self.moves.iter().rev().take_while(was_lost).last().map(|reviewed| reviewed.number)
    }

    /// The last move that is proven to have changed the outcome.
    pub fn last_turn(&self) -> Option<&ReviewedMove> {
        self.moves
            .iter()
            .rfind(|reviewed| reviewed.outcomes().is_some_and(|outcomes| outcomes.played < outcomes.best))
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
            loser: self.loser(),
            proven_lost_from: self.proven_lost_from(),
        }
    }
}

/// Compares each move with the best one, and explains the mistakes. `player` judges the positions that the solver does
/// not reach. If the job is stopped, this is what was found until then.
pub fn review(game: &Game, player: &Player, progress: &dyn Progress, job: JobOptions) -> Result<Review> {
    let mut moves = Vec::new();
    let done = compare_from_the_end(game, &mut moves, player, progress, job)
        .and_then(|()| explain_mistakes(game, &mut moves, player, progress, job));

    match done {
        Err(error) if !error.is::<Stopped>() => Err(error),
        _ => Ok(Review { moves }),
    }
}

/// A review without the explanations. It fails if the job is stopped.
pub fn compare_moves(
    game: &Game,
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<Review> {
    let mut moves = Vec::new();
    compare_from_the_end(game, &mut moves, player, progress, job)?;
    Ok(Review { moves })
}

fn explain_mistakes(
    game: &Game,
    moves: &mut [ReviewedMove],
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<()> {
    let is_mistake = |reviewed: &ReviewedMove| reviewed.is_proven_mistake() || reviewed.is_losing();
    progress.begin("explaining", moves.iter().filter(|reviewed| is_mistake(reviewed)).count(), "mistakes");
    let mut solver = player.solver(job.threads);

    for ((position, _), reviewed) in game.history().zip(moves) {
        if is_mistake(reviewed) {
            reviewed.explanation =
                Some(explain_mistake(&position, game.names(), reviewed, player, &mut solver, job)?);
            progress.advance(1);
        }
    }
    Ok(())
}

/// In that order, the transposition table already holds much of what the solver needs.
fn compare_from_the_end(
    game: &Game,
    moves: &mut Vec<ReviewedMove>,
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<()> {
    progress.begin("reviewing", game.moves().len(), "moves");
    let mut reviewer = Reviewer::new(player, job)?;
    let turns = game.turns();

    let last = reviewer.assess(game, None)?.value;
    let mut after = reviewer.best_known(game.position(), last);

    for (index, &line) in game.moves().iter().enumerate().rev() {
        let game = game.first(index)?;
        let position = game.position();
        let played = after.outcome(position.mover()).map(|outcome| (line, outcome));
        let before = reviewer.assess(&game, played)?;

        moves.insert(0, review_move(index + 1, turns[index], position, line, before, after));
        after = reviewer.best_known(position, before.value);
        progress.advance(1);
    }
    Ok(())
}

fn review_move(
    number: usize,
    turn: usize,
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

    ReviewedMove { number, turn, mover, line, best, comparison, explanation: None }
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
