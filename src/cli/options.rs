//! The options that several commands share.

use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use clap::Args;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::number;
use dotzero_engine::host::{Host, JobOptions, MOST_THREADS, Progress, Stop, cores};
use dotzero_engine::player::{ModelSource, Player, PlayerSpec, load_players, remark_on_board, start_job};
use dotzero_network::{Backend, Device, NetworkShape};

use super::output::remark;
use super::progress::ProgressDisplay;
use crate::base::system::drawn_seed;
use crate::host::this_machine;
use crate::network::{find_backend, has_card, may_be_gpu, needs_libtorch, why_no_gpu};
use crate::requests::add_settings;
use crate::training::Overrides;

/// A value parser that keeps an error's causes.
pub fn parsed<T: FromStr<Err = anyhow::Error>>(typed: &str) -> Result<T, String> {
    typed.parse().map_err(|error| format!("{error:#}"))
}

/// A value parser for a count from 1.
pub fn count(typed: &str) -> Result<usize> {
    number("it", typed, dotzero_engine::typed::COUNTS)
}

/// A request's default, as it would be typed.
pub fn typed_duration(time: Duration) -> String {
    humantime::format_duration(time).to_string().replace(' ', "")
}

pub fn typed_memory(memory: ByteSize) -> String {
    format!("{}GB", memory.as_gb())
}

#[derive(Args)]
pub struct Threads {
    /// [default: the cores that this process may use]
    #[arg(long, value_name = "N", value_parser = |typed: &str| number("it", typed, 1..=MOST_THREADS))]
    threads: Option<usize>,
}

impl Threads {
    pub fn count(&self) -> usize {
        self.threads.unwrap_or_else(cores)
    }
}

#[derive(Args)]
pub struct Seed {
    /// Makes the result repeat [default: drawn and shown]
    // TOML has no larger numbers.
    #[arg(long, global = true, value_name = "N", value_parser = |typed: &str| number("it", typed, 0..=i64::MAX as u64))]
    pub seed: Option<u64>,
}

impl Seed {
    pub fn or_drawn(&self) -> u64 {
        self.seed.unwrap_or_else(drawn_seed)
    }
}

#[derive(Args)]
pub struct DeviceOption {
    /// auto (every GPU, or else the CPU), cpu, cuda, cuda:N or cpu-as-gpu
    #[arg(long, default_value = "auto", value_parser = parsed::<Device>)]
    device: Device,
}

impl DeviceOption {
    pub fn backend(&self) -> Result<Backend> {
        find_backend(self.device)
    }

    pub fn may_be_gpu(&self) -> bool {
        may_be_gpu(self.device)
    }

    /// For long work, which is to use a card or else to say why it cannot.
    pub fn may_mean_a_card(&self) -> bool {
        self.may_be_gpu() || (self.device == Device::Auto && has_card())
    }

    /// Work that was meant for a GPU must not spend its hours on the CPU unnoticed.
    pub fn warn_of_unused_gpu(&self, is_meant_for_one: bool) -> Result<()> {
        if self.device == Device::Auto && self.backend()?.is_cpu() && (is_meant_for_one || has_card()) {
            let heading = console::style("WARNING: no GPU can be used, so this runs on the CPU.");
            _ = writeln!(io::stderr(), "{}", heading.for_stderr().red().bold());
            remark(format!("The cause: {}.", why_no_gpu()));
        }
        Ok(())
    }
}

/// Where a command runs.
#[derive(Args)]
pub struct MachineOptions {
    #[command(flatten)]
    pub seed: Seed,
    #[command(flatten)]
    pub threads: Threads,
    #[command(flatten)]
    pub device: DeviceOption,
}

impl MachineOptions {
    pub fn backend(&self) -> Result<Backend> {
        self.device.backend()
    }

    pub fn host<'a>(&self, progress: &'a dyn Progress, stop: &'a Stop) -> Result<Host<'a>> {
        Ok(Host { backend: self.backend()?, ..this_machine(self.threads.count(), progress, stop) })
    }
}

/// The options of a command that has players.
#[derive(Args)]
pub struct PlayerOptions {
    /// The model file or run folder for players that do not name one [default: the built-in model]
    #[arg(long, value_name = "PATH")]
    pub model: Option<PathBuf>,
    #[command(flatten)]
    pub machine: MachineOptions,
}

impl PlayerOptions {
    pub fn wants_libtorch<'a>(&self, specs: impl IntoIterator<Item = &'a PlayerSpec>) -> bool {
        let device = &self.machine.device;
        let wants = |spec: &PlayerSpec| {
            let model = spec.model.as_ref().and_then(ModelSource::path).or(self.model.as_deref());
            (spec.may_use_gpu() && device.may_be_gpu())
                || (spec.needs_model() && model.is_some_and(needs_libtorch))
        };

        // A GPU that is asked for by name must be there.
        !matches!(device.device, Device::Auto | Device::Cpu) || specs.into_iter().any(wants)
    }

    pub fn model(&self) -> Option<ModelSource> {
        self.model.clone().map(ModelSource::Path)
    }

    pub fn seed(&self) -> Option<u64> {
        self.machine.seed.seed
    }

    /// For a command that goes on to talk with somebody. The first player plays on `board`.
    pub fn load<'a>(
        &self,
        specs: &[PlayerSpec],
        board: StartingBoard,
        stop: &'a Stop,
    ) -> Result<(Vec<Player>, JobOptions<'a>)> {
        let progress = ProgressDisplay::idle();
        let host = self.machine.host(&progress, stop)?;
        let specs = Vec::from_iter(specs.iter().map(|spec| spec.as_an_opponent(self.model().is_some())));
        let players = load_players(&specs, self.model().as_ref(), host)?;

        let JobOptions { seed, threads, .. } = start_job(&players, self.seed(), host);
        remark_on_board(&players[..1], self.model().as_ref(), board, &progress);
        Ok((players, JobOptions { seed, threads, stop }))
    }
}

#[derive(Args)]
pub struct SettingOptions {
    /// A TOML file of settings, as `train --print-config` writes
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Changes one setting, such as fit.rate=0.002
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl SettingOptions {
    /// A pipe can be read only once, so it may hold anything.
    pub fn may_ask_for_resnet(&self) -> bool {
        let mut overrides = Overrides::default();
        let is_pipe = self.config.as_ref().is_some_and(|path| !path.is_file());

        is_pipe
            || (self.add_to(&mut overrides, &Seed { seed: None }).is_ok()
                && overrides.shape_over(NetworkShape::GRAPH).is_ok_and(|shape| !shape.is_graph()))
    }

    pub fn add_to(&self, overrides: &mut Overrides, seed: &Seed) -> Result<()> {
        add_settings(overrides, self.config.as_deref(), &self.set, seed.seed)
    }
}
