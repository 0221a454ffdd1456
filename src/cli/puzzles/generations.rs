//! `dotzero puzzles --generations`: a row for each generation of a run.

use anyhow::Result;
use dotzero_core::words::percent;
use dotzero_engine::host::Host;
use dotzero_engine::puzzles::{GenerationScore, PuzzlesRequest};

use super::{Args, SCORE_HEADINGS, score_cells};
use crate::cli::output::{say_json, say_table};
use crate::cli::progress::ProgressDisplay;
use crate::cli::table::TableCell;

impl Args {
    /// After Ctrl-C, the table has the generations so far.
    pub(super) fn print_generations(
        &self,
        request: &PuzzlesRequest,
        progress: &ProgressDisplay,
        host: Host,
    ) -> Result<()> {
        let mut generations = Vec::new();

        let on_generation = |scores: Vec<GenerationScore>| {
            if self.json {
                return progress.aside(|| scores.iter().try_for_each(say_json));
            }
            generations.push(scores);
            Ok(())
        };
        let scored = request.run_on_generations(self.every.unwrap_or(1), on_generation, host);
        progress.finish();

        let Some(first) = generations.first() else { return scored };
        if let Some(format) = self.table {
            let rows = Vec::from_iter(generations.iter().flatten().map(exported_cells));
            format.print(&[&["generation", "player", "suite"], &SCORE_HEADINGS[..]].concat(), &rows)?;
        } else {
            let mut headings = vec![">generation".to_owned()];
            headings.extend(first.iter().map(|score| format!(">{} on {}", score.player, score.suite)));
            say_table(&headings, generations.iter().map(|scores| cells(scores)))?;
        }
        scored
    }
}

fn exported_cells(score: &GenerationScore) -> Vec<TableCell> {
    let mut cells = vec![
        TableCell::count(score.generation as usize),
        TableCell::text(&score.player),
        TableCell::text(&score.suite),
    ];
    cells.extend(score_cells(score.solved, score.total, score.interval, score.boxes_lost));
    cells
}

fn cells(scores: &[GenerationScore]) -> Vec<String> {
    let cell =
        |score: &GenerationScore| format!("{} of {}, {:>7}", score.solved, score.total, percent(score.share));

    let generation = scores.first().map(|score| score.generation.to_string());
    generation.into_iter().chain(scores.iter().map(cell)).collect()
}
