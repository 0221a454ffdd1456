use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use dotzero_core::rng::Rng;
use dotzero_core::words::{counted, duration};
use dotzero_network::{Checkpoint, Model};
use serde_json::json;

use super::options::{MachineOptions, SettingOptions, count};
use super::out_file::{self, Format};
use super::output::{remark, say, say_json};
use super::progress::ProgressDisplay;
use super::{Usage, on_interrupt};
use crate::base::files::{self, NewFile};
use crate::base::journal::Journal;
use crate::base::progress::Progress;
use crate::base::threads::JobOptions;
use crate::network::{Learner, Losses, load_checkpoint, load_model};
use crate::training::{Fitting, Overrides, idle_in_fit};

const DEFAULT_EPOCHS: usize = 4;

/// Trains a model on files of position rows
#[derive(clap::Args)]
#[command(after_help = "Examples:
  dotzero fit exact.jsonl.zst --out exact.safetensors
  dotzero fit runs/long/datasets/* --out wide.safetensors --time 10m --set network.width=96")]
pub struct Args {
    /// Rows with `margins`, or with `policy` and `margin`
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The model file to write. After a kill, the same command carries on
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// Starts from this model's weights
    #[arg(long, value_name = "MODEL")]
    from: Option<PathBuf>,
    /// Stops fitting after this long
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,
    /// Passes over the rows [default: 4, if --time is not given]
    #[arg(long, value_name = "N", value_parser = count)]
    epochs: Option<usize>,
    #[command(flatten)]
    settings: SettingOptions,
    /// Prints the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    machine: MachineOptions,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut overrides = Overrides::default();
        self.settings.add_to(&mut overrides, &self.machine.seed)?;
        let from = self.from.as_deref().map(load_model).transpose()?;
        let settings = overrides.resolve(None, from.as_ref()).map_err(Usage)?;
        idle_in_fit(&overrides).into_iter().for_each(remark);
        let (backend, stop) = (self.machine.backend()?.with_precision(settings.precision), on_interrupt());
        let inputs: Vec<PathBuf> =
            self.files.iter().chain(&self.from).chain(&self.settings.config).cloned().collect();
        out_file::prepare(&self.out, &inputs, Format("a model", &["safetensors"]))?;
        let out = NewFile::create(&self.out)?;

        let progress = ProgressDisplay::new("reading", 0, "rows");
        let data = Fitting::read(&self.files, || progress.advance(1), &stop)?;
        let start = from.as_ref().map(|model| (model.checksum(), &model.training));
        let command =
            ("fit", data.rows.checksum(), start, settings.network, settings.fit, self.epochs, self.time);
        let given_seed = overrides.has("seed").then_some(settings.seed);
        let (mut journal, seed) = progress.aside(|| out_file::journal(&self.out, command, given_seed))?;
        let job = progress.aside(|| self.machine.announce(backend, seed, &stop));

        let mut rng = Rng::seeded(job.seed);
        let first = from.unwrap_or_else(|| Model::untrained(settings.network, &mut rng));
        let (mut learner, saved_time) =
            match progress.aside(|| journal.as_mut().map(saved_fit).transpose())?.flatten() {
                Some((checkpoint, time)) => (Learner::from_checkpoint(checkpoint, backend)?, time),
                None => (Learner::new(&first, backend)?, Duration::ZERO),
            };
        let fitted = |learner: &Learner| (learner.training.rows_fitted - first.training.rows_fitted) as usize;
        let began = Instant::now();
        let spent = || saved_time + began.elapsed();
        let limit = stop.within(self.time.map(|time| time.saturating_sub(saved_time)));
        let mut until_save = limit.within(between_saves(spent()));

        let epochs = self.epochs.unwrap_or(if self.time.is_some() { usize::MAX } else { DEFAULT_EPOCHS });
        for epoch in (0..epochs).take_while(|_| !limit.is_due()) {
            let seed = rng.seed();
            let left = |learner: &Learner| ((epoch + 1) * data.rows.len()).saturating_sub(fitted(learner));
            progress.begin(&format!("epoch {}", epoch + 1), left(&learner), "rows");
            while left(&learner) > 0 && !limit.is_due() {
                let done = data.rows.len() - left(&learner);
                let job = JobOptions { seed, stop: &until_save, ..job };
                let Losses { policy, margin } =
                    data.epoch(&mut learner, &settings.fit, done, job, |rows| progress.advance(rows))?;
                progress.note(&format!("(lately: policy loss {policy:.3}, margin loss {margin:.3})"));

                if until_save.is_due() {
                    if let Some(journal) = journal.as_mut().filter(|_| fitted(&learner) > 0) {
                        journal.append(&spent())?;
                        files::write(&journal.attachment(), learner.checkpoint()?.to_bytes()?)?;
                    }
                    until_save = limit.within(between_saves(spent()));
                }
            }
        }
        let (fitted, seconds) = (fitted(&learner), spent().as_secs_f64());
        if fitted == 0 {
            stop.check()?;
        }
        ensure!(fitted > 0, "--time was over before the first step; give it longer");
        (learner.training.method, learner.training.seed) = ("fit".into(), job.seed);
        if let Some(board) =
            data.board.map(|board| board.to_string()).filter(|board| !first.training.boards.contains(board))
        {
            learner.training.boards.push(board);
        }
        out.finish(&learner.model()?.to_bytes()?)?;
        progress.aside(|| {
            out_file::close(journal, !stop.is_due());
            if stop.is_due() {
                remark(format!("The model so far is in {}.", self.out.display()));
            }
        });

        progress.begin("measuring", 0, "");
        let held_out = Some(learner.losses(&data.held_out, &stop)?).filter(|_| data.held_out.len() > 0);
        progress.finish();
        if self.json {
            return say_json(&json!({
                "rows": data.rows.len(), "held_out_rows": data.held_out.len(), "skipped": data.skipped,
                "rows_fitted": fitted, "seconds": seconds,
                "policy_loss": held_out.map(|losses| losses.policy), "margin_loss": held_out.map(|losses| losses.margin),
            }));
        }
        let (rows, passes) = (counted(data.rows.len(), "row"), fitted as f64 / data.rows.len() as f64);
        say(format!("Fitted {rows} {passes:.1} times in {seconds:.1} s, and wrote {}.", self.out.display()))?;
        if data.skipped > 0 {
            say(format!(
                "Skipped {} with neither `margins`, nor `policy` and `margin`.",
                counted(data.skipped, "row")
            ))?;
        }
        say(match held_out {
            Some(Losses { policy, margin }) => {
                format!(
                    "On {} of held-out games: policy loss {policy:.3}, margin loss {margin:.3}.",
                    counted(data.held_out.len(), "row")
                )
            }
            None => "There are too few games to hold any out, so there is no held-out loss.".into(),
        })
    }
}

/// Soon at first, and then so that a kill costs a tenth of the work, or a minute at most.
fn between_saves(spent: Duration) -> Duration {
    let early = spent.clamp(Duration::from_millis(100), Duration::from_secs(1));
    (spent / 10).clamp(early, Duration::from_secs(60))
}

/// Where an earlier run of the same command got to, and the time that it took.
fn saved_fit(journal: &mut Journal) -> Result<Option<(Checkpoint, Duration)>> {
    let mut spent = None;
    journal.replay(|time| {
        spent = Some(time);
        Ok(())
    })?;
    let Some(spent) = spent else { return Ok(None) };
    if !files::exists(&journal.attachment())? {
        return Ok(None);
    }
    match load_checkpoint(&journal.attachment()) {
        Ok(checkpoint) => {
            remark(format!("Carrying on after {:.0} s.", Duration::as_secs_f64(&spent)));
            Ok(Some((checkpoint, spent)))
        }
        Err(error) if files::is_systems_fault(&error) => Err(error),
        Err(error) => {
            remark(format!("The saved work is damaged, so fitting starts again: {error:#}"));
            Ok(None)
        }
    }
}
