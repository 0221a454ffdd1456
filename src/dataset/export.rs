//! The use case `export`: files of position rows become one file of NumPy arrays.

use std::cmp::Reverse;
use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use dotzero_core::game::Board;
use dotzero_core::words::joined;
use dotzero_engine::host::{Progress, Stop};
use serde::Serialize;

use super::arrays::Arrays;
use super::open_dataset;
use crate::base::files::NewFile;

pub struct ExportOptions {
    pub files: Vec<PathBuf>,
    pub out: PathBuf,
    /// The board whose rows to take. By default 5x5 if any row is on it, or else the commonest.
    pub board: Option<Board>,
}

/// What was written.
#[derive(Serialize)]
pub struct Export {
    pub board: Board,
    pub rows: usize,
    /// The rows on other boards, or without a margin.
    pub skipped: usize,
}

/// What the files hold of one board.
struct BoardRows {
    arrays: Arrays,
    /// With those that are not in the arrays.
    count: usize,
}

pub fn export(options: &ExportOptions, progress: &dyn Progress, stop: &Stop) -> Result<Export> {
    let out = NewFile::create(&options.out)?;

    progress.begin("reading", 0, "rows");
    let found = read_by_board(options, progress, stop)?;
    let rows_read: usize = found.iter().map(|rows| rows.count).sum();
    ensure!(rows_read > 0, "there is no row to export");

    let arrays = choose_board(found, options.board, progress)?;
    let board = arrays.board;
    ensure!(arrays.len() > 0, "no row on {board} has a `margin`; `dotzero solve --json` adds it");

    progress.begin("writing", 0, "");
    let mut npz = Cursor::new(Vec::new());
    arrays.write_npz(&mut npz)?;
    out.finish(npz.get_ref())?;

    Ok(Export { board, rows: arrays.len(), skipped: rows_read - arrays.len() })
}

/// The commonest board comes first.
fn read_by_board(options: &ExportOptions, progress: &dyn Progress, stop: &Stop) -> Result<Vec<BoardRows>> {
    let mut found: Vec<BoardRows> = Vec::new();

    for path in &options.files {
        for row in open_dataset(path)?.into_bare_rows() {
            stop.check()?;
            progress.advance(1);
            let row = row?;
            let board = row.game.board();

            let index = found.iter().position(|rows| rows.arrays.board == board).unwrap_or(found.len());
            if index == found.len() {
                found.push(BoardRows { arrays: Arrays::new(board), count: 0 });
            }
            found[index].count += 1;

            // If no board is named, any may turn out to be the one.
            if options.board.is_none_or(|wanted| wanted == board) {
                found[index].arrays.push(&row);
            }
        }
    }

    found.sort_by_key(|rows| Reverse(rows.count));
    Ok(found)
}

fn choose_board(mut found: Vec<BoardRows>, wanted: Option<Board>, progress: &dyn Progress) -> Result<Arrays> {
    let boards: Vec<Board> = found.iter().map(|rows| rows.arrays.board).collect();
    let listed = joined(&boards, ", ");
    let index_of = |board: Board| boards.iter().position(|&known| known == board);

    let index = match wanted {
        Some(wanted) => match index_of(wanted) {
            Some(index) => index,
            None => bail!("no row is on {wanted}; choose one of {listed} with --board"),
        },
        None => index_of(Board::new(5, 5)?).unwrap_or(0),
    };

    if wanted.is_none() && boards.len() > 1 {
        let taken = boards[index];
        progress.remark(format!(
            "Taking {taken}, of {listed} with the commonest first; --board chooses another."
        ));
    }
    Ok(found.swap_remove(index).arrays)
}
