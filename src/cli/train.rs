use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use super::options::{Machine, SettingOptions, parsed};
use super::output::{for_shell, percent, program, put, remark, say, say_json};
use super::progress::Progress;
use super::{Usage, on_interrupt, puzzles};
use crate::base::stop::Stopped;
use crate::base::threads::Job;
use crate::base::words::{counted, duration, joined};
use crate::game::Board;
use crate::network::Model;
use crate::training::{Event, Limits, Metrics, Overrides, RunFolder, Trainer};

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
    /// The boards to train on [default: 5x5]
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
    /// Settings for one large GPU
    #[arg(long, value_parser = ["gpu"])]
    preset: Option<String>,
    /// No solver, and whole games from the empty board
    #[arg(long)]
    pure: bool,
    #[command(flatten)]
    settings: SettingOptions,
    /// Prints every setting as commented TOML, and does not train
    #[arg(long)]
    print_config: bool,
    /// Prints each generation's metrics and the puzzles as JSON Lines
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: Machine,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut overrides = self.overrides()?;
        let stored = self.run.as_deref().map(RunFolder::stored_settings).transpose()?.flatten();
        let has_begun = self.run.as_deref().is_some_and(RunFolder::has_model);
        let from = self.from.as_deref().filter(|_| !has_begun).map(Model::load).transpose()?;
        let has_seed = stored.is_some() || overrides.has("seed");
        if !has_seed {
            overrides.set("seed", self.machine.seed.or_drawn() as i64)?;
        }
        // Whatever can be refused is refused before a folder is made.
        let settings =
            overrides.resolve(stored.as_ref(), from.as_ref().map(|model| model.shape)).map_err(Usage)?;
        if self.print_config {
            return put(settings.to_toml(has_seed));
        }
        let backend = self.machine.backend()?;
        let stop = on_interrupt();
        let path = self.run.clone().map_or_else(|| RunFolder::fresh_path(Path::new("runs")), Ok)?;
        let mut folder = RunFolder::open(&path)?;
        let limits = folder.set_limits(Limits {
            seconds: self.time.map(|t| t.as_secs_f64()),
            generations: self.generations,
        });
        let resume = format!("{} train --run {}", program(), for_shell(&path));

        let display = Display::new(self.json);
        let report = |event: Event| display.show(event);
        let mut trainer =
            Trainer::open(folder, &overrides, from, (backend, self.machine.threads.count()), &report)?;
        let job = display.progress.aside(|| {
            let (how, boards) =
                (if settings.pure { "pure" } else { "backward" }, joined(&settings.boards, ", "));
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

    fn conclude(&self, trainer: &Trainer, job: Job, resume: &str) -> Result<()> {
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
            "The model is {}, and the run's other files are in {}.",
            model.display(),
            run.display()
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

/// A bar for the phase under way, and a line for each generation.
struct Display {
    progress: Progress,
    json: bool,
    deadline: Mutex<Option<Instant>>,
    previous: Mutex<Option<Metrics>>,
}

impl Display {
    fn new(json: bool) -> Display {
        Display {
            progress: Progress::new("starting", 0, ""),
            json,
            deadline: Mutex::default(),
            previous: Mutex::default(),
        }
    }

    fn set_time_left(&self, seconds: Option<f64>) {
        let left = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        self.deadline
            .lock()
            .into_iter()
            .for_each(|mut deadline| *deadline = left.and_then(|t| Instant::now().checked_add(t)));
    }

    fn show(&self, event: Event) {
        match event {
            Event::Phase { generation: 0, name, steps, unit } => self.progress.begin(name, steps, unit),
            Event::Phase { generation, name, steps, unit } => {
                self.progress.begin(&format!("{generation}: {name}"), steps, unit)
            }
            Event::Steps(steps) => self.progress.advance(steps),
            Event::Remark(text) => self.progress.aside(|| remark(text)),
            Event::Generation(metrics) if self.json => _ = self.progress.aside(|| say_json(metrics)),
            Event::Generation(metrics) => self.progress.aside(|| self.show_generation(metrics)),
        }
        if let Ok(Some(deadline)) = self.deadline.lock().as_deref() {
            let left = deadline.saturating_duration_since(Instant::now()).as_secs();
            self.progress
                .note(format!("(run: {} left)", humantime::format_duration(Duration::from_secs(left))));
        }
    }

    fn show_generation(&self, now: &Metrics) {
        let before = self.previous.lock().ok().and_then(|mut previous| previous.replace(now.clone()));
        if before.is_none() || now.generation.is_multiple_of(40) {
            remark("generation   time      rows  sims/s  policy  margin  accuracy  vs hard    elo");
        }
        let before = before.or((now.generation == 1).then(Metrics::default));
        let rate =
            before.map(|before| format!("{:.0}", (now.sims - before.sims) as f64 / now.selfplay_seconds));
        let [rate, accuracy, hard, elo] = [
            rate,
            now.accuracy.map(percent),
            now.share_against_hard.map(percent),
            now.elo.map(|elo| format!("{elo:.0}")),
        ]
        .map(|figure| figure.unwrap_or("-".into()));
        let Metrics { generation, seconds, rows, policy_loss, margin_loss, .. } = now;
        remark(format!(
            "{generation:>10} {seconds:>5.0}s {rows:>9} {rate:>7} {policy_loss:>7.3} {margin_loss:>7.3} {accuracy:>9} {hard:>8} {elo:>6}"
        ));
    }
}
