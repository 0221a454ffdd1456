//! The settings that a user gave, as layers that figment merges.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use dotzero_engine::reading::text;
use figment::Figment;
use figment::providers::Serialized;
use serde::Deserialize;
use toml::{Table, Value};

use super::{GpuMachine, Preset, Settings, flatten, parse};
use crate::base::files::{name_of, open_text};

/// A later value replaces an earlier one. Each is checked as it is added, so that an error names its source.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    layers: Figment,
    /// Their full names in the order given, for messages. Figment sorts its keys.
    keys: Vec<String>,
    /// Its sizes lie beneath the layers.
    pub(super) gpu: Option<GpuMachine>,
}

impl Overrides {
    /// The settings that a model, a job or `run.json` holds.
    pub(in crate::training) fn from_json(settings: &serde_json::Value) -> Result<Overrides> {
        let mut stored = Overrides::default();
        stored.add_table(Table::deserialize(settings).context("its settings are missing or damaged")?)?;
        Ok(stored)
    }

    pub fn add_preset(&mut self, preset: Preset, machine: GpuMachine) -> Result<()> {
        match preset {
            Preset::Alphazero => self.add_toml(include_str!("alphazero.toml"))?,
            Preset::Gpu => self.gpu = Some(machine),
        }
        Ok(())
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let reader = open_text(path)?;
        let added = text::read_all(reader, text::LONGEST).and_then(|content| self.add_toml(&content));
        added.with_context(|| name_of(path))
    }

    pub(in crate::training) fn add_toml(&mut self, content: &str) -> Result<()> {
        self.add_table(parse::table(content)?)
    }

    fn add_table(&mut self, table: Table) -> Result<()> {
        for (key, value) in flatten(table) {
            self.set(&key, value)?;
        }
        Ok(())
    }

    /// Takes `KEY=VALUE`, where text needs no quotes.
    pub fn add_assignment(&mut self, typed: &str) -> Result<()> {
        let (key, value) = parse::assignment(typed)?;
        self.set(key, value)
    }

    /// Sets one setting by its full name, such as `fit.rate`.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let key = key.to_lowercase();
        let value = parse::value_for(&key, value.into())?;
        let layer = Figment::from(Serialized::default(&key, value));
        merge(&Settings::default(), &layer, &key)?;

        self.layers = std::mem::take(&mut self.layers).merge(layer);
        if !self.keys.contains(&key) {
            self.keys.push(key);
        }
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.layers.contains(key)
    }

    /// The settings that were given, and not just as their defaults, which a whole file of settings repeats.
    pub(super) fn changed(&self) -> impl Iterator<Item = &str> {
        let defaults = Settings::default().flat();
        self.keys.iter().map(String::as_str).filter(move |&key| {
            let given: Option<Value> = self.layers.extract_inner(key).ok();
            given.as_ref() != defaults.get(key)
        })
    }

    /// `base`, with these in place of its own values.
    pub(in crate::training) fn over(&self, base: &Settings) -> Result<Settings> {
        merge(base, &self.layers, &self.keys.join(", "))
    }
}

/// `keys` names what the layers set, for an error.
fn merge(base: &Settings, layers: &Figment, keys: &str) -> Result<Settings> {
    // By way of TOML, whose errors are worded more plainly than figment's.
    let merged: Table = Figment::from(Serialized::defaults(base)).merge(layers).extract()?;
    let settings = Settings::deserialize(merged).map_err(|error| {
        let message = error.message().replace("usize", "0 or more").replace("u32", "0 or more");
        anyhow!("{keys}: {message}")
    })?;

    settings.check()?;
    Ok(settings)
}
