//! The settings that a user gave, laid over the defaults or over a run's own.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use dotzero_core::words::{counted, nearest, quoted, unknown};
use dotzero_network::{Model, NetworkShape};
use serde::Deserialize;
use toml::{Table, Value};

use super::Settings;
use super::settings::{ADDED_SINCE_VERSION_1, Change, flatten};
use crate::base::text;

/// For one large card: many games in every batch, and more shards than cores, so that some search while
/// others wait. The network's shape never follows the device.
const GPU_PRESET: &str = "
[selfplay]
games = 32768
shards = 32
parallel = 1024
sims = 200
searched = 0.5
exact_generations = 2
pace = 0.03
[fit]
batch = 4096
window = 8000000
";

/// What a run cannot change once it has begun.
const FIXED: [&str; 5] = ["seed", "pure", "network.width", "network.layers", "network.features"];

/// By full names. A later one replaces an earlier one.
#[derive(Clone, Debug, Default)]
pub struct Overrides(Table);

impl Overrides {
    pub fn add_gpu_preset(&mut self) -> Result<()> {
        self.add_toml(GPU_PRESET)
    }

    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let content = text::open(path)?;
        text::read_all(content)
            .and_then(|content| self.add_toml(&content))
            .with_context(|| text::name_of(path))
    }

    fn add_toml(&mut self, content: &str) -> Result<()> {
        let content = dotzero_core::notation::plain(content).replace(['“', '”'], "\"").replace("```", "#");
        let table: Table = content.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| content.get(..span.start)).unwrap_or_default();
            anyhow!("row {}: this is not valid TOML: {}", before.matches('\n').count() + 1, error.message())
        })?;
        flatten(table).into_iter().try_for_each(|(key, value)| self.set(&key, value))
    }

    /// Takes `KEY=VALUE`, where text needs no quotes.
    pub fn add_assignment(&mut self, typed: &str) -> Result<()> {
        let (key, value) = typed
            .split_once('=')
            .with_context(|| format!("{} must be KEY=VALUE, as in fit.rate=0.002", quoted(typed)))?;
        let value = value.trim().to_lowercase();
        let number = value.parse::<f64>().map(Value::Float);
        self.set(key.trim(), value.parse().ok().or(number.ok()).unwrap_or(Value::String(value)))
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let (defaults, key) = (Settings::default().flat(), key.to_lowercase());
        let Some(default) = defaults.get(&key) else { return Err(unknown_setting(&key, &defaults)) };
        let value = match (default, value.into()) {
            (Value::Float(_), Value::Integer(whole)) => Value::Float(whole as f64),
            (Value::Integer(_), Value::Float(x)) if x.fract() == 0.0 && x.abs() < 1e15 => {
                Value::Integer(x as i64)
            }
            (Value::Array(_), Value::String(list)) => list.split(',').collect::<Vec<_>>().into(),
            (_, value) => value,
        };
        let kind = match default {
            Value::Integer(_) => "a whole number",
            Value::Float(_) => "a number",
            Value::Boolean(_) => "true or false",
            _ => "text",
        };
        ensure!(
            value.same_type(default),
            "{key} must be {kind}, such as {default}, not {}",
            quoted(&value.to_string())
        );
        let alone = Overrides(Table::from_iter([(key.clone(), value.clone())]));
        alone.over(&Settings::default())?;
        self.0.insert(key, value);
        Ok(())
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// The settings that were given, and not just as their defaults, which a whole file of settings repeats.
    pub(super) fn changed(&self) -> impl Iterator<Item = &str> {
        let defaults = Settings::default().flat();
        self.0
            .iter()
            .filter(move |&(key, value)| defaults.get(key) != Some(value))
            .map(|(key, _)| key.as_str())
    }

    /// The settings that a job or `run.json` holds.
    pub(super) fn from_json(settings: &serde_json::Value) -> Result<Settings> {
        let mut stored = Overrides::default();
        let table = Table::deserialize(settings).context("its settings are missing or damaged")?;
        flatten(table).into_iter().try_for_each(|(key, value)| stored.set(&key, value))?;
        stored.into_stored()
    }

    /// As the whole settings of a run or a job. Today's defaults would not be theirs, so none is filled in.
    pub(super) fn into_stored(self) -> Result<Settings> {
        self.completed_by(ADDED_SINCE_VERSION_1)
    }

    pub(super) fn completed_by(self, added_later: &str) -> Result<Settings> {
        let mut all = Overrides::default();
        all.add_toml(added_later)?;
        all.0.extend(self.0);
        let missing: Vec<String> =
            Settings::default().flat().into_iter().map(|(key, _)| key).filter(|key| !all.has(key)).collect();
        match &missing[..] {
            [] => all.over(&Settings::default()),
            [only] => bail!("it lacks `{only}`"),
            [first, others @ ..] => {
                bail!("it lacks `{first}` and {}", counted(others.len(), "other setting"))
            }
        }
    }

    /// The settings of a run that has `stored` ones, or else of a new one, which may start `from` a model.
    pub fn resolve(&self, stored: Option<&Settings>, from: Option<&Model>) -> Result<Settings> {
        stored.map_or_else(|| self.for_new_run(from), |stored| self.for_resuming(stored))
    }

    pub fn shape_over(&self, network: NetworkShape) -> Result<NetworkShape> {
        Ok(self.over(&Settings { network, ..Settings::default() })?.network)
    }

    fn for_new_run(&self, from: Option<&Model>) -> Result<Settings> {
        let shape = from.map(|model| model.shape);
        let mut asked = Settings::default();
        if let Some(boards) = from
            .map(|model| &model.training.boards)
            .filter(|boards| !boards.is_empty() && !self.has("boards"))
        {
            asked.boards = boards
                .iter()
                .map(|board| board.parse())
                .collect::<Result<_>>()
                .context("the model's boards")?;
        }
        let mut defaults = defaults_for(&self.over(&asked)?);
        defaults.network = shape.unwrap_or(defaults.network);
        let settings = self.over(&defaults)?;
        if let Some(Change { key, from, .. }) =
            defaults.changes_to(&settings).find(|c| c.key.starts_with("network."))
        {
            ensure!(
                shape.is_none(),
                "{key} cannot change: the model to start from has {from}; `train --grow` can enlarge it"
            );
        }
        Ok(settings)
    }

    fn for_resuming(&self, stored: &Settings) -> Result<Settings> {
        // What was left to its default follows the boards, as it does in a new run.
        let mut base = stored.clone();
        let (old, new) = (
            defaults_for(stored),
            defaults_for(&Settings { boards: self.over(stored)?.boards, ..stored.clone() }),
        );
        if stored.selfplay.games == old.selfplay.games {
            base.selfplay.games = new.selfplay.games;
        }
        if stored.evaluate.games == old.evaluate.games {
            base.evaluate.games = new.evaluate.games;
        }
        let settings = self.over(&base)?;
        for Change { key, from, to } in stored.changes_to(&settings) {
            ensure!(
                !FIXED.contains(&key.as_str()),
                "{key} cannot change from {from} to {to} in a run that has begun; leave it out, or start a new run"
            );
        }
        Ok(settings)
    }

    pub(super) fn over(&self, base: &Settings) -> Result<Settings> {
        let mut nested = Table::new();
        for (key, value) in base.flat() {
            let value = self.0.get(&key).cloned().unwrap_or(value);
            match key.split_once('.') {
                Some((name, key)) => {
                    let section = nested.entry(name).or_insert(Table::new().into());
                    section.as_table_mut().map(|section| section.insert(key.into(), value))
                }
                None => Some(nested.insert(key, value)),
            };
        }
        let named = |error: toml::de::Error| {
            let keys: Vec<&str> = self.0.keys().map(String::as_str).collect();
            anyhow!(
                "{}: {}",
                keys.join(", "),
                error.message().replace("usize", "0 or more").replace("u32", "0 or more")
            )
        };
        let settings = Settings::deserialize(nested).map_err(named)?;
        settings.check().map(|()| settings)
    }
}

/// The defaults for the boards and the method of `asked`.
pub(super) fn defaults_for(asked: &Settings) -> Settings {
    let mut defaults = Settings { boards: asked.boards.clone(), ..Settings::default() };
    // A generation should take seconds on any board. A searched game costs far more than a solved one.
    let lines = asked.boards.iter().map(|board| board.line_count()).max().unwrap_or(0);
    let smaller = (60.0 / lines as f64).min(1.0);
    let (selfplay, mut scale) = (&mut defaults.selfplay, smaller.powi(2));
    if asked.reach().is_off() {
        scale = smaller.powi(3) / 16.0;
        // With no rule player to open them, its games are only as varied as the search makes them.
        (selfplay.cpuct, selfplay.noise, selfplay.temperature) = (2.0, 0.25, 1.0);
    }
    selfplay.games = ((selfplay.games as f64 * scale) as usize).max(8);
    defaults.evaluate.games = (defaults.evaluate.games as f64 * smaller.powi(2) / 2.0).ceil() as usize * 2;
    defaults
}

fn unknown_setting(key: &str, defaults: &Table) -> anyhow::Error {
    let keys: Vec<&str> = defaults.keys().map(String::as_str).collect();
    // The section is often left out, or wrong.
    fn last(key: &str) -> &str {
        key.rsplit('.').next().unwrap_or(key)
    }
    let section = key.split_once('.').map_or("", |(section, _)| section);
    let close = nearest(last(key), &keys.iter().map(|key| last(key)).collect::<Vec<_>>());
    let meant =
        keys.iter().rev().filter(|key| Some(last(key)) == close).max_by_key(|key| key.starts_with(section));
    match meant {
        Some(meant) => anyhow!("unknown setting {}; did you mean `{meant}`?", quoted(key)),
        None => unknown("setting", key, &keys),
    }
}
