//! The exact rows of a training game: those of the variations that are played out from where the solver takes over.
//!
//! Solving a position gives the margins of all that can follow from it. So a costly one pays for many variations.
//! They keep the game close, since that is where a network goes wrong.

use dotzero_core::game::{Candidates, Game, Line, LineSet, Margin, Position};
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;
use dotzero_solver::Solver;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::host::Stop;
use crate::player::SolverReach;
use crate::rows::Row;

/// All rows are kept down to this many steps of difficulty below the reach, and then fewer with each step.
const STEPS_KEPT_WHOLE: usize = 4;
const LEAST_KEPT: f64 = 0.05;
/// What is kept of those for each box by which the game is more than just won, up to so many boxes.
const KEPT_A_BOX: f64 = 0.5;
const MOST_BOXES: i32 = 3;
/// Those of 5x5.
const USUAL_BOXES: i32 = 25;

/// A line is this much less likely to be drawn for each box by which it leaves the game more than just won.
const DRAWN_A_BOX: f64 = 0.35;
/// And if it is not safe.
const DRAWN_IF_UNSAFE: f64 = 0.5;

/// Where the solver takes a game over, and how many variations it plays out from there.
#[derive(Clone, Copy, Debug)]
pub struct Variations {
    pub reach: SolverReach,
    pub count: usize,
    /// The share of rows that is dropped for each step by which a position is easier.
    pub thinning: f64,
}

impl Variations {
    /// The first row is that of `root`'s first choice. No position has two.
    pub fn rows(
        &self,
        root: &Game,
        solver: &mut Solver,
        rng: &mut Rng,
        reduce: bool,
        stop: &Stop,
    ) -> Result<Vec<Row>, Stopped> {
        let mut rows = Vec::new();
        let mut seen = FxHashSet::<LineSet>::default();

        for variation in 0..self.count {
            let mut game = root.clone();

            while !game.position().is_over() {
                let position = *game.position();
                let candidates = Candidates::of(&position, reduce);
                if candidates.len() == 1 {
                    game.extend(candidates.lines());
                    continue;
                }

                // Endgames are much alike, so one variation of them is enough.
                let kept_share = self.kept_share(&position);
                if variation > 0 && kept_share < 2.0 * LEAST_KEPT {
                    break;
                }

                let margins = solver.margins(&position, stop)?;
                let line = next_line(&position, &candidates, &margins, rng);

                let best = margins.iter().map(|&(_, margin)| margin).max().unwrap_or(0);
                let kept_share = kept_share * KEPT_A_BOX.powi(spare_boxes(&position, best).min(MOST_BOXES));
                if (rows.is_empty() || rng.random_bool(kept_share)) && seen.insert(*position.free()) {
                    rows.push(exact_row(game.clone(), margins));
                }
                game.extend(line);
            }
        }
        Ok(rows)
    }

    /// A network learns more from a hard row than from an easy one, which takes nearly as long to fit.
    fn kept_share(&self, position: &Position) -> f64 {
        let Some((difficulty, reach)) = Solver::difficulty(position).zip(self.reach.difficulty) else {
            return 1.0;
        };

        let steps = reach.saturating_sub(difficulty + STEPS_KEPT_WHOLE);
        (1.0 - self.thinning).powi(steps as i32).max(LEAST_KEPT)
    }
}

/// The boxes that the winner could lose, and still not lose the game. On a large board, several count as one.
fn spare_boxes(position: &Position, margin: Margin) -> i32 {
    let spare = (position.lead() + margin).abs() / 2;
    spare * USUAL_BOXES / USUAL_BOXES.max(position.board().box_count() as i32)
}

fn next_line(
    position: &Position,
    candidates: &Candidates,
    margins: &[(Line, Margin)],
    rng: &mut Rng,
) -> Option<Line> {
    let played: LineSet = candidates.lines().collect();
    let choices: Vec<_> = margins.iter().filter(|&&(line, _)| played.contains(line)).collect();

    let weight = |&&(line, margin): &&(Line, Margin)| {
        let for_safety = if position.is_safe(line) { 1.0 } else { DRAWN_IF_UNSAFE };
        for_safety * DRAWN_A_BOX.powi(spare_boxes(position, margin))
    };
    choices.choose_weighted(rng, weight).ok().map(|&&(line, _)| line)
}

/// Its policy is spread evenly over the best lines.
pub fn exact_row(game: Game, margins: Vec<(Line, Margin)>) -> Row {
    let mut row = Row::new(game);
    row.set_margins(margins);

    let best = row.best_lines();
    row.policy = Some(best.iter().map(|&line| (line, 1.0 / best.len() as f32)).collect());
    row
}
