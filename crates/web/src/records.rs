//! The kept analysis, as one worker knows it. `page/kept_analysis.js` has it stored, and shares it with the others.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use dotzero_engine::host::Records;
use serde_json::json;

use crate::worker::send;

pub struct BrowserRecords {
    store: &'static str,
    rows: Mutex<HashMap<String, String>>,
}

impl BrowserRecords {
    pub fn new(store: &'static str) -> BrowserRecords {
        BrowserRecords { store, rows: Mutex::default() }
    }

    /// Each line has a key and its row, with a tab between them.
    pub fn take_in(&self, lines: &[u8]) {
        let lines = String::from_utf8_lossy(lines);
        let records = lines.lines().filter_map(|line| line.split_once('\t'));
        self.rows().extend(records.map(|(key, row)| (key.into(), row.into())));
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
