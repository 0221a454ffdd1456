//! The use case `stats`: what a file of rows holds, found in one pass and bounded memory.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;

use anyhow::{Result, bail};
use dotzero_core::game::{Board, Line};
use dotzero_core::words::{quoted, unknown};
use dotzero_engine::host::{Progress, Stop};
use dotzero_engine::reading::{ContestRecord, PositionSource};
use dotzero_engine::rows::{InputRow, Row};
use serde::Serialize;
use serde_json::{Map, Value};

use super::distinct::DistinctCounter;
use super::open_dataset;
use crate::stats::{Column, ColumnStatistics, Columns};

// The columns that position rows get beside their own.
pub const LINES_LEFT: &str = "lines_left";
const POLICY_ENTROPY: &str = "policy_entropy";
const REPEATED: &str = "repeated";

/// Up to this many distinct positions, which take 96 MB, repeats are counted exactly.
const MOST_HASHES: usize = 12_000_000;

type Fields = Map<String, Value>;

pub struct StatisticsOptions {
    /// Any JSON Lines or file of games, or `-` for standard input.
    pub file: PathBuf,
    /// The columns to give. If none is named, all are given.
    pub columns: Vec<String>,
}

/// As JSON, this is its columns.
#[derive(Serialize)]
#[serde(transparent)]
pub struct FileStatistics {
    #[serde(skip)]
    pub rows: u64,
    /// The number of position rows on each board.
    #[serde(skip)]
    pub boards: Vec<(Board, u64)>,
    /// The share of position rows that repeat an earlier position, if there are any.
    #[serde(skip)]
    pub repeated: Option<f64>,
    pub columns: Vec<ColumnStatistics>,
}

pub fn statistics(
    options: &StatisticsOptions,
    progress: &dyn Progress,
    stop: &Stop,
) -> Result<FileStatistics> {
    progress.begin("reading", 0, "rows");
    let mut source = open_dataset(&options.file)?;

    let mut rows = 0;
    let mut columns = Columns::default();
    let mut positions = PositionCounts::new();
    while let Some((fields, position)) = next_object(&mut source)? {
        stop.check()?;
        progress.advance(1);
        rows += 1;

        columns.add_row(&fields);
        if let Some(row) = position {
            positions.add(&row, &mut columns);
        }
    }
    let boards = positions.finish(&mut columns);

    if columns.is_full() {
        progress.remark(format!("Only the first {} columns are counted.", columns.all().len()));
    }
    let repeated = match columns.get(REPEATED) {
        Some(column) if !boards.is_empty() => Some(column.summary.mean().unwrap_or(0.0)),
        _ => None,
    };
    Ok(FileStatistics { rows, boards, repeated, columns: select(&columns, &options.columns)? })
}

/// The next row's fields, and its position if it has one.
fn next_object(source: &mut PositionSource) -> Result<Option<(Fields, Option<Row>)>> {
    let input = match source {
        PositionSource::Read(inputs) => inputs.pop_front(),
        PositionSource::Rows(objects) => {
            if !objects.advance()? {
                return Ok(None);
            }

            let fields = objects.get()?;
            if !ContestRecord::is_one(&fields) {
                let position = is_position(&fields).then(|| objects.row()).transpose()?;
                return Ok(Some((fields, position)));
            }
            Some(objects.input()?)
        }
    };

    let Some(InputRow { row, fields, .. }) = input else { return Ok(None) };
    Ok(Some((row.written_over(fields)?, Some(row))))
}

fn is_position(fields: &Fields) -> bool {
    let is_list = |name| fields.get(name).is_some_and(Value::is_array);
    fields.contains_key("width") && (is_list("moves") || is_list("drawn"))
}

fn select(columns: &Columns, names: &[String]) -> Result<Vec<ColumnStatistics>> {
    if names.is_empty() {
        return Ok(columns.statistics());
    }
    names.iter().map(|name| find(columns, name).map(Column::statistics)).collect()
}

fn find<'a>(columns: &'a Columns, name: &str) -> Result<&'a Column> {
    if let Some(column) = columns.get(name) {
        return Ok(column);
    }

    let known: Vec<&str> = columns.all().iter().map(|column| column.name.as_str()).collect();
    if known.is_empty() {
        bail!("there is no column {}: the file holds no numbers", quoted(name));
    }
    Err(unknown("column of numbers", name, &known))
}

/// How many positions there are on each board, and how many of them differ.
struct PositionCounts {
    boards: Vec<(Board, u64)>,
    distinct: DistinctCounter,
}

impl PositionCounts {
    fn new() -> PositionCounts {
        PositionCounts { boards: Vec::new(), distinct: DistinctCounter::new(MOST_HASHES) }
    }

    fn add(&mut self, row: &Row, columns: &mut Columns) {
        let position = row.position();
        let board = position.board();

        columns.add(LINES_LEFT, position.free_count() as f64);
        if let Some(policy) = &row.policy {
            columns.add(POLICY_ENTROPY, entropy(policy));
        }

        match self.boards.iter_mut().find(|(known, _)| *known == board) {
            Some((_, count)) => *count += 1,
            None => self.boards.push((board, 1)),
        }

        // The future depends on the free lines alone, so the score does not make a position new.
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        self.distinct.add(hasher.hash_one((board, position.free())));
    }

    /// Adds a column with a 0 for each new position and a 1 for each repeat, and returns the boards.
    fn finish(self, columns: &mut Columns) -> Vec<(Board, u64)> {
        let total: u64 = self.boards.iter().map(|(_, count)| count).sum();
        let distinct = self.distinct.count();

        for index in 0..total {
            columns.add(REPEATED, f64::from(index >= distinct));
        }
        self.boards
    }
}

/// In nats.
fn entropy(policy: &[(Line, f32)]) -> f64 {
    let weights = policy.iter().map(|&(_, weight)| f64::from(weight));
    let sum: f64 = weights.clone().sum();
    weights.filter(|&weight| weight > 0.0).map(|weight| weight / sum * (sum / weight).ln()).sum()
}
