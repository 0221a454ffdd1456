use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::on_interrupt;
use super::options::{ensure_not_an_input, parsed};
use super::output::{say, say_json};
use super::progress::Progress;
use crate::base::files::NewFile;
use crate::base::words::{counted, joined};
use crate::dataset::{Arrays, read_rows};
use crate::game::Board;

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
    /// The board whose rows to take [default: the only one in the files, or else 5x5]
    #[arg(long, value_parser = parsed::<Board>)]
    board: Option<Board>,
    /// Prints the summary as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        ensure_not_an_input(&self.out, &self.files)?;
        let (stop, out) = (on_interrupt(), NewFile::create(&self.out)?);
        let (wanted, progress) =
            (self.board.unwrap_or(Board::new(5, 5)?), Progress::new("reading", 0, "rows"));
        let (mut boards, mut rows, mut arrays) = (Vec::new(), 0, None::<Arrays>);
        for path in &self.files {
            for row in read_rows(path)? {
                stop.check()?;
                progress.advance(1);
                let row = row?;
                let board = row.game.board();
                rows += 1;
                boards.extend((!boards.contains(&board)).then_some(board));
                // The first board is collected too, in case it turns out to be the only one.
                if board == wanted || (self.board.is_none() && boards.len() == 1) {
                    arrays.take_if(|arrays| arrays.board != board);
                    arrays.get_or_insert_with(|| Arrays::new(board)).push(&row);
                }
            }
        }
        progress.finish();
        ensure!(rows > 0, "there is no row to export");
        let arrays = arrays.filter(|arrays| arrays.board == wanted || boards.len() == 1);
        let arrays = arrays.with_context(|| {
            format!("no row is on {wanted}; choose one of {} with --board", joined(&boards, ", "))
        })?;
        ensure!(
            arrays.len() > 0,
            "no row on {} has a `margin`; `dotzero solve --json` adds it",
            arrays.board
        );
        let mut npz = Cursor::new(Vec::new());
        arrays.write_npz(&mut npz)?;
        out.finish(npz.get_ref())?;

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
}
