//! Files of rows, plain or compressed.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use dotzero_engine::reading::JsonRows;
use dotzero_engine::rows::Row;
use serde::Serialize;

use crate::base::files::{NewFile, name_of, open_text};

pub fn open_objects(path: &Path) -> Result<JsonRows> {
    Ok(JsonRows::new(open_text(path)?, name_of(path)))
}

/// The position rows of a file. Stop at the first error.
pub fn read_rows(path: &Path) -> Result<impl Iterator<Item = Result<Row>> + use<>> {
    Ok(open_objects(path)?.rows())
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
