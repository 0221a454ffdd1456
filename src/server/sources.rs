//! The runs, games and puzzles that the server was started with, and the games that a page pastes or drops.
//!
//! Requests name them by number, so no path ever comes from a page.

use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use dotzero_core::notation::Hints;
use dotzero_core::notation::dbl::{Dialect, DialectHint};
use serde::Serialize;

use super::game_address::GameAddress;
use super::puzzle_sets::PuzzleSet;
use crate::base::progress::Progress;
use crate::base::text;
use crate::dataset::{PositionSource, Row, Suite};
use crate::network::models_of_run;
use crate::training::RunFolder;

/// Of one file.
const MOST_ROWS: usize = 2000;
/// Of a file that is dropped, once it is unpacked.
const LARGEST_CONTENT: ByteSize = ByteSize::mib(16);

pub struct Sources {
    pub runs: Vec<PathBuf>,
    pub files: Vec<GameFile>,
    pub puzzle_sets: Vec<PuzzleSet>,
}

#[derive(Serialize)]
pub struct GameFile {
    name: String,
    games: Vec<NamedGame>,
    /// What the user should know about how it was read.
    remark: Option<String>,
    #[serde(skip)]
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct NamedGame {
    name: Option<String>,
    #[serde(flatten)]
    address: GameAddress,
}

impl Sources {
    pub fn read(arguments: &[String], progress: &dyn Progress) -> Result<Sources> {
        let mut sources =
            Sources { runs: Vec::new(), files: Vec::new(), puzzle_sets: PuzzleSet::built_in()? };

        for argument in arguments {
            let path = Path::new(argument);
            if path.is_dir() {
                let is_run = RunFolder::stored_settings(path)?.is_some();
                ensure!(
                    is_run,
                    "{argument} is not a run; name a folder that `dotzero train` made, or a file"
                );
                sources.runs.push(path.into());
                continue;
            }

            let mut file = GameFile::read(argument, PositionSource::open(argument, Hints::default())?)?;
            if let Some(remark) = &file.remark {
                progress.remark(remark);
            }
            sources.puzzle_sets.extend(PuzzleSet::new(
                argument,
                "From your file",
                std::mem::take(&mut file.rows),
            ));
            sources.files.push(file);
        }
        Ok(sources)
    }

    pub fn model(&self, run: usize, generation: u32) -> Result<PathBuf> {
        let run = self.runs.get(run).context("the server was not started with that run")?;
        let found = models_of_run(run)?.into_iter().find(|&(kept, _)| kept == generation);
        Ok(found.with_context(|| format!("{} has no model of generation {generation}", run.display()))?.1)
    }
}

impl GameFile {
    /// `name` only says what to call it, and whose .dbl file it is likely to be.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<GameFile> {
        let mut content = Vec::new();
        let decoded =
            text::unpack(Cursor::new(bytes))?.take(LARGEST_CONTENT.as_u64() + 1).read_to_end(&mut content);
        let size = decoded.context("the file is damaged or cut off")?;
        ensure!(
            size as u64 <= LARGEST_CONTENT.as_u64(),
            "unpacked, it is larger than the limit of {LARGEST_CONTENT}"
        );

        let source = match std::str::from_utf8(&content).ok().map(str::trim).and_then(Suite::named) {
            // A board's name comes first, as on the command line.
            Some(suite) => PositionSource::open(suite.name, Hints::default())?,
            None => {
                let dialect = DialectHint { chosen: None, by_name: Some(Dialect::of_name(Path::new(name))) };
                PositionSource::read(
                    Box::new(Cursor::new(content)),
                    name.into(),
                    Hints { dialect, ..Hints::default() },
                )?
            }
        };
        GameFile::read(name, source)
    }

    fn read(name: &str, mut source: PositionSource) -> Result<GameFile> {
        let mut file = GameFile { name: name.into(), games: Vec::new(), remark: None, rows: Vec::new() };

        while let Some(input) = source.next_row()? {
            if file.rows.len() == MOST_ROWS {
                file.remark = Some(format!("Only the first {MOST_ROWS} rows of {name} are shown."));
                break;
            }
            file.remark = input.remark;
            file.games
                .push(NamedGame { name: input.row.name.clone(), address: GameAddress::of(&input.row.game)? });
            file.rows.push(input.row);
        }

        ensure!(!file.games.is_empty(), "{name} holds no position");
        Ok(file)
    }
}
