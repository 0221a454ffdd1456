//! Files of rows, plain or compressed.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use dotzero_engine::rows::Row;
use serde::Serialize;

use super::JsonRows;
use crate::base::files::NewFile;

impl JsonRows {
    /// The current object as a position row.
    pub fn row(&self) -> Result<Row> {
        Row::from_fields(self.get()?).with_context(|| self.place())
    }

    /// Every object as a position row. Stop at the first error.
    pub fn rows(mut self) -> impl Iterator<Item = Result<Row>> {
        std::iter::from_fn(move || match self.advance() {
            Ok(true) => Some(self.row()),
            Ok(false) => None,
            Err(error) => Some(Err(error)),
        })
    }
}

/// The position rows of a file. Stop at the first error.
pub fn read_rows(path: &Path) -> Result<impl Iterator<Item = Result<Row>> + use<>> {
    Ok(JsonRows::open(path)?.rows())
}

/// Writes JSON Lines, compressed with a checksum if the name ends in `.zst`.
pub enum RowWriter {
    Plain(NewFile),
    Compressed(zstd::Encoder<'static, NewFile>),
}

impl RowWriter {
    pub fn create(path: &Path) -> Result<RowWriter> {
        let file = NewFile::create(path)?;
        let is_compressed = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zst"));
        if !is_compressed {
            return Ok(RowWriter::Plain(file));
        }

        let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
        encoder.include_checksum(true)?;
        Ok(RowWriter::Compressed(encoder))
    }

    pub fn write(&mut self, row: &impl Serialize) -> Result<()> {
        let mut bytes = serde_json::to_vec(row)?;
        bytes.push(b'\n');
        self.write_text(&bytes)
    }

    /// Adds rows that are JSON Lines already.
    pub fn write_text(&mut self, bytes: &[u8]) -> Result<()> {
        match self {
            RowWriter::Plain(file) => file.write_all(bytes)?,
            RowWriter::Compressed(encoder) => encoder.write_all(bytes)?,
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            RowWriter::Plain(file) => file.finish(&[]),
            RowWriter::Compressed(encoder) => encoder.finish()?.finish(&[]),
        }
    }

    /// Writes a whole file.
    pub fn save(path: &Path, rows: &[impl Serialize]) -> Result<()> {
        let mut writer = RowWriter::create(path)?;
        for row in rows {
            writer.write(row)?;
        }
        writer.finish()
    }
}
