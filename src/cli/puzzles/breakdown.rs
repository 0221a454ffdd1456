//! `dotzero puzzles --by` and `--paired`: where players fail, and how they differ.

use anyhow::Result;
use dotzero_core::words::percent;
use dotzero_engine::puzzles::{ClassScore, PairedDifference, PuzzleScores};

use crate::cli::output::{interval, say, say_table};
use crate::cli::table::{TableCell, TableFormat};

pub fn print(PuzzleScores { classes, differences, .. }: &PuzzleScores) -> Result<()> {
    for scores in classes.chunk_by(|first, second| first.by == second.by) {
        let cells = |score: &ClassScore| {
            let solved = format!("{} of {}", score.solved, score.total);
            vec![
                score.player.clone(),
                score.class.clone(),
                solved,
                percent(score.share),
                interval(score.interval),
            ]
        };
        say("")?;
        say_table(&["player", "puzzles", ">solved", ">share", ">95 % interval"], scores.iter().map(cells))?;
    }

    if !differences.is_empty() {
        let cells = |PairedDifference { a, b, only_a, only_b, difference, interval: [low, high], .. }: &PairedDifference| {
            let [difference, low, high] = [difference, low, high].map(|share| format!("{:+.1}", 100.0 * share));
            vec![a.clone(), b.clone(), only_a.to_string(), only_b.to_string(), difference, format!("{low} to {high}")]
        };
        say("")?;
        say_table(
            &["a", "b", ">only a solves", ">only b", ">a - b, in points", ">95 % interval"],
            differences.iter().map(cells),
        )?;
    }
    Ok(())
}

pub fn export(classes: &[ClassScore], format: TableFormat) -> Result<()> {
    let cells = |score: &ClassScore| {
        let mut cells = vec![TableCell::text(&score.player), TableCell::text(&score.class)];
        cells.extend([score.solved, score.total].map(TableCell::count));
        cells.extend([score.share, score.interval[0], score.interval[1]].map(TableCell::percent));
        cells
    };
    format.print(
        &["player", "puzzles", "solved", "total", "share %", "low %", "high %"],
        &Vec::from_iter(classes.iter().map(cells)),
    )
}
