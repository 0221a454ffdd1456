//! `dotzero doctor`: what this machine offers, and whether a network runs on it.

use std::process::Command;

use anyhow::Result;
use dotzero_core::game::{Board, Position};
use dotzero_core::rng::Rng;
use dotzero_network::cpu::Kernel;
use dotzero_network::{Architectures, Backend, Network, loaded_libtorch, why_no_libtorch};
use serde_json::json;

use super::options::MachineOptions;
use super::output::{say_json, say_table};
use crate::network::describe_devices;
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
        match loaded_libtorch() {
            Some(libtorch) => facts.extend(libtorch.describe()),
            None => facts.push(("libtorch", format!("absent: {}", why_no_libtorch()))),
        }
        facts.extend(describe_devices());
        facts.push(("kernel", Kernel::chosen()?.name().into()));
        facts.push(("threads", self.machine.threads.count().to_string()));
        facts.push(("graphviz", describe_graphviz().into()));

        let trial = self.try_the_network();
        if let Ok(backend) = &trial {
            facts.push(("network", format!("runs on {backend}")));
        }

        // The facts are most useful when the trial has failed, so its error comes after them.
        self.print(facts)?;
        trial?;
        Ok(())
    }

    fn try_the_network(&self) -> Result<Backend> {
        let backend = self.machine.backend()?;
        let model = Architectures::default().untrained(Settings::default().network, &mut Rng::seeded(0))?;
        let position = Position::new(Board::new(3, 3)?);

        Network::new(model, backend)?.evaluator()?.evaluate(&[position])?;
        Ok(backend)
    }

    fn print(&self, mut facts: Vec<(&str, String)>) -> Result<()> {
        if self.json {
            for (name, value) in facts {
                say_json(&json!({"name": name, "value": value}))?;
            }
            return Ok(());
        }

        // The first fact serves as the table's heading.
        let (name, value) = facts.remove(0);
        say_table(&[name, &value], facts.into_iter().map(|(name, value)| vec![name.into(), value]))
    }
}

fn describe_graphviz() -> &'static str {
    match Command::new("dot").arg("-V").output() {
        Ok(_) => "found",
        Err(_) => "not found; install it to see search trees",
    }
}
