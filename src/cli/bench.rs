use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::{Board, Game};
use dotzero_core::rng::Rng;
use dotzero_core::words::{duration, number};
use dotzero_network::Model;
use serde_json::json;

use super::Usage;
use super::options::{PlayerOptions, SettingOptions, parsed};
use super::out_file::{self, ROWS};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use crate::base::stop::Stop;
use crate::bench::{Bench, FIGURES};
use crate::dataset::{Row, RowWriter};
use crate::network::load_model;
use crate::player::MOST_SIMS;
use crate::training::Overrides;

/// Measures this machine's speed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero bench
  dotzero bench forward selfplay --threads 1 --board 10x10")]
pub struct Args {
    /// The figures to measure [default: all]
    #[arg(value_name = "FIGURE", value_parser = FIGURES.map(|figure| figure.0))]
    figures: Vec<String>,
    /// WxH in boxes
    #[arg(long, default_value = "5x5", value_parser = parsed::<Board>)]
    board: Board,
    /// About how long to measure each figure
    #[arg(long, value_name = "T", default_value = "2s", value_parser = duration)]
    time: Duration,
    /// The simulations of one search, in `search` and `rollout`
    #[arg(long, value_name = "N", default_value_t = 1500, value_parser = |typed: &str| number("it", typed, 1..=MOST_SIMS))]
    sims: u32,
    /// Writes the positions that `forward` uses, for another program to be timed on
    #[arg(long, value_name = "FILE")]
    positions: Option<PathBuf>,
    #[command(flatten)]
    settings: SettingOptions,
    /// Prints JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    playing: PlayerOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (machine, stop, mut overrides) = (&self.playing.machine, Stop::default(), Overrides::default());
        let backend = machine.backend()?;
        if !backend.is_cpu() {
            overrides.add_gpu_preset()?;
        }
        self.settings.add_to(&mut overrides, &machine.seed)?;
        if overrides.has("boards") {
            remark(format!(
                "`boards` has no effect here: the board is {}, and --board chooses another.",
                self.board
            ));
        }
        if let Some(path) = &self.positions {
            let inputs: Vec<PathBuf> =
                self.playing.model.iter().chain(&self.settings.config).cloned().collect();
            out_file::prepare(path, &inputs, ROWS)?;
        }
        overrides.set("boards", self.board.to_string())?;
        let model = self.playing.model.as_deref().map(load_model).transpose()?;
        let settings = overrides.resolve(None, model.as_ref()).map_err(Usage)?;
        let backend = backend.with_precision(settings.precision);
        let job = machine.announce(backend, machine.seed.or_drawn(), &stop);
        let model =
            Arc::new(model.unwrap_or_else(|| Model::untrained(settings.network, &mut Rng::seeded(job.seed))));
        let bench = Bench {
            settings,
            model,
            backend,
            time: self.time,
            sims: self.sims,
            job,
            positions: Default::default(),
        };
        if let Some(path) = &self.positions {
            let row = |position| Row::new(Game::starting_at(position, Vec::new()));
            RowWriter::save(path, &bench.positions()?.iter().copied().map(row).collect::<Vec<_>>())?;
        }
        for (name, unit, measure) in FIGURES {
            if self.figures.is_empty() || self.figures.iter().any(|wanted| wanted == name) {
                let progress = ProgressDisplay::new(name, 0, "");
                let value = measure(&bench)?;
                progress.finish();
                if self.json {
                    say_json(&json!({"name": name, "value": value, "unit": unit}))
                } else {
                    say(format!("{name:<9}{value:>11.0} {unit}"))
                }?;
            }
        }
        Ok(())
    }
}
