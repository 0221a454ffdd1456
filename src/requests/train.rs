//! The use case `train`: begins or resumes a run.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use bytesize::ByteSize;
use dotzero_core::game::StartingBoard;
use dotzero_core::message::{BadRequest, Message};
use dotzero_core::rng::Rng;
use dotzero_core::stop::Stopped;
use dotzero_core::words::joined;
use dotzero_engine::host::{Host, Progress, cores};
use dotzero_engine::typed;
use dotzero_network::{Architectures, Network};
use dotzero_solver::TranspositionTable;
use serde::{Deserialize, Serialize};

use super::{add_module, add_settings, bad_request};
use crate::report;
use crate::training::{
    GpuMachine, Metrics, Overrides, Preset, RunFolder, RunLimits, RunPlan, SendJob, Settings, StoredRun,
    Trainer, TrainingResources,
};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrainRequest {
    /// If it holds a run, that is resumed. Without one, there is a new one under `runs`.
    pub run: Option<PathBuf>,
    pub board: Vec<StartingBoard>,
    /// The run's total.
    #[serde(deserialize_with = "typed::some_duration")]
    pub time: Option<Duration>,
    pub generations: Option<u32>,
    /// The model that a new run starts from.
    pub from: Option<PathBuf>,
    pub grow: bool,
    pub preset: Vec<Preset>,
    pub pure: bool,
    pub config: Option<PathBuf>,
    /// Each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// For the solver's table.
    #[serde(deserialize_with = "typed::memory")]
    pub memory: ByteSize,
    pub seed: Option<u64>,
    #[serde(skip)]
    pub architectures: Architectures,
    #[serde(skip)]
    pub machine: GpuMachine,
}

impl Default for TrainRequest {
    fn default() -> TrainRequest {
        TrainRequest {
            run: None,
            board: Vec::new(),
            time: None,
            generations: None,
            from: None,
            grow: false,
            preset: Vec::new(),
            pure: false,
            config: None,
            set: Vec::new(),
            memory: ByteSize::mib(256),
            seed: None,
            architectures: Architectures::default(),
            machine: GpuMachine { cores: cores(), multiprocessors: None },
        }
    }
}

/// What a front end does along the way.
pub struct TrainHooks<'a> {
    /// It is told whether the run is resumed.
    pub on_start: &'a dyn Fn(&Trainer, bool),
    pub on_generation: &'a dyn Fn(&Metrics),
    /// If other processes play the shards, this is given their jobs.
    pub external: Option<SendJob<'a>>,
}

/// A run as it stands when the work ends, or is stopped.
#[derive(Serialize)]
pub struct TrainedRun {
    #[serde(serialize_with = "lossy")]
    pub run: PathBuf,
    /// The newest.
    #[serde(serialize_with = "lossy")]
    pub model: PathBuf,
    pub seconds: f64,
    pub settings: Settings,
    pub metrics: Vec<Metrics>,
}

fn lossy<S: serde::Serializer>(path: &Path, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(&path.to_string_lossy())
}

impl TrainRequest {
    /// The settings and the first model. Nothing is written yet.
    pub fn plan(&self, progress: &dyn Progress, drawn_seed: u64) -> Result<RunPlan> {
        ensure!(
            !self.grow || self.from.is_some(),
            BadRequest(Message::about("grow").then(" needs ").field("from"))
        );
        let mut start = StoredRun::read(self.run.as_deref(), self.from.as_deref())?;

        let mut overrides = Overrides::default();
        for &preset in &self.preset {
            overrides.add_preset(preset, self.machine)?;
        }
        add_settings(&mut overrides, self.config.as_deref(), &self.set, self.seed)?;
        add_module(&mut overrides, &self.architectures)?;

        if !self.board.is_empty() {
            overrides.set("boards", joined(&self.board, ","))?;
        }
        if self.pure {
            overrides.set("pure", true)?;
        }
        if self.machine.multiprocessors.is_some()
            && start.is_new_run_of_our_network(&overrides).map_err(bad_request)?
        {
            overrides.add_preset(Preset::Gpu, self.machine)?;
        }
        if self.grow {
            start.grow(&overrides, progress).map_err(bad_request)?;
        }
        Ok(start.plan(overrides, drawn_seed).map_err(bad_request)?)
    }

    pub fn run(&self, plan: RunPlan, hooks: TrainHooks, host: Host) -> Result<TrainedRun> {
        self.try_network(&plan.settings, host)?;
        let resources = TrainingResources {
            architectures: self.architectures.clone(),
            backend: host.backend,
            threads: host.threads,
            table: TranspositionTable::new(self.memory)?,
        };

        let run = self.run.clone().map_or_else(|| RunFolder::fresh_path(Path::new("runs")), Ok)?;
        let mut folder = RunFolder::open(&run)?;
        folder.set_limits(RunLimits {
            seconds: self.time.map(|time| time.as_secs_f64()),
            generations: self.generations,
        });

        let on_generation = |metrics: &Metrics| {
            (hooks.on_generation)(metrics);
            self.refresh_report(&run, host.progress);
        };
        let mut trainer =
            Trainer::open(folder, &plan.overrides, plan.from, resources, host.progress, host.stop)?;
        trainer.external = hooks.external;
        trainer.on_generation = &on_generation;
        self.refresh_report(&run, host.progress);

        (hooks.on_start)(&trainer, plan.has_begun);
        host.start_job(trainer.resources.backend, Some(trainer.settings.seed));
        if let Err(error) = trainer.train(host.stop)
            && !error.is::<Stopped>()
        {
            return Err(error);
        }

        Ok(TrainedRun {
            run: run.clone(),
            model: trainer.folder.model(trainer.generation()),
            seconds: trainer.seconds(),
            settings: trainer.settings.clone(),
            metrics: trainer.history().to_vec(),
        })
    }

    /// A network that cannot run here, or whose answers have the wrong shape, is refused before a folder is made.
    fn try_network(&self, settings: &Settings, host: Host) -> Result<()> {
        if settings.network.is_graph() {
            return Ok(());
        }
        let model = self.architectures.untrained(settings.network, &mut Rng::seeded(0))?;
        let network = Network::among(&self.architectures, model.into(), host.backend)?;

        let positions = Vec::from_iter(settings.boards.iter().flat_map(|board| [board.position(); 3]));
        network.evaluator()?.evaluate(&positions).map(drop)
    }

    /// The run is safe without its report, so a failure gets only a remark.
    fn refresh_report(&self, run: &Path, progress: &dyn Progress) {
        if let Err(error) = report::write(run, self.architectures.clone()) {
            progress.remark(format!("The report is out of date: {error:#}"));
        }
    }
}
