//! `dotzero bench`: prints each figure of this machine's speed as it is measured.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::{duration, number};
use dotzero_engine::host::JobOptions;
use dotzero_engine::player::MOST_SIMS;
use dotzero_network::{Backend, Model, TrainingRecord};

use super::options::{PlayerOptions, SettingOptions, parsed};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use super::usage;
use crate::base::system::new_stop;
use crate::bench::{Bench, BenchOptions, Benchmark, EXTRA_FIGURES, FIGURES, MOCK_GPU_FIGURES, Measurement};
use crate::host::out_file::{self, ROWS};
use crate::network::{load_model, multiprocessors, needs_libtorch};
use crate::training::{GpuMachine, Overrides, Preset};

/// Measures this machine's speed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero bench
  dotzero bench forward selfplay --threads 1 --board 10x10")]
pub struct Args {
    /// The figures to measure [default: playouts to solver]
    #[arg(value_name = "FIGURE", value_parser = all_figures().map(|figure| figure.name).collect::<Vec<_>>())]
    figures: Vec<String>,
    /// WxH in boxes, alone or with -swedish or -icelandic
    #[arg(long, default_value = "5x5", value_parser = parsed::<StartingBoard>)]
    board: StartingBoard,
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

fn all_figures() -> impl Iterator<Item = &'static Benchmark> {
    FIGURES.iter().chain(&EXTRA_FIGURES).chain(&MOCK_GPU_FIGURES)
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        self.wants_mock_gpu()
            || self.playing.machine.device.may_be_gpu()
            || self.settings.may_ask_for_resnet()
            || self.playing.model.as_deref().is_some_and(needs_libtorch)
    }

    pub fn run(self) -> Result<()> {
        let machine = &self.playing.machine;
        let backend = machine.backend()?;
        let overrides = self.overrides(backend)?;
        if let Some(path) = &self.positions {
            let inputs: Vec<PathBuf> =
                self.playing.model.iter().chain(&self.settings.config).cloned().collect();
            out_file::prepare(path, &inputs, ROWS, &ProgressDisplay::idle())?;
        }

        let model = self.playing.model.as_deref().map(load_model).transpose()?;

        // Figures are compared between models, so they do not go by how one was trained.
        let untrained = model.clone().map(|model| Model { training: TrainingRecord::default(), ..model });
        let settings = overrides.resolve(None, untrained.as_ref()).map_err(usage)?;
        let backend = backend.with_precision(settings.precision);

        let stop = new_stop();
        let job = JobOptions { seed: machine.seed.or_drawn(), threads: machine.threads.count(), stop: &stop };
        machine.host(&ProgressDisplay::idle(), &stop)?.start_job(backend, Some(job.seed));
        let bench =
            Bench::new(BenchOptions { settings, model, backend, time: self.time, sims: self.sims }, job)?;
        if let Some(text) = bench.remark() {
            remark(text);
        }

        if let Some(path) = &self.positions {
            bench.write_positions(path)?;
        }
        for figure in all_figures().filter(|figure| self.wants(figure.name)) {
            let measurement = bench.measure(figure, &ProgressDisplay::idle())?;
            self.print(&measurement)?;
        }
        Ok(())
    }

    fn overrides(&self, backend: Backend) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        if !backend.is_cpu() || self.wants_mock_gpu() {
            let cores = self.playing.machine.threads.count();
            overrides
                .add_preset(Preset::Gpu, GpuMachine { cores, multiprocessors: multiprocessors(backend) })?;
        }
        self.settings.add_to(&mut overrides, &self.playing.machine.seed)?;

        let board = self.board;
        if overrides.has("boards") {
            remark(format!(
                "`boards` has no effect here: the board is {board}, and --board chooses another."
            ));
        }
        overrides.set("boards", board.to_string())?;
        Ok(overrides)
    }

    /// Those figures are taken with the preset, and by the program, that a real GPU gets.
    fn wants_mock_gpu(&self) -> bool {
        MOCK_GPU_FIGURES.iter().any(|figure| self.wants(figure.name))
    }

    fn wants(&self, name: &str) -> bool {
        if self.figures.is_empty() {
            return FIGURES.iter().any(|figure| figure.name == name);
        }
        self.figures.iter().any(|wanted| wanted == name)
    }

    fn print(&self, measurement: &Measurement) -> Result<()> {
        if self.json {
            return say_json(measurement);
        }

        let Measurement { name, value, unit } = measurement;
        say(format!("{name:<9}{value:>11.0} {unit}"))
    }
}
