use anyhow::Result;
use dotzero_core::game::{Board, Position};
use dotzero_core::rng::Rng;
use dotzero_core::search::Evaluator;
use dotzero_network::Model;
use serde_json::json;

use super::options::MachineOptions;
use super::output::{say_json, say_table};
use crate::network::{Network, describe_libtorch};
use crate::training::Settings;

/// Says which libtorch and devices were found, and what to do if one is missing
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero doctor
  dotzero doctor --device cuda")]
pub struct Args {
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut facts = vec![("dotzero", env!("CARGO_PKG_VERSION").to_owned())];
        facts.extend(describe_libtorch());
        facts.push(("threads", self.machine.threads.count().to_string()));
        let has_dot = std::process::Command::new("dot").arg("-V").output().is_ok();
        facts.push((
            "graphviz",
            if has_dot { "found" } else { "not found; install it to see search trees" }.into(),
        ));
        let trial = self.try_the_network();
        facts.extend(trial.as_ref().ok().map(|device| ("network", format!("runs on {device}"))));
        if self.json {
            facts.iter().try_for_each(|(name, value)| say_json(&json!({"name": name, "value": value})))?;
        } else {
            let (name, value) = facts.remove(0);
            say_table(&[name, &value], facts.into_iter().map(|(name, value)| vec![name.into(), value]))?;
        }
        trial.map(drop)
    }

    fn try_the_network(&self) -> Result<String> {
        let (backend, model) =
            (self.machine.backend()?, Model::untrained(Settings::default().network, &mut Rng::seeded(0)));
        Network::new(model, backend).evaluator()?.evaluate(&[Position::new(Board::new(3, 3)?)])?;
        Ok(backend.to_string())
    }
}
