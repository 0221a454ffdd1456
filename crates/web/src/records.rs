//! The kept analysis, as one worker knows it. `page/kept_analysis.js` has it stored, and shares it with the others.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use dotzero_engine::host::Records;
use serde_json::json;

use crate::worker::send;

/// What to keep in place of an old row, if a new one adds to it.
type Merge = fn(&str, &str) -> Option<String>;

pub struct BrowserRecords {
    store: &'static str,
    merge: Merge,
    rows: Mutex<HashMap<String, String>>,
}

impl BrowserRecords {
    pub fn new(store: &'static str, merge: Merge) -> BrowserRecords {
        BrowserRecords { store, merge, rows: Mutex::default() }
    }

    /// Each line has a key and its row, with a tab between them. Workers write at once, so a later row may know less.
    pub fn take_in(&self, lines: &[u8]) {
        let mut rows = self.rows();

        for (key, row) in String::from_utf8_lossy(lines).lines().filter_map(|line| line.split_once('\t')) {
            let merged = rows.get(key).map_or(Some(row.into()), |old| (self.merge)(old, row));
            rows.extend(merged.map(|row| (key.into(), row)));
        }
    }

    fn rows(&self) -> MutexGuard<'_, HashMap<String, String>> {
        self.rows.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Records for BrowserRecords {
    fn get(&self, key: &str) -> Option<String> {
        self.rows().get(key).cloned()
    }

    fn update(&self, key: &str, change: &dyn Fn(Option<&str>) -> Option<String>) -> Result<()> {
        if let Some(row) = change(self.get(key).as_deref()) {
            send(json!({"store": self.store, "line": format!("{key}\t{row}\n")}).to_string());
            self.rows().insert(key.into(), row);
        }
        Ok(())
    }
}
