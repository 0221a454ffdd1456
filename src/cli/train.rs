//! `dotzero train`: begins or resumes a run, and shows how it goes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::StartingBoard;
use dotzero_core::words::{counted, distinct, duration, joined, memory};
use dotzero_engine::host::Host;
use dotzero_network::Architectures;
use serde_json::json;

use super::options::{MachineOptions, SettingOptions, parsed, typed_duration};
use super::output::{for_shell, program, put, remark, say, say_json};
use super::progress::ProgressDisplay;
use super::train_display::TrainDisplay;
use super::{on_interrupt, puzzles};
use crate::network::{multiprocessors, needs_libtorch};
use crate::report;
use crate::requests::{TrainHooks, TrainRequest, TrainedRun};
use crate::training::{GpuMachine, Preset, ShardJob, Trainer};

/// Trains a model by self-play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero train
  dotzero train --run runs/long --time 2h --set network.width=64
  dotzero train --from builtin --time 8h --set fit.rate=0.001
  dotzero train --pure --board 3x3 --time 5m
  dotzero train --preset alphazero --board 3x3 --time 10m")]
pub struct Args {
    /// The run's folder. If it holds a run, that is resumed [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The boards to train on [default: those of the model in --from, or else 5x5]
    #[arg(long, value_name = "B[,B…]", value_delimiter = ',', value_parser = parsed::<StartingBoard>)]
    board: Vec<StartingBoard>,
    /// The run's total time [default: 3m, if --generations is not given]
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,
    /// The run's total number of generations
    #[arg(long, value_name = "N")]
    generations: Option<u32>,
    /// Starts a new run from this model, or `builtin`, with the settings that it was last trained with
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// With --from: makes the network as wide and deep as the settings say, keeping what it has learned
    #[arg(long, requires = "from")]
    grow: bool,
    /// A set of settings. May be given twice
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    preset: Vec<Preset>,
    /// No solver, and whole games from the empty board
    #[arg(long)]
    pure: bool,
    #[command(flatten)]
    settings: SettingOptions,
    /// For the solver's table. More makes a long run faster, and changes no result
    #[arg(long, value_name = "SIZE", default_value = format!("{}MiB", TrainRequest::default().memory.as_mib()), value_parser = memory)]
    memory: ByteSize,
    /// Plays no shard itself: prints each as a JSON row for `dotzero shard`, and waits for its file
    #[arg(long)]
    external: bool,
    /// Prints every setting as commented TOML, and does not train
    #[arg(long)]
    print_config: bool,
    /// Prints each generation's metrics and the puzzles as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Args {
    pub fn wants_libtorch(&self) -> bool {
        let is_resnet = || {
            let resumed = self.run.as_deref().is_some_and(needs_libtorch);
            let asked = self.preset.contains(&Preset::Alphazero) || self.settings.may_ask_for_resnet();
            resumed || asked || self.from.as_deref().is_some_and(needs_libtorch)
        };
        self.machine.device.may_mean_a_card() || (!self.print_config && is_resnet())
    }

    pub fn run(self) -> Result<()> {
        let request = TrainRequest {
            run: self.run.clone(),
            board: self.board.clone(),
            time: self.time,
            generations: self.generations,
            from: self.from.clone(),
            grow: self.grow,
            preset: self.preset.clone(),
            pure: self.pure,
            config: self.settings.config.clone(),
            set: self.settings.set.clone(),
            memory: self.memory,
            seed: self.machine.seed.seed,
            architectures: Architectures::default(),
            machine: GpuMachine {
                cores: self.machine.threads.count(),
                // Shards that are played elsewhere do not use this machine's card.
                multiprocessors: self
                    .machine
                    .backend()
                    .ok()
                    .filter(|_| !self.external)
                    .and_then(multiprocessors),
            },
        };
        let plan = request.plan(&ProgressDisplay::idle(), self.machine.seed.or_drawn())?;
        if self.print_config {
            return put(plan.config());
        }

        self.machine.device.warn_of_unused_gpu(self.preset.contains(&Preset::Gpu))?;
        let stop = on_interrupt();
        let display = TrainDisplay::new(self.json);
        let host = self.machine.host(&display, &stop)?;

        // The trainer would wait in vain for a job that cannot be printed.
        let send_job =
            |job: &ShardJob| _ = display.progress.aside(|| say_json(job)).inspect_err(|_| stop.request());
        let hooks = TrainHooks {
            on_start: &|trainer, is_resumed| {
                display.progress.aside(|| self.introduce(trainer, is_resumed));
                display.set_time_left(trainer.time_left());
            },
            on_generation: &|metrics| display.progress.aside(|| display.show_generation(metrics)),
            external: self.external.then_some(&send_job),
        };

        let trained = request.run(plan, hooks, host)?;
        display.progress.finish();
        if stop.is_due() {
            remark(format!(
                "Stopped after generation {}. Resume with: {}",
                trained.metrics.len(),
                resume_command(&trained.run)
            ));
        }
        stop.check()?;

        self.conclude(
            &trained,
            Host { backend: host.backend.with_precision(trained.settings.precision), ..host },
        )
    }

    fn introduce(&self, trainer: &Trainer, is_resumed: bool) {
        let run = trainer.folder.path();
        remark(format!(
            "Training on {} ({}) in {}. If it is cut short, resume with: {}",
            joined(distinct(&trainer.settings.boards), ", "),
            trainer.settings.method(),
            run.display(),
            resume_command(run)
        ));

        if is_resumed {
            let about_from = if self.from.is_some() { ", so --from is not needed" } else { "" };
            remark(format!("Resuming after generation {}{about_from}.", trainer.generation()));
        } else if self.from.is_some() {
            let games = counted(trainer.settings.selfplay.games, "game");
            let sized = if trainer.resources.backend.is_cpu() { "" } else { " sized for this device," };
            remark(format!(
                "It goes on with the model's settings,{sized} at {games} a generation. --print-config shows them."
            ));
        }
    }

    /// Shows how the model does on Berlekamp's problems, and where it is.
    fn conclude(&self, trained: &TrainedRun, host: Host) -> Result<()> {
        let TrainedRun { run, model, seconds, settings, metrics } = trained;
        if metrics.is_empty() {
            remark(
                "No generation was finished, so the model has learned nothing here. Give the run more time.",
            );
        }

        if !self.json {
            say("")?;
        }
        puzzles::berlekamp_table(model, settings.selfplay.reduce, settings.seed, self.json, host)?;
        if self.json {
            return say_json(&json!({"run": run.to_string_lossy(), "model": model.to_string_lossy()}));
        }

        let spent = humantime::format_duration(Duration::from_secs(*seconds as u64));
        let report = run.join(report::FILE);
        say(format!("\n{} in {spent}.", counted(metrics.len(), "generation")))?;
        say(format!("The model is {}, and the report is {}.", model.display(), report.display()))?;
        suggest_next_steps(run, *seconds)
    }
}

fn resume_command(run: &Path) -> String {
    format!("{} train --run {}", program(), for_shell(run))
}

fn suggest_next_steps(run: &Path, seconds_spent: f64) -> Result<()> {
    let analyse = format!("{} analyse berlekamp-3 --model {} --dot tree.dot", program(), for_shell(run));
    say(format!("Draw its search tree:\n  {analyse} && dot -Tpdf tree.dot -o tree.pdf"))?;

    // Twice the time so far, rounded up to twenty minutes.
    let longer = Duration::from_mins((seconds_spent / 600.0) as u64 * 20 + 20);
    say(format!("Train on:\n  {} --time {}", resume_command(run), typed_duration(longer)))
}
