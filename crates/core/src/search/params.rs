//! Every parameter of the search. Each is a key of a player's spec, and a setting of training.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use super::{ALPHAS, Worth};
use crate::words::{number, quoted};

/// docs/evaluating.md says what each one means.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchParams {
    // Training has these four among the settings of self-play. `None` is as the use case likes it.
    #[serde(skip)]
    pub cpuct: f32,
    #[serde(skip)]
    pub noise: Option<f32>,
    #[serde(skip)]
    pub alpha: Option<f32>,
    #[serde(skip)]
    pub temperature: Option<f32>,

    pub temperature_until: f64,
    pub fpu: f64,
    pub fpu_base: FirstPlayBase,
    pub margin_share: f64,
    pub halfway_lead: f64,
    pub value_weight: f64,
    pub target_weight: f64,
    pub sims_a_leaf: u32,
    pub gumbel: u32,
    pub gumbel_noise: f64,
    pub gumbel_visits: f64,
    pub gumbel_scale: f64,
}

/// The value that an untried line starts from, before `fpu` is taken off.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum FirstPlayBase {
    Parent,
    Draw,
}

impl Default for SearchParams {
    fn default() -> SearchParams {
        SearchParams::USUAL
    }
}

impl SearchParams {
    pub const USUAL: SearchParams = SearchParams {
        cpuct: 2.0,
        noise: None,
        alpha: None,
        temperature: None,
        temperature_until: 1.0,
        fpu: 0.2,
        fpu_base: FirstPlayBase::Parent,
        margin_share: 0.15,
        halfway_lead: 4.0,
        value_weight: 10.0,
        target_weight: 10.0,
        sims_a_leaf: 12,
        gumbel: 0,
        gumbel_noise: 1.0,
        gumbel_visits: 50.0,
        gumbel_scale: 0.1,
    };

    pub const KEYS: [&str; 16] = [
        "cpuct",
        "noise",
        "alpha",
        "temperature",
        "temperature_until",
        "fpu",
        "fpu_base",
        "margin_share",
        "halfway_lead",
        "value_weight",
        "target_weight",
        "sims_a_leaf",
        "gumbel",
        "gumbel_noise",
        "gumbel_visits",
        "gumbel_scale",
    ];

    /// Sets one by its key, from the value as it was typed.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match key {
            "cpuct" => self.cpuct = number(key, value, 0.0..=1000.0)?,
            "noise" => self.noise = Some(number(key, value, 0.0..=1.0)?),
            "alpha" => self.alpha = Some(number(key, value, ALPHAS)?),
            "temperature" => self.temperature = Some(number(key, value, 0.0..=1000.0)?),
            "temperature_until" => self.temperature_until = number(key, value, 0.0..=1.0)?,
            "fpu" => self.fpu = number(key, value, -2.0..=2.0)?,
            "fpu_base" if value.eq_ignore_ascii_case("parent") => self.fpu_base = FirstPlayBase::Parent,
            "fpu_base" if value.eq_ignore_ascii_case("draw") => self.fpu_base = FirstPlayBase::Draw,
            "fpu_base" => bail!("fpu_base must be parent or draw, not {}", quoted(value)),
            "margin_share" => self.margin_share = number(key, value, 0.0..=1.0)?,
            "halfway_lead" => self.halfway_lead = number(key, value, 0.1..=400.0)?,
            "value_weight" => self.value_weight = number(key, value, 0.0..=40.0)?,
            "target_weight" => self.target_weight = number(key, value, 0.0..=40.0)?,
            "sims_a_leaf" => self.sims_a_leaf = number(key, value, 1..=10_000_000)?,
            "gumbel" => self.gumbel = number(key, value, 0..=1000)?,
            "gumbel_noise" => self.gumbel_noise = number(key, value, 0.0..=100.0)?,
            "gumbel_visits" => self.gumbel_visits = number(key, value, 0.0..=1e6)?,
            "gumbel_scale" => self.gumbel_scale = number(key, value, 0.0..=100.0)?,
            _ => bail!("the search has no parameter {}", quoted(key)),
        }
        Ok(())
    }

    /// How the search values the end of a game.
    #[inline]
    pub fn worth(&self) -> Worth {
        Worth { margin_share: self.margin_share as f32, halfway_lead: self.halfway_lead as f32 }
    }
}
