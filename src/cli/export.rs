use std::cmp::Reverse;
use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use dotzero_core::game::Board;
use dotzero_core::words::{counted, joined};
use serde_json::json;

use super::on_interrupt;
use super::options::parsed;
use super::out_file::{self, Format};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use crate::base::files::NewFile;
use crate::base::progress::Progress;
use crate::dataset::{Arrays, read_rows};

/// Writes position rows as the NumPy arrays drawn, policy, margin, exact and lead
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero export exact.jsonl.zst --out exact.npz
  dotzero export runs/long/datasets/* --board 3x3 --out small.npz")]
pub struct Args {
    /// Position rows
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
    /// The board whose rows to take [default: 5x5 if any row is on it, or else the commonest]
    #[arg(long, value_parser = parsed::<Board>)]
    board: Option<Board>,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        out_file::prepare(&self.out, &self.files, Format("NumPy arrays", &["npz"]))?;
        let (stop, out) = (on_interrupt(), NewFile::create(&self.out)?);
        let progress = ProgressDisplay::new("reading", 0, "rows");
        // Each board's arrays, and how many rows it has. Without --board, any may turn out to be the one.
        let mut found: Vec<(Arrays, usize)> = Vec::new();
        for path in &self.files {
            for row in read_rows(path)? {
                stop.check()?;
                progress.advance(1);
                let row = row?;
                let board = row.game.board();
                let at = found.iter().position(|(arrays, _)| arrays.board == board).unwrap_or(found.len());
                if at == found.len() {
                    found.push((Arrays::new(board), 0));
                }
                found[at].1 += 1;
                if self.board.is_none_or(|wanted| wanted == board) {
                    found[at].0.push(&row);
                }
            }
        }
        let rows: usize = found.iter().map(|(_, rows)| rows).sum();
        ensure!(rows > 0, "there is no row to export");
        found.sort_by_key(|&(_, rows)| Reverse(rows));
        let arrays = progress.aside(|| self.choose(found))?;
        progress.begin("writing", 0, "");
        ensure!(
            arrays.len() > 0,
            "no row on {} has a `margin`; `dotzero solve --json` adds it",
            arrays.board
        );
        let mut npz = Cursor::new(Vec::new());
        arrays.write_npz(&mut npz)?;
        out.finish(npz.get_ref())?;
        progress.finish();

        let (board, skipped) = (arrays.board, rows - arrays.len());
        if self.json {
            return say_json(&json!({"board": board, "rows": arrays.len(), "skipped": skipped}));
        }
        say(format!("Wrote {} on {board} to {}.", counted(arrays.len(), "row"), self.out.display()))?;
        if skipped == 0 {
            Ok(())
        } else {
            say(format!("Skipped {} on other boards or without a margin.", counted(skipped, "row")))
        }
    }

    /// `found` has the commonest board first.
    fn choose(&self, mut found: Vec<(Arrays, usize)>) -> Result<Arrays> {
        let boards: Vec<Board> = found.iter().map(|(arrays, _)| arrays.board).collect();
        let wanted = self.board.unwrap_or(Board::new(5, 5)?);
        let at = boards.iter().position(|&board| board == wanted).or(self.board.is_none().then_some(0));
        let at = at.with_context(|| {
            format!("no row is on {wanted}; choose one of {} with --board", joined(&boards, ", "))
        })?;
        if self.board.is_none() && boards.len() > 1 {
            remark(format!(
                "Taking {}, of {} with the commonest first; --board chooses another.",
                boards[at],
                joined(&boards, ", ")
            ));
        }
        Ok(found.swap_remove(at).0)
    }
}
