//! The rest of a game, as the solver plays it.

use dotzero_core::game::{Candidates, Line, Position};
use dotzero_core::stop::Stopped;
use dotzero_solver::{Goal, Solver};

use super::oddness;
use crate::host::Stop;

/// Of equally good lines it draws the one that gives away least, which is the easiest to follow.
pub fn perfect_play(start: &Position, solver: &mut Solver, stop: &Stop) -> Result<Vec<Line>, Stopped> {
    let mut position = *start;
    let mut lines = Vec::new();

    while !position.is_over() {
        let line = plainest_best_line(&position, solver, stop)?;
        position.draw(line);
        lines.push(line);
    }
    Ok(lines)
}

fn plainest_best_line(position: &Position, solver: &mut Solver, stop: &Stop) -> Result<Line, Stopped> {
    let mut candidates: Vec<Line> = Candidates::of(position, true).lines().collect();
    if let [forced] = candidates[..] {
        return Ok(forced);
    }
    candidates.sort_by_cached_key(|&line| oddness(position, line));

    solver.focus_on(position);
    let margin = solver.bounds(position, Goal::Margin, stop).exact().ok_or(Stopped)?;
    for line in candidates {
        if solver.line_reaches(position, line, margin, stop)? {
            return Ok(line);
        }
    }
    Err(Stopped)
}
