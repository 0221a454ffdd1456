use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::options::{Machine, SettingOptions, count, ensure_not_an_input};
use super::output::{remark, say, say_json};
use super::progress::Progress;
use super::{Usage, on_interrupt};
use crate::base::files::NewFile;
use crate::base::threads::Job;
use crate::base::words::{counted, duration};
use crate::network::{Learner, Losses, Model};
use crate::stats::Rng;
use crate::training::{Fitting, Overrides};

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
    /// The model file to write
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
    machine: Machine,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut overrides = Overrides::default();
        overrides.set("seed", self.machine.seed.or_drawn() as i64)?;
        self.settings.add_to(&mut overrides, &self.machine.seed)?;
        let from = self.from.as_deref().map(Model::load).transpose()?;
        let settings = overrides.resolve(None, from.as_ref().map(|model| model.shape)).map_err(Usage)?;
        let (backend, stop) = (self.machine.backend()?.with_precision(settings.precision), on_interrupt());
        ensure_not_an_input(&self.out, &self.files)?;
        let out = NewFile::create(&self.out)?;

        let progress = Progress::new("reading", 0, "rows");
        let data = Fitting::read(&self.files, || progress.advance(1), &stop)?;
        let job = progress.aside(|| self.machine.announce(backend, settings.seed, &stop));
        let mut rng = Rng::seeded(job.seed);
        let mut learner =
            Learner::new(&from.unwrap_or_else(|| Model::untrained(settings.network, &mut rng)), backend)?;
        let (began, limit, before) = (Instant::now(), stop.within(self.time), learner.training.rows_fitted);
        let epochs = self.epochs.unwrap_or(if self.time.is_some() { usize::MAX } else { DEFAULT_EPOCHS });
        for epoch in (1..=epochs).take_while(|_| !limit.is_due()) {
            progress.begin(&format!("epoch {epoch}"), data.rows.len(), "rows");
            let job = Job { seed: rng.seed(), stop: &limit, ..job };
            let Losses { policy, margin } =
                data.epoch(&mut learner, &settings.fit, job, |rows| progress.advance(rows))?;
            progress.note(format!("(last epoch: policy loss {policy:.3}, margin loss {margin:.3})"));
        }
        progress.finish();
        let (fitted, seconds) = (learner.training.rows_fitted - before, began.elapsed().as_secs_f64());
        if fitted == 0 {
            stop.check()?;
        }
        ensure!(fitted > 0, "--time was over before the first step; give it longer");
        (learner.training.method, learner.training.seed) = ("fit".into(), job.seed);
        out.finish(&learner.model()?.to_bytes()?)?;
        if stop.is_due() {
            remark(format!("Interrupted. The model so far is in {}.", self.out.display()));
        }

        let held_out = Some(learner.losses(&data.held_out, &stop)?).filter(|_| data.held_out.len() > 0);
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
