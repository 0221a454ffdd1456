//! Turns rows of results into columns, each with its summary and histogram.

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::{Histogram, Summary};

/// Further columns are ignored, so that rows whose keys all differ cannot fill the memory.
const MOST_COLUMNS: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Column {
    pub name: String,
    pub summary: Summary,
    pub histogram: Histogram,
}

/// In the order in which they first appeared.
#[derive(Default)]
pub struct Columns {
    columns: Vec<Column>,
    by_name: FxHashMap<String, usize>,
}

impl Columns {
    pub fn add(&mut self, name: &str, value: f64) {
        if !self.by_name.contains_key(name) && self.columns.len() < MOST_COLUMNS {
            self.by_name.insert(name.into(), self.columns.len());
            self.columns.push(Column { name: name.into(), ..Column::default() });
        }
        if let Some(&at) = self.by_name.get(name) {
            self.columns[at].summary.add(value);
            self.columns[at].histogram.add(value);
        }
    }

    /// Adds a row's numbers, with true and false as 1 and 0. Those of an inner object are named `outer.inner`.
    pub fn add_row(&mut self, row: &Map<String, Value>) {
        row.iter().for_each(|(name, value)| self.add_value(name, value));
    }

    fn add_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::Number(number) => self.add(name, number.as_f64().unwrap_or(f64::NAN)),
            Value::Bool(flag) => self.add(name, f64::from(*flag)),
            // How `JsonRows` passes on the words that Python writes for these.
            Value::String(word) if ["NaN", "Infinity", "-Infinity"].contains(&word.as_str()) => {
                self.add(name, f64::NAN)
            }
            Value::Object(inner) => {
                inner.iter().for_each(|(key, value)| self.add_value(&format!("{name}.{key}"), value))
            }
            _ => {}
        }
    }

    pub fn get(&self, name: &str) -> Option<&Column> {
        self.by_name.get(name).map(|&at| &self.columns[at])
    }

    pub fn all(&self) -> &[Column] {
        &self.columns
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
        let mut columns = Columns::default();
        for row in
            [json!({"a": 1, "won": true, "text": "x"}), json!({"a": 3.0, "won": null, "in": {"b": "NaN"}})]
        {
            columns.add_row(row.as_object().unwrap());
        }
        let found: Vec<_> =
            columns.all().iter().map(|c| (c.name.as_str(), c.summary.count(), c.summary.mean())).collect();
        assert_eq!(found, [("a", 2, Some(2.0)), ("won", 1, Some(1.0)), ("in.b", 0, None)]);
    }
}
