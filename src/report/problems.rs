//! Berlekamp's problems, as each run's newest network sees them.

use anyhow::{Context, Result};
use dotzero_core::game::{Candidates, Line, Position};
use dotzero_core::notation::figure::Figure;
use dotzero_core::notation::moves::describe;
use dotzero_core::notation::svg::escape;
use dotzero_core::search::Evaluation;
use dotzero_engine::puzzles::PuzzleRow;
use dotzero_network::{Architecture, Architectures, Backend, Network};

use super::Run;
use crate::dataset::open_set;
use crate::network::load_model;

const NOTE: &str = r#"<p class="note">From Elwyn Berlekamp's <i>The Dots and Boxes Game</i>, chapter 3. The expected
line is <span class="expected">dashed</span>, the network's first choice is <span class="chosen">shaded</span>, and the
numbers are its priors in percent. Equal lines count as one, unless the run has <code>selfplay.reduce=false</code>. No search or solver is used.</p>"#;

/// Smaller priors are not written on the board.
const LEAST_PRIOR_SHOWN: f32 = 0.01;

pub fn section(runs: &[Run], architectures: &Architectures) -> Result<String> {
    let puzzles = PuzzleRow::all_of(open_set("berlekamp")?.into_rows())?;

    let mut html = NOTE.to_owned();
    for run in runs {
        html += &boards_of_run(run, &puzzles, architectures)?;
    }
    Ok(html)
}

fn boards_of_run(run: &Run, puzzles: &[PuzzleRow], architectures: &Architectures) -> Result<String> {
    if let Err(lack) = architectures.check(run.settings.network) {
        return Ok(format!(
            r#"<h3>{}</h3><p class="note">Not shown: {}.</p>"#,
            run.legend(),
            escape(&lack.to_string())
        ));
    }
    let network = Network::among(architectures, load_model(&run.path)?.into(), Backend::CPU)?;

    // A network of the user's may be made for the run's boards alone.
    let is_shown = |puzzle: &&PuzzleRow| {
        run.settings.network.architecture != Architecture::Module
            || run.settings.boards.iter().any(|board| board.size() == puzzle.position().board())
    };
    let puzzles = Vec::from_iter(puzzles.iter().filter(is_shown));
    let positions = Vec::from_iter(puzzles.iter().map(|puzzle| *puzzle.position()));
    let evaluations =
        if positions.is_empty() { Vec::new() } else { network.evaluator()?.evaluate(&positions)? };

    let mut solved = 0;
    let mut figures = String::new();
    for (puzzle, evaluation) in puzzles.iter().zip(&evaluations) {
        let priors = priors_by_line(puzzle.position(), evaluation, run.settings.selfplay.reduce);
        let chosen = first_choice(&priors)?;

        solved += usize::from(puzzle.is_solved_by(chosen));
        figures += &figure(puzzle, &priors, chosen);
    }

    let total = puzzles.len();
    Ok(format!(r#"<h3>{}: {solved} of {total}</h3><div class="boards">{figures}</div>"#, run.legend()))
}

fn priors_by_line(position: &Position, evaluation: &Evaluation, reduce: bool) -> Vec<(Line, f32)> {
    let candidates = Candidates::of(position, reduce);
    candidates.lines().zip(evaluation.priors(&candidates)).collect()
}

/// The line with the largest prior, and of several the first.
fn first_choice(priors: &[(Line, f32)]) -> Result<Line> {
    let best = priors.iter().rev().max_by(|(_, one), (_, other)| one.total_cmp(other));
    let &(line, _) = best.context("the game is over")?;
    Ok(line)
}

fn figure(puzzle: &PuzzleRow, priors: &[(Line, f32)], chosen: Line) -> String {
    let name = puzzle.row.name.as_deref().unwrap_or_default();
    let label = |line| match priors.iter().find(|&&(candidate, _)| candidate == line) {
        Some(&(_, prior)) if prior >= LEAST_PRIOR_SHOWN => format!("{:.0}", 100.0 * prior),
        _ => String::new(),
    };
    let svg = Figure {
        title: name,
        labels: Some(&label),
        marked: &puzzle.answers,
        shaded: Some(chosen),
        ..Figure::default()
    };
    let picture = svg.to_svg(&puzzle.row.game);

    let verdict = if puzzle.is_solved_by(chosen) { "right" } else { "wrong" };
    let choice = describe(puzzle.position().board(), chosen);
    let caption = format!(r#"{name}: <b class="{verdict}">{verdict}</b><br>{choice}"#);

    format!("<figure class=\"board\">{picture}<figcaption>{caption}</figcaption></figure>\n")
}
