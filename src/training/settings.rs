//! What a run learns from, and how. Where it runs is not a setting. `settings.toml` has the defaults and
//! says what each one means.

use anyhow::{Result, ensure};
use dotzero_core::game::Board;
use dotzero_core::search::ALPHAS;
use dotzero_core::solver::MAX_FREE;
use dotzero_core::words::within;
use dotzero_network::{FitSettings, NetworkShape};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::network::Precision;
use crate::player::{MOST_SIMS, PlayerKind, PlayerSpec, SolverReach};

pub(super) const DEFAULTS: &str = include_str!("settings.toml");
/// Each setting that version 1 of runs and jobs lacks, as TOML, with the value that does what that version did.
/// A stored run or job must have all the others.
pub(super) const ADDED_SINCE_VERSION_1: &str = "";

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub boards: Vec<Board>,
    pub pure: bool,
    pub precision: Precision,
    pub keep: u32,
    pub network: NetworkShape,
    pub selfplay: SelfPlaySettings,
    pub fit: FitSettings,
    pub evaluate: EvaluateSettings,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct SelfPlaySettings {
    pub games: usize,
    pub shards: usize,
    pub parallel: usize,
    pub sims: u32,
    pub cpuct: f64,
    pub noise: f64,
    pub alpha: f64,
    pub temperature: f64,
    pub solve: usize,
    pub difficulty: usize,
    pub reduce: bool,
    pub searched: f64,
    pub exact_generations: u32,
    pub pace: f64,
    pub small_boards: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct EvaluateSettings {
    pub games: usize,
    pub positions: usize,
}

/// A setting that is not as it was.
pub struct Change {
    pub key: String,
    pub from: Value,
    pub to: Value,
}

impl Default for Settings {
    fn default() -> Settings {
        toml::from_str(DEFAULTS).expect("the defaults are tested")
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<()> {
        ensure!((1..=400).contains(&self.boards.len()), "boards must name 1 to 400 boards");
        self.network.check()?;
        self.fit.check()?;
        let selfplay = &self.selfplay;
        for (name, count, range) in [
            ("selfplay.games", selfplay.games, 1..=10_000_000),
            ("selfplay.shards", selfplay.shards, 1..=10_000),
            ("selfplay.parallel", selfplay.parallel, 1..=65_536),
            ("selfplay.sims", selfplay.sims as usize, 1..=MOST_SIMS as usize),
            ("selfplay.solve", selfplay.solve, 0..=MAX_FREE),
            ("selfplay.difficulty", selfplay.difficulty, 1..=MAX_FREE),
            ("evaluate.games", self.evaluate.games, 0..=1_000_000),
            ("evaluate.positions", self.evaluate.positions, 0..=100_000),
        ] {
            within(name, count, range)?;
        }
        for (name, number, most) in [
            ("selfplay.cpuct", selfplay.cpuct, 1000.0),
            ("selfplay.noise", selfplay.noise, 1.0),
            ("selfplay.temperature", selfplay.temperature, 1000.0),
            ("selfplay.searched", selfplay.searched, 1.0),
            ("selfplay.pace", selfplay.pace, 1.0),
            ("selfplay.small_boards", selfplay.small_boards, 1.0),
        ] {
            within(name, number, 0.0..=most)?;
        }
        if selfplay.alpha != 0.0 {
            within("selfplay.alpha, unless it is 0,", selfplay.alpha as f32, ALPHAS)?;
        }
        Ok(())
    }

    /// The player of self-play.
    pub fn spec(&self) -> PlayerSpec {
        let selfplay = &self.selfplay;
        PlayerSpec {
            sims: Some(selfplay.sims),
            cpuct: selfplay.cpuct as f32,
            noise: Some(selfplay.noise as f32),
            alpha: (selfplay.alpha > 0.0).then_some(selfplay.alpha as f32),
            temperature: Some(selfplay.temperature as f32),
            reduce: selfplay.reduce,
            ..PlayerSpec::new(PlayerKind::Mcts)
        }
    }

    pub(super) fn reach(&self) -> SolverReach {
        let never_above = if self.pure { 0 } else { self.selfplay.solve };
        SolverReach { always: 0, never_above, difficulty: Some(self.selfplay.difficulty) }
    }

    pub(super) fn shards(&self) -> usize {
        self.selfplay.shards.min(self.selfplay.games)
    }

    /// Tells apart the settings that give other shards.
    pub(super) fn selfplay_checksum(&self) -> u32 {
        let deciding = serde_json::json!([self.seed, self.boards, self.pure, self.selfplay]);
        crc32fast::hash(deciding.to_string().as_bytes())
    }

    /// Every setting by its full name, such as `fit.rate`.
    pub fn flat(&self) -> Table {
        flatten(Table::try_from(self).expect("settings are plain values, and the seed is checked"))
    }

    pub(super) fn changes_to(&self, after: &Settings) -> impl Iterator<Item = Change> + use<> {
        let pairs = self.flat().into_iter().zip(after.flat());
        pairs.filter(|((_, from), (_, to))| from != to).map(|((key, from), (_, to))| Change { key, from, to })
    }

    /// `settings.toml` with these values. Without `with_seed`, that one is left as a comment.
    pub fn to_toml(&self, with_seed: bool) -> String {
        let (values, mut section) = (self.flat(), String::new());
        let fill = |row: &str| {
            if let Some(name) = row.strip_prefix('[') {
                section = name.replace(']', ".");
            }
            match row
                .split_once(" = ")
                .and_then(|(key, _)| Some((key, values.get(&format!("{section}{key}"))?)))
            {
                Some(("seed", _)) if !with_seed => format!("# {row}\n"),
                Some((key, value)) => format!("{key} = {value}\n"),
                None => format!("{row}\n"),
            }
        };
        DEFAULTS.lines().map(fill).collect()
    }
}

/// Replaces each section by its settings, under their full names.
pub(super) fn flatten(table: Table) -> Table {
    let entries = |(name, value): (String, Value)| match value {
        Value::Table(section) => {
            section.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    table.into_iter().flat_map(entries).collect()
}
