//! Turns rows of results into columns, each with its summary and histogram.

use dotzero_engine::summary::Summary;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{Bins, Histogram};

/// Further columns are ignored, so that rows whose keys all differ cannot fill the memory.
const MOST_COLUMNS: usize = 1000;
/// What Python writes for numbers that are not finite. `JsonRows` passes these on as text.
const NOT_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// A column while its values come in.
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    pub summary: Summary,
    pub histogram: Histogram,
}

/// The figures of a finished column, as `stats` and `sample` print them.
#[derive(Clone, Debug, Serialize)]
pub struct ColumnStatistics {
    pub name: String,
    pub count: u64,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub range: Option<f64>,
    pub mean: Option<f64>,
    pub variance: Option<f64>,
    pub histogram: Bins,
    /// How many values were left out.
    pub not_finite: u64,
}

impl Column {
    fn add(&mut self, value: f64) {
        self.summary.add(value);
        self.histogram.add(value);
    }

    pub fn statistics(&self) -> ColumnStatistics {
        ColumnStatistics {
            name: self.name.clone(),
            count: self.summary.count(),
            min: self.summary.min(),
            max: self.summary.max(),
            range: self.summary.range(),
            mean: self.summary.mean(),
            variance: self.summary.variance(),
            histogram: self.histogram.bins(),
            not_finite: self.summary.not_finite(),
        }
    }
}

/// In the order in which they first appeared.
#[derive(Default)]
pub struct Columns {
    columns: Vec<Column>,
    index_by_name: FxHashMap<String, usize>,
}

impl Columns {
    pub fn add(&mut self, name: &str, value: f64) {
        if let Some(&index) = self.index_by_name.get(name) {
            self.columns[index].add(value);
        } else if !self.is_full() {
            let mut column = Column { name: name.into(), ..Column::default() };
            column.add(value);

            self.index_by_name.insert(name.into(), self.columns.len());
            self.columns.push(column);
        }
    }

    /// Adds a row's numbers, with true and false as 1 and 0. Those of an inner object are named `outer.inner`.
    pub fn add_row(&mut self, row: &Map<String, Value>) {
        for (name, value) in row {
            self.add_value(name, value);
        }
    }

    fn add_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::Number(number) => self.add(name, number.as_f64().unwrap_or(f64::NAN)),
            Value::Bool(flag) => self.add(name, f64::from(*flag)),
            Value::String(word) if NOT_FINITE.contains(&word.as_str()) => self.add(name, f64::NAN),
            Value::Object(inner) => {
                for (key, value) in inner {
                    self.add_value(&format!("{name}.{key}"), value);
                }
            }
            _ => {}
        }
    }

    pub fn get(&self, name: &str) -> Option<&Column> {
        self.index_by_name.get(name).map(|&index| &self.columns[index])
    }

    pub fn all(&self) -> &[Column] {
        &self.columns
    }

    pub fn statistics(&self) -> Vec<ColumnStatistics> {
        self.columns.iter().map(Column::statistics).collect()
    }

    pub fn is_full(&self) -> bool {
        self.columns.len() == MOST_COLUMNS
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn rows_become_columns() {
        let rows =
            [json!({"a": 1, "won": true, "text": "x"}), json!({"a": 3.0, "won": null, "in": {"b": "NaN"}})];
        let mut columns = Columns::default();
        for row in rows {
            columns.add_row(row.as_object().unwrap());
        }

        let statistics = columns.statistics();
        let found: Vec<_> =
            statistics.iter().map(|column| (column.name.as_str(), column.count, column.mean)).collect();
        assert_eq!(found, [("a", 2, Some(2.0)), ("won", 1, Some(1.0)), ("in.b", 0, None)]);
    }
}
