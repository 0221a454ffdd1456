//! Berlekamp's problems, as each run's newest network sees them.

use anyhow::{Context, Result};
use dotzero_core::game::{Candidates, Line, Position};
use dotzero_core::notation::moves::describe;
use dotzero_core::notation::svg::Svg;
use dotzero_core::search::{Evaluation, Evaluator};

use super::{Run, legend};
use crate::evaluate::puzzles::Puzzle;
use crate::network::{Backend, Network};

/// Smaller priors are not written on the board.
const SHOWN: f32 = 0.01;

pub fn all(runs: &[Run]) -> Result<String> {
    let puzzles = Puzzle::suite("berlekamp")?;
    let positions: Vec<Position> = puzzles.iter().map(|puzzle| *puzzle.position()).collect();
    let mut html = r#"<p class="note">From Elwyn Berlekamp's <i>The Dots and Boxes Game</i>, chapter 3. The expected
line is <span class="expected">dashed</span>, the network's first choice is <span class="chosen">shaded</span>, and the
numbers are its priors in percent. Equal lines count as one. No search or solver is used.</p>"#
        .to_owned();
    for (at, run) in runs.iter().enumerate() {
        let evaluations = Network::new(run.model.clone(), Backend::CPU).evaluator()?.evaluate(&positions)?;
        let figures = puzzles.iter().zip(&evaluations).map(|(puzzle, evaluation)| figure(puzzle, evaluation));
        let (verdicts, figures): (Vec<bool>, String) = figures.collect::<Result<_>>()?;
        let (solved, total) = (verdicts.iter().filter(|&&is_right| is_right).count(), verdicts.len());
        html += &format!(
            r#"<h3>{}: {solved} of {total}</h3><div class="boards">{figures}</div>"#,
            legend(at, run)
        );
    }
    Ok(html)
}

/// Whether the network is right, and the picture.
fn figure(puzzle: &Puzzle, evaluation: &Evaluation) -> Result<(bool, String)> {
    let (candidates, board) = (Candidates::of(puzzle.position(), true), puzzle.position().board());
    let priors: Vec<(Line, f32)> = candidates.lines().zip(evaluation.priors(&candidates)).collect();
    let &(chosen, _) = priors.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).context("the game is over")?;
    let label = |line| {
        let found = priors.iter().find(|&&(candidate, prior)| candidate == line && prior >= SHOWN);
        found.map_or(String::new(), |(_, prior)| format!("{:.0}", 100.0 * prior))
    };
    let (name, is_right) = (puzzle.row.name.as_deref().unwrap_or_default(), puzzle.is_solved_by(chosen));
    let svg = Svg { title: name, labels: Some(&label), marked: &puzzle.answers, shaded: Some(chosen) };
    let verdict = if is_right { "right" } else { "wrong" };
    let caption = format!(r#"{name}: <b class="{verdict}">{verdict}</b><br>{}"#, describe(board, chosen));
    Ok((
        is_right,
        format!(
            "<figure class=\"board\">{}<figcaption>{caption}</figcaption></figure>\n",
            svg.draw(&puzzle.row.game)
        ),
    ))
}
