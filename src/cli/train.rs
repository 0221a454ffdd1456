//! `dotzero train`: begins or resumes a run, and shows how it goes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::StartingBoard;
use dotzero_core::stop::Stopped;
use dotzero_core::words::{counted, distinct, duration, joined, memory};
use dotzero_engine::host::{Host, Progress};
use dotzero_solver::TranspositionTable;
use serde_json::json;

use super::options::{MachineOptions, SettingOptions, parsed, typed_duration};
use super::output::{for_shell, program, put, remark, say, say_json};
use super::progress::ProgressDisplay;
use super::train_display::TrainDisplay;
use super::{on_interrupt, puzzles, usage};
use crate::report;
use crate::training::{
    Metrics, Overrides, RunFolder, RunLimits, RunPlan, ShardJob, StoredRun, Trainer, TrainingResources,
};

/// Trains a model by self-play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero train
  dotzero train --run runs/long --time 2h --set network.width=64
  dotzero train --from builtin --time 8h
  dotzero train --pure --board 3x3 --time 5m")]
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
    /// Settings for a machine with a large GPU
    #[arg(long, value_parser = ["gpu"])]
    preset: Option<String>,
    /// No solver, and whole games from the empty board
    #[arg(long)]
    pure: bool,
    #[command(flatten)]
    settings: SettingOptions,
    /// For the solver's table. More makes a long run faster, and changes no result
    #[arg(long, value_name = "SIZE", default_value = "256MiB", value_parser = memory)]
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
        !self.print_config && self.machine.device.may_mean_a_card()
    }

    pub fn run(self) -> Result<()> {
        let plan = self.plan()?;
        if self.print_config {
            return put(plan.config());
        }

        let resources = TrainingResources {
            backend: self.machine.backend()?,
            threads: self.machine.threads.count(),
            table: TranspositionTable::new(self.memory)?,
        };
        self.machine.device.warn_of_unused_gpu(self.preset.is_some())?;
        let stop = on_interrupt();
        let folder = self.open_folder()?;
        let run = folder.path().to_owned();

        let display = TrainDisplay::new(self.json);
        let host = self.machine.host(&display, &stop)?;
        let on_generation = |metrics: &Metrics| {
            display.progress.aside(|| display.show_generation(metrics));
            refresh_report(&run, &display);
        };
        // The trainer would wait in vain for a job that cannot be printed.
        let send_job =
            |job: &ShardJob| _ = display.progress.aside(|| say_json(job)).inspect_err(|_| stop.request());

        let mut trainer = Trainer::open(folder, &plan.overrides, plan.from, resources, &display, &stop)?;
        trainer.external = self.external.then_some(&send_job);
        trainer.on_generation = &on_generation;
        refresh_report(&run, &display);

        display.progress.aside(|| self.introduce(&trainer, plan.has_begun));
        host.start_job(trainer.resources.backend, Some(trainer.settings.seed));
        display.set_time_left(trainer.time_left());

        let trained = trainer.train(&stop);
        display.progress.finish();
        if trained.as_ref().is_err_and(|error| error.is::<Stopped>()) {
            let resume = resume_command(&run);
            remark(format!("Stopped after generation {}. Resume with: {resume}", trainer.generation()));
        }
        trained?;

        self.conclude(&trainer, Host { backend: trainer.resources.backend, ..host })
    }

    fn plan(&self) -> Result<RunPlan> {
        let mut start = StoredRun::read(self.run.as_deref(), self.from.as_deref())?;
        let overrides = self.overrides()?;
        if self.grow {
            start.grow(&overrides, &ProgressDisplay::idle()).map_err(usage)?;
        }
        Ok(start.plan(overrides, self.machine.seed.or_drawn()).map_err(usage)?)
    }

    fn overrides(&self) -> Result<Overrides> {
        let mut overrides = Overrides::default();
        if self.preset.is_some() {
            overrides.add_gpu_preset()?;
        }
        self.settings.add_to(&mut overrides, &self.machine.seed)?;

        if !self.board.is_empty() {
            overrides.set("boards", joined(&self.board, ","))?;
        }
        if self.pure {
            overrides.set("pure", true)?;
        }
        Ok(overrides)
    }

    fn open_folder(&self) -> Result<RunFolder> {
        let path = match &self.run {
            Some(path) => path.clone(),
            None => RunFolder::fresh_path(Path::new("runs"))?,
        };

        let mut folder = RunFolder::open(&path)?;
        let seconds = self.time.map(|time| time.as_secs_f64());
        folder.set_limits(RunLimits { seconds, generations: self.generations });
        Ok(folder)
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
            remark(format!(
                "It goes on with the model's settings, at {games} a generation. --print-config shows them."
            ));
        }
    }

    /// Shows how the model does on Berlekamp's problems, and where it is.
    fn conclude(&self, trainer: &Trainer, host: Host) -> Result<()> {
        let run = trainer.folder.path();
        let model = trainer.folder.model(trainer.generation());
        if trainer.generation() == 0 {
            remark(
                "No generation was finished, so the model has learned nothing here. Give the run more time.",
            );
        }

        if !self.json {
            say("")?;
        }
        let reduce = trainer.settings.selfplay.reduce;
        puzzles::berlekamp_table(&model, reduce, trainer.settings.seed, self.json, host)?;
        if self.json {
            return say_json(&json!({"run": run.to_string_lossy(), "model": model.to_string_lossy()}));
        }

        let spent = humantime::format_duration(Duration::from_secs(trainer.seconds() as u64));
        let report = run.join(report::FILE);
        say(format!("\n{} in {spent}.", counted(trainer.generation(), "generation")))?;
        say(format!("The model is {}, and the report is {}.", model.display(), report.display()))?;
        suggest_next_steps(run, trainer.seconds())
    }
}

/// The run is safe without its report, so a failure gets only a remark.
fn refresh_report(run: &Path, progress: &dyn Progress) {
    if let Err(error) = report::write(&[run.to_owned()], &run.join(report::FILE)) {
        progress.remark(format!("The report is out of date: {error:#}"));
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
