//! Whether a line that a person tries is right, and if not, why.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use dotzero_core::game::{Game, Line, Margin, Position};
use dotzero_solver::Goal;
use serde::Serialize;
use ts_rs::TS;

use super::explain::{PATIENT_REACH, oddness};
use super::review::{BestAndPlayed, Comparison, MoveRow, ReviewedMove, compare_moves, explain_mistake};
use crate::host::{JobOptions, Silent};
use crate::player::Player;
use crate::puzzles::PuzzleRow;
use crate::rows::Row;

/// Without a proof, a line passes if the search's value falls by less.
const TOLERATED_FALL: f32 = 0.15;

#[derive(Serialize, TS)]
pub struct Verdict {
    pub right: bool,
    #[serde(flatten)]
    pub reviewed: MoveRow,
}

/// A row's `answers` decide. Without any, a right line must reach `goal` as well as the best one does.
pub fn judge(row: &Row, line: Line, goal: Goal, player: &Player, job: JobOptions) -> Result<Verdict> {
    let position = row.position();
    let mut game = Game::starting_at(*position, Vec::new());
    game.play(line)?;

    let mut solver = player.solver(job.threads);
    let mut reviewed = match &row.margins {
        Some(margins) => by_margins(position, line, margins),
        None if solver.can_afford(position, PATIENT_REACH) || solver.recalls_every_line(position) => {
            by_margins(position, line, &solver.margins(position, job.stop)?)
        }
        None => compare_moves(&game, player, &Silent, job)?.moves.pop(),
    }
    .context("there is no line to draw")?;

    let has_answers = row.answers.is_some();
    let right = match PuzzleRow::from_row(row.clone()).filter(|_| has_answers) {
        Some(puzzle) => puzzle.is_solved_by(line),
        None => reaches(goal, &reviewed),
    };

    if !right && reviewed.best != line {
        reviewed.explanation =
            Some(explain_mistake(position, row.game.names(), &reviewed, player, &mut solver, job)?);
    }
    Ok(Verdict { right, reviewed: reviewed.into() })
}

fn by_margins(position: &Position, line: Line, margins: &[(Line, Margin)]) -> Option<ReviewedMove> {
    let preference =
        |&&(other, margin): &&(Line, Margin)| (Reverse(margin), other != line, oddness(position, other));
    let &(best, best_margin) = margins.iter().min_by_key(preference)?;
    let &(_, margin) = margins.iter().find(|&&(other, _)| other == line)?;

    let leads = BestAndPlayed { best: best_margin, played: margin }.map(|margin| position.lead() + margin);
    Some(ReviewedMove {
        number: 1,
        turn: 1,
        mover: position.mover(),
        line,
        best,
        comparison: Comparison::Leads(leads),
        explanation: None,
    })
}

fn reaches(goal: Goal, reviewed: &ReviewedMove) -> bool {
    if goal == Goal::Margin
        && let Some(boxes) = reviewed.boxes_lost()
    {
        return boxes == 0;
    }
    reviewed.values().is_none_or(|values| values.best - values.played < TOLERATED_FALL)
}
