//! The options that several commands share.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use clap::Args;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::{counted, distinct, joined, number};
use dotzero_network::Model;

use super::Usage;
use super::output::remark;
use crate::base::stop::Stop;
use crate::base::threads::{JobOptions, MOST_THREADS, cores};
use crate::network::{Backend, Device, Network, find_backend, has_card, may_be_gpu, why_no_gpu};
use crate::player::{Player, PlayerSpec};
use crate::training::Overrides;

/// A value parser that keeps an error's causes.
pub fn parsed<T: FromStr<Err = anyhow::Error>>(typed: &str) -> Result<T, String> {
    typed.parse().map_err(|error| format!("{error:#}"))
}

/// A value parser for a count from 1.
pub fn count(typed: &str) -> Result<usize> {
    number("it", typed, 1..=1_000_000_000)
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
        self.seed.unwrap_or_else(|| rand::random_range(0..1_000_000_000))
    }
}

#[derive(Args)]
pub struct DeviceOption {
    /// auto (every GPU, or else the CPU), cpu, cuda, cuda:N, mps or cpu-as-gpu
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

    /// Names the device, the threads and the seed, and returns the job that they make.
    pub fn announce<'a>(&self, backend: impl Display, seed: u64, stop: &'a Stop) -> JobOptions<'a> {
        let threads = self.threads.count();
        remark(format!("device {backend}, {}, seed {seed}", counted(threads, "thread")));
        JobOptions { seed, threads, stop }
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
        let wants = |spec: &PlayerSpec| spec.may_use_gpu() && device.may_be_gpu();

        // A GPU that is asked for by name must be there.
        !matches!(device.device, Device::Auto | Device::Cpu) || specs.into_iter().any(wants)
    }

    pub fn players(&self, specs: &[PlayerSpec]) -> Result<Vec<Player>> {
        let backend = self.machine.backend()?;
        self.remark_on_unused_options(specs);

        let mut players = Vec::new();
        for spec in specs {
            let player = Player::load(spec.clone(), self.model.as_deref(), backend)?;
            if let Some(text) = player.network().and_then(Network::remark) {
                remark(format!("{}: {text}", spec.label));
            }
            players.push(player);
        }
        Ok(players)
    }

    fn remark_on_unused_options(&self, specs: &[PlayerSpec]) {
        let is_model_needed = specs.iter().any(|spec| spec.needs_model() && spec.model.is_none());
        if self.model.is_some() && !is_model_needed {
            remark(
                "--model has no effect: it is for `mcts` and `net` players that name no model of their own.",
            );
        }

        for spec in specs {
            if spec.alpha.is_some() && spec.noise.unwrap_or(0.0) == 0.0 {
                remark(format!("In {}, `alpha` has no effect without `noise`.", spec.label));
            }
        }
    }

    /// As [`MachineOptions::announce`], with where the players' networks run.
    pub fn announce<'a>(&self, players: &[Player], seed: u64, stop: &'a Stop) -> Result<JobOptions<'a>> {
        let mut backends: Vec<Backend> =
            players.iter().filter_map(Player::network).map(|network| network.backend).collect();
        if backends.is_empty() {
            backends.push(self.machine.backend()?);
        }
        Ok(self.machine.announce(joined(distinct(&backends), " and "), seed, stop))
    }

    /// Loads the players, and announces their job.
    pub fn load<'a>(&self, specs: &[PlayerSpec], stop: &'a Stop) -> Result<(Vec<Player>, JobOptions<'a>)> {
        let players = self.players(specs)?;
        let job = self.announce(&players, self.machine.seed.or_drawn(), stop)?;
        Ok((players, job))
    }

    pub fn load_one<'a>(&self, spec: &PlayerSpec, stop: &'a Stop) -> Result<(Player, JobOptions<'a>)> {
        let (mut players, job) = self.load(std::slice::from_ref(spec), stop)?;
        Ok((players.remove(0), job))
    }

    /// The files that these players may read.
    pub fn inputs<'a>(&self, specs: impl IntoIterator<Item = &'a PlayerSpec>) -> Vec<PathBuf> {
        self.model.iter().cloned().chain(specs.into_iter().flat_map(PlayerSpec::inputs)).collect()
    }

    /// Remarks on each of the user's models that was trained on other boards than `board`.
    pub fn remark_on_board(&self, players: &[Player], board: StartingBoard) {
        for player in players {
            let Some(model) = player.model() else { continue };
            let is_users_model = self.model.is_some() || player.spec.model.is_some();
            let trained = &model.training.boards;

            if is_users_model && !trained.is_empty() && !trained.contains(&board.to_string()) {
                remark(format!(
                    "The board is {board}, but the model of {} was trained on {}; --board chooses another.",
                    player.spec.label,
                    joined(distinct(trained), ", ")
                ));
            }
        }
    }
}

/// What tells players apart, for a journal.
pub fn identities(players: &[Player]) -> Vec<(&PlayerSpec, Option<u32>)> {
    players.iter().map(|player| (&player.spec, player.model().map(Model::checksum))).collect()
}

#[derive(Args)]
pub struct SettingOptions {
    /// A TOML file of settings, as `train --print-config` writes
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Changes one setting, such as fit.rate=0.002
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl SettingOptions {
    /// Adds the file, then each `--set`, then the seed.
    pub fn add_to(&self, overrides: &mut Overrides, seed: &Seed) -> Result<()> {
        if let Some(path) = &self.config {
            overrides.add_file(path)?;
        }
        for assignment in &self.set {
            overrides.add_assignment(assignment).map_err(Usage)?;
        }
        if let Some(seed) = seed.seed {
            overrides.set("seed", seed as i64)?;
        }
        Ok(())
    }
}
