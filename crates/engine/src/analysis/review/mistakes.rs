//! Turns a game's proven mistakes into puzzles.

use anyhow::Result;
use dotzero_core::game::{Game, Line, Outcome, Position, Side};
use dotzero_core::stop::Stopped;
use dotzero_solver::{Goal, Solver};

use super::{Comparison, Review, ReviewedMove};
use crate::host::{JobOptions, Progress, Stop};
use crate::player::Player;
use crate::puzzles::PuzzleRow;
use crate::rows::Row;

/// The position before each proven mistake of these `sides`, with the lines that were right as its answers. `name`
/// makes its name of the move's number.
pub fn mistakes_as_puzzles(
    game: &Game,
    review: &Review,
    sides: &[Side],
    name: impl Fn(usize) -> String,
    player: &Player,
    progress: &dyn Progress,
    job: JobOptions,
) -> Result<Vec<Row>> {
    let is_wanted =
        |reviewed: &&ReviewedMove| reviewed.is_proven_mistake() && sides.contains(&reviewed.mover);
    let mut puzzles = Vec::new();

    for mistake in review.moves.iter().filter(is_wanted) {
        let name = name(mistake.number);
        match puzzle(game, mistake, player, job)? {
            Some(row) => puzzles.push(Row { name: Some(name), ..row }),
            None => progress.remark(format!("There is no puzzle {name}: it is too hard to solve.")),
        }
    }
    Ok(puzzles)
}

/// `None` if not all of the position's lines are within the solver's reach.
fn puzzle(game: &Game, mistake: &ReviewedMove, player: &Player, job: JobOptions) -> Result<Option<Row>> {
    let mut row = Row::new(game.first(mistake.number - 1)?);
    let position = *row.position();
    let mut solver = player.solver(job.threads);

    // A kept proof may be of a position far beyond this review's reach.
    let has_limit = player.spec.time.is_some() || position.free_count() <= player.reach.always;
    if !has_limit && !solver.recalls_every_line(&position) && !solver.has_room_for(&position, job.stop) {
        job.stop.check()?;
        return Ok(None);
    }
    let deadline = job.stop.within(player.spec.time.map(|time| time * position.free_count() as u32));

    let answers = match mistake.comparison {
        Comparison::Outcomes(outcomes) => lines_reaching(&mut solver, &position, outcomes.best, &deadline)
            .inspect(|_| {
                row.bounds = Some(solver.bounds(&position, Goal::Outcome, &deadline));
            }),
        _ => solver.margins(&position, &deadline).map(|margins| {
            row.set_margins(margins);
            answers_by_margin(&row, mistake)
        }),
    };
    job.stop.check()?;
    let Ok(answers) = answers else { return Ok(None) };

    row.answers = Some(answers);
    Ok(Some(row))
}

fn lines_reaching(
    solver: &mut Solver,
    position: &Position,
    outcome: Outcome,
    deadline: &Stop,
) -> Result<Vec<Line>, Stopped> {
    let margin = outcome.sign() - position.lead();
    let mut lines = Vec::new();

    for line in position.free_lines() {
        if solver.line_reaches(position, line, margin, deadline)? {
            lines.push(line);
        }
    }
    Ok(lines)
}

/// If the mistake changed the outcome, every line that keeps it is right. Otherwise only the best lines are.
fn answers_by_margin(row: &Row, mistake: &ReviewedMove) -> Vec<Line> {
    let changed_outcome = mistake.outcomes().is_some_and(|outcomes| outcomes.best != outcomes.played);

    if changed_outcome && let Some(puzzle) = PuzzleRow::from_row(row.clone()) {
        puzzle.answers
    } else {
        row.best_lines()
    }
}

#[cfg(test)]
mod tests {
    use dotzero_core::testing::board;

    use super::*;
    use crate::analysis::review::BestAndPlayed;
    use crate::testing::{player, stop};

    #[test]
    fn a_mistake_beyond_the_solvers_reach_gives_no_puzzle_and_no_error() {
        let board = board("8x8");
        let line = board.line(0).unwrap();
        let game = Game::from_moves(board, [line]).unwrap();
        let comparison = Comparison::Outcomes(BestAndPlayed { best: Outcome::Win, played: Outcome::Loss });
        let mistake = ReviewedMove {
            number: 1,
            turn: 1,
            mover: Side::A,
            line,
            best: line,
            comparison,
            explanation: None,
        };

        let job = JobOptions { seed: 0, threads: 1, stop: &stop() };
        assert_eq!(puzzle(&game, &mistake, &player("solver"), job).unwrap(), None);
    }
}
