//! What a run learns from, and how. Where it runs is not a setting.
//!
//! `defaults.toml` has the defaults and says what each one means. Each of these layers replaces those before it:
//! the defaults, a run's stored settings, a preset, a file, `--set`, and flags.

mod defaults;
mod gpu;
mod no_effect;
mod overrides;
mod parse;
mod recorded;
mod resolve;

#[cfg(test)]
mod tests;

use anyhow::{Result, anyhow, ensure};
use dotzero_core::game::{Board, StartingBoard};
use dotzero_core::search::{ALPHAS, SearchParams};
use dotzero_core::words::{distinct, joined, within};
use dotzero_engine::player::{MOST_SIMS, PlayerKind, PlayerSpec, SolverReach};
use dotzero_engine::self_play::Targets;
use dotzero_network::{FitSettings, NetworkShape, Precision};
use dotzero_solver::MAX_LINKS;
use dotzero_solver::cost::PLAYERS_MEMORY;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use self::defaults::DEFAULTS;
pub use self::defaults::{Preset, defaults_for};
pub use self::gpu::GpuMachine;
pub use self::no_effect::{no_effect_in_fit, no_effect_in_training};
pub use self::overrides::Overrides;
pub use self::recorded::boards_of;

pub const MOST_VARIATIONS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub seed: u64,
    pub boards: Vec<StartingBoard>,
    pub pure: bool,
    pub precision: Precision,
    pub keep: u32,
    pub lag: u32,
    pub network: NetworkShape,
    pub selfplay: SelfPlaySettings,
    pub search: SearchParams,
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
    pub spread: usize,
    pub growth: f64,
    pub variations: usize,
    pub thinning: f64,
    pub solve_leaves: bool,
    pub reduce: bool,
    pub searched: f64,
    pub exact_generations: u32,
    pub pace: f64,
    pub own_openings: f64,
    pub random_lines: usize,
    pub small_boards: f64,
    pub policy_target: PolicyTarget,
    pub value_target: ValueTarget,
    pub lambda: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PolicyTarget {
    Improved,
    Visits,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueTarget {
    Td,
    Result,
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

impl Settings {
    fn check(&self) -> Result<()> {
        ensure!((1..=400).contains(&self.boards.len()), "boards must name 1 to 400 boards");
        within("lag", self.lag, 0..=8)?;
        self.network.check()?;
        self.fit.check()?;
        self.selfplay.check()?;
        for (key, value) in Table::try_from(self.search)? {
            // They have the limits of a spec's keys.
            SearchParams::default()
                .set(&key, value.to_string().trim_matches('"'))
                .map_err(|error| anyhow!("search.{error}"))?;
        }
        within("evaluate.games", self.evaluate.games, 0..=1_000_000)?;
        within("evaluate.positions", self.evaluate.positions, 0..=100_000)?;
        Ok(())
    }

    /// The player of self-play.
    pub fn spec(&self) -> PlayerSpec {
        let selfplay = &self.selfplay;
        let search = SearchParams {
            cpuct: selfplay.cpuct as f32,
            noise: Some(selfplay.noise as f32),
            alpha: (selfplay.alpha > 0.0).then_some(selfplay.alpha as f32),
            temperature: Some(selfplay.temperature as f32),
            ..self.search
        };
        PlayerSpec {
            sims: Some(selfplay.sims),
            search,
            reduce: Some(selfplay.reduce),
            ..PlayerSpec::new(PlayerKind::Mcts)
        }
    }

    pub(super) fn targets(&self) -> Targets {
        let SelfPlaySettings { policy_target, value_target, lambda, .. } = self.selfplay;
        Targets {
            improves_policy: policy_target == PolicyTarget::Improved,
            lambda: (value_target == ValueTarget::Td).then_some(lambda as f32),
        }
    }

    /// The name of the way in which the run learns.
    pub fn method(&self) -> &'static str {
        if self.pure { "pure" } else { "backward" }
    }

    /// Ratings can be compared where this is the same.
    pub fn boards_rated_on(&self) -> String {
        joined(distinct(&self.boards), ",")
    }

    /// Where the solver takes over in self-play, once the exact generations are past.
    pub(super) fn reach(&self) -> SolverReach {
        let never_above = if self.pure { 0 } else { self.selfplay.solve };
        SolverReach {
            always: 0,
            never_above,
            difficulty: Some(self.selfplay.difficulty),
            solves_leaves: self.selfplay.solve_leaves,
            memory: PLAYERS_MEMORY,
        }
    }

    /// The generation whose model plays this one's games.
    pub(super) fn player_of(&self, generation: u32) -> u32 {
        generation.saturating_sub(1 + self.lag)
    }

    /// The shards of a generation. Each has at least one game.
    pub(super) fn shards(&self) -> usize {
        self.selfplay.shards.min(self.selfplay.games)
    }

    /// Every setting by its full name, such as `fit.rate`.
    pub fn flat(&self) -> Table {
        flatten(Table::try_from(self).expect("settings are plain values, and the seed is checked"))
    }

    pub fn changes_to(&self, after: &Settings) -> Vec<Change> {
        let mut changes = Vec::new();
        for ((key, from), (_, to)) in self.flat().into_iter().zip(after.flat()) {
            if from != to {
                changes.push(Change { key, from, to });
            }
        }
        changes
    }

    /// `defaults.toml` with these values. Without `with_seed`, that one is left as a comment.
    pub fn to_toml(&self, with_seed: bool) -> String {
        let values = self.flat();
        let mut prefix = String::new();
        let mut text = String::new();

        for row in DEFAULTS.lines() {
            if let Some(section) = row.strip_prefix('[') {
                prefix = section.replace(']', ".");
            }

            let key = row.split_once(" = ").map_or("", |(key, _)| key);
            text += &match values.get(&format!("{prefix}{key}")) {
                Some(_) if key == "seed" && !with_seed => format!("# {row}\n"),
                Some(value) => format!("{key} = {value}\n"),
                None => format!("{row}\n"),
            };
        }
        text
    }
}

impl SelfPlaySettings {
    fn check(&self) -> Result<()> {
        within("selfplay.games", self.games, 1..=10_000_000)?;
        within("selfplay.shards", self.shards, 1..=10_000)?;
        within("selfplay.parallel", self.parallel, 1..=65_536)?;
        within("selfplay.sims", self.sims, 1..=MOST_SIMS)?;
        within("selfplay.solve", self.solve, 0..=Board::MAX_LINES)?;
        within("selfplay.difficulty", self.difficulty, 1..=MAX_LINKS)?;
        within("selfplay.spread", self.spread, 0..=16)?;
        within("selfplay.growth", self.growth, 0.0..=64.0)?;
        within("selfplay.random_lines", self.random_lines, 0..=Board::MAX_LINES)?;
        within("selfplay.variations", self.variations, 1..=MOST_VARIATIONS)?;
        within("selfplay.thinning", self.thinning, 0.0..=1.0)?;
        within("selfplay.cpuct", self.cpuct, 0.0..=1000.0)?;
        within("selfplay.noise", self.noise, 0.0..=1.0)?;
        within("selfplay.temperature", self.temperature, 0.0..=1000.0)?;
        within("selfplay.searched", self.searched, 0.0..=1.0)?;
        within("selfplay.lambda", self.lambda, 0.0..=1.0)?;
        within("selfplay.pace", self.pace, 0.0..=1.0)?;
        within("selfplay.own_openings", self.own_openings, 0.0..=1.0)?;
        within("selfplay.small_boards", self.small_boards, 0.0..=1.0)?;
        if self.alpha != 0.0 {
            within("selfplay.alpha, unless it is 0,", self.alpha as f32, ALPHAS)?;
        }
        Ok(())
    }
}

/// Replaces each section by its settings, under their full names.
fn flatten(table: Table) -> Table {
    let mut flat = Table::new();
    for (name, value) in table {
        if let Value::Table(section) = value {
            for (key, value) in section {
                flat.insert(format!("{name}.{key}"), value);
            }
        } else {
            flat.insert(name, value);
        }
    }
    flat
}
