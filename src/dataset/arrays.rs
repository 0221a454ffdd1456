//! One board's rows as NumPy arrays.

use std::io::{BufWriter, Seek, Write};

use anyhow::Result;
use dotzero_core::game::{Board, Line, Position};
use dotzero_engine::rows::Row;
use npyz::npz::{NpzWriter, file_name_from_array_name};
use npyz::zip::write::FileOptions;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

/// A larger array needs the 64-bit form of zip.
const LARGE_BYTES: usize = 4_000_000_000;

pub struct Arrays {
    pub board: Board,
    /// `[rows, lines]`
    pub drawn: Vec<bool>,
    /// `[rows, lines]`
    pub policy: Vec<f32>,
    /// `[rows]`
    pub margin: Vec<i16>,
    /// `[rows]`
    pub exact: Vec<bool>,
    /// `[rows]`
    pub lead: Vec<i16>,
}

impl Arrays {
    pub fn new(board: Board) -> Arrays {
        Arrays { board, drawn: vec![], policy: vec![], margin: vec![], exact: vec![], lead: vec![] }
    }

    pub(super) fn len(&self) -> usize {
        self.lead.len()
    }

    /// Adds a row of this board, if it has a margin.
    pub fn push(&mut self, row: &Row) {
        let Some(margin) = row.margin else { return };

        self.push_position(row.position());
        self.push_policy(row);
        self.margin.push(margin as i16);
        self.exact.push(row.exact);
    }

    /// Adds to `drawn` and `lead` alone.
    pub fn push_position(&mut self, position: &Position) {
        self.drawn.extend(self.board.lines().map(|line| !position.is_free(line)));
        self.lead.push(position.lead() as i16);
    }

    /// In a row without a policy, the best lines share one evenly.
    fn push_policy(&mut self, row: &Row) {
        let weights: Vec<(Line, f32)> = match &row.policy {
            Some(policy) => policy.clone(),
            None => row.best_lines().into_iter().map(|line| (line, 1.0)).collect(),
        };
        let sum: f32 = weights.iter().map(|&(_, weight)| weight).sum();

        let start = self.policy.len();
        self.policy.resize(start + self.board.line_count(), 0.0);
        for (line, weight) in weights {
            self.policy[start + line.index()] += weight / sum;
        }
    }

    pub fn write_npz(&self, out: impl Write + Seek) -> Result<()> {
        let by_row = [self.len() as u64];
        let by_line = [self.len() as u64, self.board.line_count() as u64];

        let mut npz = NpzWriter::new(out);
        write_array(&mut npz, "drawn", &by_line, &self.drawn)?;
        write_array(&mut npz, "policy", &by_line, &self.policy)?;
        write_array(&mut npz, "margin", &by_row, &self.margin)?;
        write_array(&mut npz, "exact", &by_row, &self.exact)?;
        write_array(&mut npz, "lead", &by_row, &self.lead)?;

        npz.zip_writer().finish()?.flush()?;
        Ok(())
    }
}

fn write_array<T: AutoSerialize + Copy>(
    npz: &mut NpzWriter<impl Write + Seek>,
    name: &str,
    shape: &[u64],
    values: &[T],
) -> Result<()> {
    let is_large = size_of_val(values) > LARGE_BYTES;
    let options = FileOptions::default().large_file(is_large).last_modified_time(Default::default());
    npz.zip_writer().start_file(file_name_from_array_name(name), options)?;

    // npyz writes value by value, and compressing each by itself would be slow.
    let mut buffer = BufWriter::with_capacity(1 << 16, npz.zip_writer());
    let mut array = WriteOptions::new().default_dtype().shape(shape).writer(&mut buffer).begin_nd()?;
    array.extend(values.iter().copied())?;
    array.finish()?;

    buffer.flush()?;
    Ok(())
}
