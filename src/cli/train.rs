use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bytesize::ByteSize;
use dotzero_core::game::Board;
use dotzero_core::rng::Rng;
use dotzero_core::solver::TranspositionTable;
use dotzero_core::stop::Stopped;
use dotzero_core::words::{counted, distinct, duration, joined};
use serde_json::json;

use super::options::{MachineOptions, SettingOptions, memory, parsed};
use super::output::{for_shell, program, put, remark, say, say_json};
use super::train_display::Display;
use super::{Usage, on_interrupt, puzzles};
use crate::base::threads::JobOptions;
use crate::network::load_model;
use crate::report;
use crate::training::{Event, Limits, Overrides, RunFolder, Trainer};

/// Trains a model by self-play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero train
  dotzero train --run runs/long --time 2h --set network.width=64
  dotzero train --pure --board 3x3 --time 5m")]
pub struct Args {
    /// The run's folder. If it holds a run, that is resumed [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    run: Option<PathBuf>,
    /// The boards to train on [default: those of the model in --from, or else 5x5]
    #[arg(long, value_name = "B[,B…]", value_delimiter = ',', value_parser = parsed::<Board>)]
    board: Vec<Board>,
    /// The run's total time [default: 3m, if --generations is not given]
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,
    /// The run's total number of generations
    #[arg(long, value_name = "N")]
    generations: Option<u32>,
    /// Starts a new run from this model's weights and stage of training
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// With --from: makes the network as wide and deep as the settings say, keeping what it has learned
    #[arg(long, requires = "from")]
    grow: bool,
    /// Settings for one large GPU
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
    pub fn run(self) -> Result<()> {
        let mut overrides = self.overrides()?;
        let stored = self.run.as_deref().map(RunFolder::stored_settings).transpose()?.flatten();
        let has_begun = self.run.as_deref().map_or(Ok(false), RunFolder::has_model)?;
        let mut from = self.from.as_deref().filter(|_| !has_begun).map(load_model).transpose()?;
        let has_seed = stored.is_some() || overrides.has("seed");
        if !has_seed {
            overrides.set("seed", self.machine.seed.or_drawn() as i64)?;
        }
        if let Some(model) = from.as_mut().filter(|_| self.grow) {
            let shape = overrides.shape_over(model.shape)?;
            if shape == model.shape {
                remark("--grow has no effect without a larger network.width or network.layers.");
            }
            *model = model.grown(shape, &mut Rng::seeded(model.checksum().into())).map_err(Usage)?;
        }
        // Whatever can be refused is refused before a folder is made.
        let settings = overrides.resolve(stored.as_ref(), from.as_ref()).map_err(Usage)?;
        if self.print_config {
            return put(settings.to_toml(has_seed));
        }
        let resources =
            (self.machine.backend()?, self.machine.threads.count(), TranspositionTable::new(self.memory)?);
        let stop = on_interrupt();
        let path = self.run.clone().map_or_else(|| RunFolder::fresh_path(Path::new("runs")), Ok)?;
        let mut folder = RunFolder::open(&path)?;
        let limits = folder.set_limits(Limits {
            seconds: self.time.map(|t| t.as_secs_f64()),
            generations: self.generations,
        });
        let resume = format!("{} train --run {}", program(), for_shell(&path));

        let display = Display::new(self.json);
        let refresh_report = || {
            // The run is safe without it.
            if let Err(error) = report::write(std::slice::from_ref(&path), &path.join(report::FILE)) {
                display.progress.aside(|| remark(format!("The report is out of date: {error:#}")));
            }
        };
        let report = |event: Event| {
            display.show(&event).unwrap_or_else(|_| stop.request());
            if let Event::Generation(_) = event {
                refresh_report();
            }
        };
        let mut trainer = Trainer::open(folder, &overrides, from, resources, &report, &stop)?;
        trainer.external = self.external;
        refresh_report();
        let job = display.progress.aside(|| {
            let (how, boards) =
                (if settings.pure { "pure" } else { "backward" }, joined(distinct(&settings.boards), ", "));
            remark(format!(
                "Training on {boards} ({how}) in {}. If it is cut short, resume with: {resume}",
                path.display()
            ));
            if has_begun {
                let unused = if self.from.is_some() { ", so --from is not needed" } else { "" };
                remark(format!("Resuming after generation {}{unused}.", trainer.generation()));
            }
            self.machine.announce(trainer.backend, settings.seed, &stop)
        });
        display.set_time_left(limits.seconds.map(|total| total - trainer.seconds()));
        let trained = trainer.train(&stop);
        display.progress.finish();
        if trained.as_ref().is_err_and(|error| error.is::<Stopped>()) {
            remark(format!("Stopped after generation {}. Resume with: {resume}", trainer.generation()));
        }
        trained?;
        self.conclude(&trainer, job, &resume)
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

    fn conclude(&self, trainer: &Trainer, job: JobOptions, resume: &str) -> Result<()> {
        let (run, model) = (trainer.folder.path(), trainer.folder.model(trainer.generation()));
        if trainer.generation() == 0 {
            remark(
                "No generation was finished, so the model has learned nothing here. Give the run more time.",
            );
        }
        if !self.json {
            say("")?;
        }
        puzzles::berlekamp_table(&model, trainer.backend, job, self.json)?;
        if self.json {
            return say_json(&json!({"run": run.to_string_lossy(), "model": model.to_string_lossy()}));
        }
        let spent = humantime::format_duration(Duration::from_secs(trainer.seconds() as u64));
        say(format!("\n{} in {spent}.", counted(trainer.generation(), "generation")))?;
        say(format!(
            "The model is {}, and the report is {}.",
            model.display(),
            run.join(report::FILE).display()
        ))?;
        say(format!(
            "Draw its search tree:\n  {} analyse berlekamp-3 --model {} --dot tree.dot && dot -Tpdf tree.dot -o tree.pdf",
            program(),
            for_shell(run)
        ))?;
        let longer =
            humantime::format_duration(Duration::from_mins((trainer.seconds() / 600.0) as u64 * 20 + 20));
        say(format!("Train on:\n  {resume} --time {}", longer.to_string().replace(' ', "")))
    }
}
