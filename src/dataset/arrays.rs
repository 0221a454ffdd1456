//! One board's rows as NumPy arrays.

use std::io::{Seek, Write};

use anyhow::Result;
use dotzero_core::game::Board;
use npyz::npz::NpzWriter;
use npyz::zip::write::FileOptions;
use npyz::{AutoSerialize, WriterBuilder};

use super::Row;

pub struct Arrays {
    pub board: Board,
    drawn: Vec<bool>,
    policy: Vec<f32>,
    margin: Vec<i16>,
    exact: Vec<bool>,
    lead: Vec<i16>,
}

impl Arrays {
    pub fn new(board: Board) -> Arrays {
        Arrays { board, drawn: vec![], policy: vec![], margin: vec![], exact: vec![], lead: vec![] }
    }

    pub fn len(&self) -> usize {
        self.margin.len()
    }

    /// Adds a row of this board, if it has a margin. Without a policy, its best lines share one evenly.
    pub fn push(&mut self, row: &Row) {
        let Some(margin) = row.margin else { return };
        self.drawn.extend(self.board.lines().map(|line| !row.position().is_free(line)));
        let weights = row
            .policy
            .clone()
            .unwrap_or_else(|| row.best_lines().into_iter().map(|line| (line, 1.0)).collect());
        let (first, sum) = (self.policy.len(), weights.iter().map(|&(_, weight)| weight).sum::<f32>());
        self.policy.resize(self.drawn.len(), 0.0);
        weights.iter().for_each(|&(line, weight)| self.policy[first + line.index()] += weight / sum);
        self.margin.push(margin as i16);
        self.exact.push(row.exact);
        self.lead.push(row.position().lead() as i16);
    }

    pub fn write_npz(&self, out: impl Write + Seek) -> Result<()> {
        let mut npz = NpzWriter::new(out);
        let shape = [self.len() as u64, self.board.line_count() as u64];
        write_array(&mut npz, "drawn", &shape, &self.drawn)?;
        write_array(&mut npz, "policy", &shape, &self.policy)?;
        write_array(&mut npz, "margin", &shape[..1], &self.margin)?;
        write_array(&mut npz, "exact", &shape[..1], &self.exact)?;
        write_array(&mut npz, "lead", &shape[..1], &self.lead)?;
        Ok(npz.zip_writer().finish()?.flush()?)
    }
}

fn write_array<T: AutoSerialize + Copy>(
    npz: &mut NpzWriter<impl Write + Seek>,
    name: &str,
    shape: &[u64],
    values: &[T],
) -> Result<()> {
    // npyz writes value by value, and compressing each by itself would be slow.
    let options = FileOptions::default()
        .large_file(size_of_val(values) > 4_000_000_000)
        .last_modified_time(Default::default());
    npz.zip_writer().start_file(npyz::npz::file_name_from_array_name(name), options)?;
    let mut buffer = std::io::BufWriter::with_capacity(1 << 16, npz.zip_writer());
    let mut array = npyz::WriteOptions::new().default_dtype().shape(shape).writer(&mut buffer).begin_nd()?;
    array.extend(values.iter().copied())?;
    array.finish()?;
    Ok(buffer.flush()?)
}
